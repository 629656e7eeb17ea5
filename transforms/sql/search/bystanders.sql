INSERT INTO reindexed FROM bystanders;

CREATE OR REPLACE TEMP TABLE search_chunks AS
SELECT DISTINCT language, chunk
FROM (SELECT language, unnest(string_split(text, ' ')) AS chunk FROM work.texts SEMI JOIN bystanders USING (product_id))
ANTI JOIN search_chunks USING (language, chunk);
