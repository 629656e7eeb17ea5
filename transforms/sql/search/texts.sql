CREATE TEMP TABLE new_texts AS
SELECT DISTINCT product_id, language, field = 'name' AS is_title, field LIKE '%category' AS is_category, text
FROM (FROM search_fields SEMI JOIN reindexed USING (product_id))
UNPIVOT (text FOR field IN (COLUMNS(* EXCLUDE (product_id, language))));

-- A chunk is a run of text between spaces, and `uses` is how many it gains.
CREATE TEMP TABLE search_chunks AS
SELECT language, chunk, sum(gain)::BIGINT AS uses
FROM (
    SELECT language, unnest(string_split(text, ' ')) AS chunk, gain
    FROM (
        SELECT language, text, 1 AS gain FROM new_texts
        UNION ALL
        SELECT language, text, -1 FROM work.texts SEMI JOIN reindexed USING (product_id)
    )
)
GROUP BY language, chunk;

DELETE FROM work.texts WHERE product_id IN (SELECT product_id FROM reindexed);
INSERT INTO work.texts FROM new_texts ORDER BY product_id;
DROP TABLE new_texts;

-- A chunk's words have a place. Its code is its words run together, and has none.
CREATE TEMP TABLE chunk_words (
    language VARCHAR, chunk VARCHAR, place INTEGER, spelling VARCHAR, word VARCHAR, stem VARCHAR, opens_aside BOOLEAN
);
