CREATE OR REPLACE TABLE work.entries AS FROM work.entries ORDER BY term, product_id;
CREATE OR REPLACE TABLE work.lexicon AS FROM work.lexicon ORDER BY stem, language, word;
DELETE FROM work.additions;
