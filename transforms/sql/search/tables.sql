-- What is stored of a product depends on no price and on no other product, but for the terms of
-- its words. Weights that depend on the whole catalogue are worked out in views.sql.
CREATE TABLE work.indexed (product_id BIGINT, digest UBIGINT, languages INTEGER, length DOUBLE);
CREATE TABLE work.texts (product_id BIGINT, language VARCHAR, is_title BOOLEAN, is_category BOOLEAN, text VARCHAR);
CREATE TABLE work.categories (spelling VARCHAR, product_id BIGINT, label VARCHAR);
CREATE TABLE work.spellings (language VARCHAR, word VARCHAR, spelling VARCHAR, stem VARCHAR, uses BIGINT);
CREATE TABLE work.lexicon (
    language VARCHAR, word VARCHAR, spelling VARCHAR, stem VARCHAR, term BIGINT, own_term BIGINT,
    uses BIGINT, products BIGINT, spelt BOOLEAN
);
CREATE TABLE work.entries (
    term BIGINT, product_id BIGINT, length DOUBLE, main BOOLEAN, is_category BOOLEAN, is_shared BOOLEAN
);
CREATE TABLE work.endings (language VARCHAR, ending VARCHAR, spelling VARCHAR, shortest_stem INTEGER);

-- How many entries each build has added since they were last all in order.
CREATE TABLE work.additions (entries BIGINT);
