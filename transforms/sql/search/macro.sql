-- pricelake/search/matchers.py in plain SQL, with the same weights. It has no stemmer, so it tries a word
-- without each of work.endings; and it corrects a word without regard to the others.
-- It is stored as parsed, and DuckDB 1.4 cannot run a stored if(): write CASE.
CREATE OR REPLACE MACRO search(query, category := NULL) AS TABLE
WITH split AS (
    SELECT regexp_extract_all(
        CASE
            WHEN length(query) > 200 THEN error('The query is too long; the limit is 200 characters.')
            ELSE $rewritten
        END,
        '[0-9]+(?:[./][0-9]+)?|[$unspaced]|[^\s\pZ\pP\pS\pC\pN$unspaced]+'
    ) AS parts
),

typed AS (
    SELECT place, $plain AS word, part IN ($stop_words) AS is_stop_word
    FROM (
        SELECT
            place, part,
            regexp_replace(
                CASE
                    WHEN regexp_matches(part, '^[\p{Latin}\p{Greek}\p{Cyrillic}\p{Arabic}]') THEN strip_accents(part)
                    ELSE part
                END,
                '$marks', '', 'g'
            ) AS bare
        FROM (SELECT unnest(parts) AS part, generate_subscripts(parts, 1) AS place FROM split)
    )
),

runs AS (
    SELECT
        a.place AS first_place, z.place AS last_place,
        regexp_replace(
            CASE
                WHEN a.place = z.place THEN min(t.word)
                ELSE translate(string_agg(t.word, '' ORDER BY t.place), './', '')
            END,
            '^0+([0-9]{7,})$$', '\1'
        ) AS word
    FROM typed a
    JOIN typed z ON z.place BETWEEN a.place AND a.place + 5
    JOIN typed t ON t.place BETWEEN a.place AND z.place
    GROUP BY a.place, z.place
),

halves AS (
    SELECT place, left(word, cut) AS head, substr(word, cut + 1) AS tail
    FROM (SELECT place, word, unnest(range(2, length(word) - 1)) AS cut FROM typed)
),

asked_words AS (
    FROM (SELECT word AS asked FROM runs UNION SELECT head FROM halves UNION SELECT tail FROM halves)
    WHERE asked NOT IN ($stop_words) OR asked IN (SELECT word FROM typed WHERE NOT is_stop_word)
),

forms AS (
    SELECT asked, language, coalesce(unit, left(asked, length(asked) - length(ending))) AS form, ending
    FROM asked_words
    JOIN work.endings ON ends_with(asked, ending) AND length(asked) - length(ending) >= shortest_stem
    LEFT JOIN (VALUES $units) AS units (written, unit) ON written = asked
),

stemmed AS (
    SELECT asked, term, idf
    FROM (
        SELECT asked, f.language, ending, stem, term, idf
        FROM forms f JOIN work.words w ON word = form AND f.language = w.language
        UNION ALL
        SELECT asked, f.language, ending, stem, term, idf
        FROM forms f JOIN work.words w ON stem = form AND f.language = w.language
    )
    QUALIFY row_number() OVER (PARTITION BY asked, language ORDER BY length(ending), idf, stem) = 1
),

as_written AS (
    SELECT asked, unnest([term, own_term]) AS term, unnest([idf, NULL]) AS idf
    FROM (
        SELECT asked, unnest([asked, CASE
            WHEN regexp_matches(asked, '^\pL{3,}s$$') THEN asked[:-2]
            WHEN regexp_matches(asked, '^\pL{2,}[^s]$$') THEN asked || 's'
        END]) AS word
        FROM asked_words
    )
    JOIN work.words USING (word)
    WHERE language <> $english
),

-- A word has terms in each language that knows it.
known AS (
    SELECT asked, list(term) AS terms, greatest(-ln(sum(exp(-idf))), 0) AS idf
    FROM (FROM stemmed $also_as_written)
    GROUP BY asked
),

