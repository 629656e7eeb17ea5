-- Only the observations of a wanted price go through dedupe/attributes.sql.
DROP TABLE IF EXISTS new_facts;

CREATE OR REPLACE TEMP VIEW observations AS
SELECT * EXCLUDE (rejected) FROM all_observations WHERE NOT rejected AND price IN (SELECT price FROM wanted);
