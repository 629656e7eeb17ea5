-- A code is a chunk's words run together. It has no place, as it stands beside them.
CREATE TEMP TABLE chunk_words AS
SELECT language, chunk, uses, place, unnest(part)
FROM (
    SELECT language, chunk, unnest(words) AS part, generate_subscripts(words, 1) AS place FROM chunk_readings
    UNION ALL
    SELECT language, chunk, code, NULL FROM chunk_readings WHERE code IS NOT NULL
)
JOIN search_chunks USING (language, chunk);

-- A term is one language's stem. Where shops write a word both with and without its accents, it
-- takes the stem of the accented spelling, which is the one that the stemmer knows.
CREATE TEMP TABLE word_terms AS
WITH spellings AS (
    SELECT language, word, spelling, stem, sum(uses) AS uses FROM chunk_words GROUP BY ALL
),

words AS (
    SELECT
        language, word, sum(uses)::BIGINT AS uses,
        arg_min(spelling, (-uses, spelling)) AS spelling,
        arg_min(stem, (spelling = word, -uses, spelling)) AS stem
    FROM spellings
    GROUP BY language, word
)

-- Other stemmers join more than the English one does ("pelo" and "pelado"). So a word that shares
-- its stem also has a term of its own, which weighs more.
SELECT
    *, dense_rank() OVER (ORDER BY stem, language) AS term,
    CASE
        WHEN language <> $english AND count(*) OVER (PARTITION BY stem, language) > 1
        THEN $pair - row_number() OVER (ORDER BY stem, language, word)
    END AS own_term
FROM words;

CREATE TEMP TABLE chunk_terms AS
SELECT language, chunk, term, place FROM chunk_words JOIN word_terms USING (language, word)
UNION ALL
SELECT language, chunk, own_term, NULL FROM chunk_words JOIN word_terms USING (language, word)
WHERE own_term IS NOT NULL;

DROP TABLE chunk_words;

CREATE TEMP TABLE occurrences AS
WITH openers AS (
    SELECT coalesce(list(chunk), []) AS openers FROM chunk_readings WHERE opens_aside
),

chunks AS (
    SELECT
        text_id, product_id, language, is_title, is_category, unnest(chunks) AS chunk,
        generate_subscripts(chunks, 1) AS chunk_place,
        list_position(list_transform(chunks[2:], lambda c: c IN openers), true) AS last_main
    FROM search_texts, openers
)

SELECT
    text_id, product_id, is_title, is_category, term, chunk_place * 65536::BIGINT + place AS place,
    coalesce(chunk_place <= last_main, true) AND NOT is_category AS main
FROM chunks
JOIN chunk_terms USING (language, chunk);

-- The weight is BM25's, less the IDF, which a query supplies. A term counts once, and a product is
-- as long as its average title, so that being sold by many shops neither helps nor harms. A word
-- that is only in its category weighs least.
CREATE OR REPLACE TABLE work.postings AS
WITH norms AS (
    SELECT
        product_id,
        count(place) / count(DISTINCT text_id) AS length,
        2.2 / (1 + 1.2 * (0.7 + 0.3 * length / median(length) OVER ())) AS norm
    FROM occurrences
    WHERE is_title
    GROUP BY product_id
),

pairs AS (
    SELECT
        product_id, lag(term) OVER (PARTITION BY text_id ORDER BY place) * $pair + term AS term,
        main, is_category
    FROM occurrences
    WHERE place IS NOT NULL
),

held AS (
    SELECT term, product_id, bool_or(main) AS main, bool_and(is_category) AS is_category
    FROM (SELECT product_id, term, main, is_category FROM occurrences UNION ALL FROM pairs)
    WHERE term IS NOT NULL
    GROUP BY term, product_id
)

SELECT
    term, product_id,
    round(
        100 * coalesce(norm, 1) * CASE WHEN main THEN 1 WHEN is_category THEN 0.4 ELSE 0.8 END * coalesce(share, 1)
    )::UTINYINT AS weight,
    main
FROM held
LEFT JOIN norms USING (product_id)
LEFT JOIN (SELECT DISTINCT term, 0.7 AS share FROM word_terms WHERE own_term IS NOT NULL) USING (term)
ORDER BY term, product_id;

CREATE OR REPLACE TABLE work.words AS
WITH terms AS (
    SELECT term, count(*) AS products FROM work.postings WHERE term < $pair GROUP BY term
),

-- A product counts in each of its languages, as it does when a word's terms are added up.
catalogue AS (
    SELECT count(*) AS size FROM (SELECT DISTINCT product_id, language FROM search_texts)
)

SELECT
    language, word, spelling, stem, term, own_term, uses, products,
    ln((size + 1) / (products + 0.5)) AS idf,
    NOT regexp_matches(word, '[0-9]') AS spelt
FROM word_terms
JOIN terms USING (term)
CROSS JOIN catalogue
ORDER BY stem, language, word;

-- Without these, fetching a list of ten ids reads most of a large table.
CREATE INDEX IF NOT EXISTS products_by_id ON products (product_id);
CREATE INDEX IF NOT EXISTS offers_by_product ON offers (product_id);
CREATE INDEX IF NOT EXISTS words_by_stem ON work.words (stem);

DROP TABLE search_texts;
DROP TABLE occurrences;
