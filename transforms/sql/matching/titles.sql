-- One row per offer: what matching reads of it.
CREATE TABLE titles AS FROM offers JOIN wordings USING (digest);

DROP TABLE offers;
DROP TABLE IF EXISTS new_wordings;