joined AS (
    SELECT first_place, last_place, terms, idf FROM runs JOIN known ON asked = word
),

unknown AS (
    SELECT place, word AS asked, least((length(word) + 3) // 4, 3) AS max_typos
    FROM typed
    WHERE length(word) > 2 AND NOT regexp_matches(word, '[0-9]') AND NOT is_stop_word
        AND NOT EXISTS (FROM joined WHERE place BETWEEN first_place AND last_place)
),

split_words AS (
    SELECT place, h.terms AS heads, t.terms, h.idf + t.idf AS idf
    FROM halves
    JOIN known h ON h.asked = head
    JOIN known t ON t.asked = tail
),

corrected AS (
    SELECT place, terms, idf
    FROM (
        SELECT
            place, asked, word, distance, list(term) AS terms,
            greatest(-ln(sum(exp(-near.idf))), 0) AS idf
        FROM (
            SELECT place, asked, max_typos, word, term, idf, damerau_levenshtein(asked, word) AS distance
            FROM unknown
            JOIN work.words ON spelt AND abs(length(word) - length(asked)) <= max_typos
        ) near
        WHERE distance <= max_typos
        GROUP BY place, asked, word, distance
    )
    QUALIFY row_number() OVER (
        PARTITION BY place ORDER BY idf + 4 * distance + 2 * (word[1] <> asked[1])::INTEGER, word
    ) = 1
),

word_terms AS (
    SELECT first_place AS place, terms, idf FROM joined WHERE first_place = last_place
    UNION ALL
    FROM corrected
),

-- The heads are the terms that must come just before, and 0 is none.
query_terms AS (
    SELECT [0] AS heads, terms, place AS first_place, place AS last_place, idf AS importance FROM word_terms
    UNION ALL
    SELECT [0], j.terms, first_place, last_place, greatest(j.idf, 0.8 * sum(m.idf))
    FROM joined j
    LEFT JOIN word_terms m ON m.place BETWEEN first_place AND last_place
    WHERE first_place < last_place
    GROUP BY j.terms, first_place, last_place, j.idf
    UNION ALL
    SELECT p.heads, p.terms, p.place, p.place, 0.8 * coalesce(j.idf, p.idf)
    FROM split_words p
    LEFT JOIN joined j ON p.place = first_place AND p.place = last_place
    UNION ALL
    SELECT lag(terms) OVER w, terms, 1, 0, 0.15 * (lag(idf) OVER w + idf)
    FROM word_terms
    WINDOW w AS (ORDER BY place)
),

wanted AS (
    SELECT number, $pair AS term, points, bits
    FROM (
        SELECT number, head, unnest(terms) AS tail, points, bits
        FROM (
            SELECT
                row_number() OVER () AS number, unnest(heads) AS head, terms,
                round(1000 * importance)::BIGINT + 1 AS points,
                (1::BIGINT << least(last_place, 62)) - (1::BIGINT << least(first_place - 1, 62)) AS bits
            FROM query_terms
        )
    )
),

-- A word counts once, though a product may hold it in several languages.
scored AS (
    SELECT product_id, sum(weight * points) / 100000 AS score, bit_count(bit_or(bits)) AS cover
    FROM (
        SELECT product_id, points, bits, max(work.weight(length, main, is_category, is_shared)) AS weight
        FROM work.entries
        JOIN wanted USING (term)
        GROUP BY product_id, number, points, bits
    )
    GROUP BY product_id
),

hits AS (
    FROM scored
    WHERE 2 * cover >= (SELECT max(cover) FROM scored) AND (
        coalesce(category, '') = ''
        OR product_id IN (SELECT product_id FROM work.categories WHERE spelling = lower(category))
    )
)

SELECT products.*, score
FROM hits
JOIN products USING (product_id)
ORDER BY score DESC, product_id;

COMMENT ON MACRO TABLE search IS 'The products that match some words, in one category if it is given, best first: the columns of products, and score.';
