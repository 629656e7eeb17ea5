CREATE TEMP TABLE occurrences AS
WITH chunk_terms AS (
    SELECT
        language, chunk, unnest([term, own_term]) AS term, unnest([place, NULL]) AS place,
        unnest([own_term IS NOT NULL, false]) AS is_shared
    FROM chunk_words
    JOIN (
        SELECT language, word, term, own_term FROM word_terms
        UNION ALL
        SELECT language, word, term, own_term FROM work.lexicon
    ) USING (language, word)
),

openers AS (
    SELECT coalesce(list(DISTINCT chunk), []) AS openers FROM chunk_words WHERE opens_aside
),

texts AS (
    SELECT rowid AS text_id, *, string_split(text, ' ') AS chunks
    FROM work.texts
    WHERE product_id IN (SELECT product_id FROM reindexed)
),

chunks AS (
    SELECT
        text_id, product_id, language, is_title, is_category, unnest(chunks) AS chunk,
        generate_subscripts(chunks, 1) AS chunk_place,
        list_position(list_transform(chunks[2:], lambda c: c IN openers), true) AS last_main
    FROM texts, openers
)

SELECT
    text_id, product_id, is_title, is_category, term, is_shared, chunk_place * 65536::BIGINT + place AS place,
    coalesce(chunk_place <= last_main, true) AND NOT is_category AS main
FROM chunks
JOIN (FROM chunk_terms WHERE term IS NOT NULL) USING (language, chunk);

-- A term counts once, and a product is as long as its average title, so that being sold by many
-- shops neither helps nor harms.
DELETE FROM work.indexed WHERE product_id IN (SELECT product_id FROM reindexed);
INSERT INTO work.indexed
SELECT product_id, digest, coalesce(languages, 0), length
FROM reindexed
LEFT JOIN (
    SELECT product_id, count(DISTINCT language) AS languages
    FROM work.texts
    SEMI JOIN reindexed USING (product_id)
    GROUP BY product_id
) USING (product_id)
LEFT JOIN (
    SELECT product_id, count(place) / count(DISTINCT text_id) AS length
    FROM occurrences
    WHERE is_title
    GROUP BY product_id
) USING (product_id)
WHERE digest IS NOT NULL
ORDER BY product_id;

DELETE FROM work.entries WHERE product_id IN (SELECT product_id FROM reindexed);
INSERT INTO work.entries
WITH pairs AS (
    SELECT product_id, $pair AS term, main, is_category, false AS is_shared
    FROM (
        SELECT product_id, lag(term) OVER (PARTITION BY text_id ORDER BY place) AS head, term AS tail, main, is_category
        FROM occurrences
        WHERE place IS NOT NULL
    )
    WHERE head IS NOT NULL
),

held AS (
    SELECT term, product_id, bool_or(main) AS main, bool_and(is_category) AS is_category, bool_or(is_shared) AS is_shared
    FROM (SELECT product_id, term, main, is_category, is_shared FROM occurrences UNION ALL FROM pairs)
    GROUP BY term, product_id
)

SELECT term, product_id, length, main, is_category, is_shared
FROM held
JOIN work.indexed USING (product_id)
ORDER BY term, product_id;
