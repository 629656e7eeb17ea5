-- BM25's weight, less the IDF, which a query supplies. A word that is only in a category weighs least.
CREATE OR REPLACE MACRO work.weight(length, main, is_category, is_shared) AS round(
    100 * coalesce(2.2 / (1 + 1.2 * (0.7 + 0.3 * length / '$usual_length'::DOUBLE)), 1)
    * CASE WHEN main THEN 1 WHEN is_category THEN 0.4 ELSE 0.8 END
    * CASE WHEN is_shared THEN 0.7 ELSE 1 END
)::UTINYINT;

CREATE OR REPLACE VIEW work.postings AS
SELECT term, product_id, work.weight(length, main, is_category, is_shared) AS weight, main FROM work.entries;

CREATE OR REPLACE VIEW work.words AS
SELECT *, ln(($size + 1) / (products + 0.5)) AS idf FROM work.lexicon;
