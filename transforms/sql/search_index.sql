-- BM25 with k1 = 1.2 and b = 0.75. A word counts once a product, however many shops repeat it.
CREATE TABLE work.postings AS
WITH pairs AS (
    SELECT product_id, unnest(terms) AS term, len(terms) AS length FROM product_terms
),

corpus AS (
    SELECT count(*) AS size, avg(len(terms)) AS usual_length FROM product_terms
)

SELECT
    term,
    product_id,
    (
        ln((size + 1) / (count(*) OVER (PARTITION BY term) + 0.5))
        * 2.2 / (1 + 1.2 * (0.25 + 0.75 * length / usual_length))
    )::FLOAT AS weight
FROM pairs, corpus
ORDER BY term, product_id;

CREATE TABLE work.terms AS
SELECT term FROM work.postings GROUP BY term ORDER BY count(*) DESC, term;
