-- One row per offer. Its digest changes with any text that matching reads.
CREATE TABLE offers AS
SELECT
    offer_id, site, sku, gtin, currency,
    hash(offer_id, name, variant, brand, mpn, quantity, unit, gtin) AS digest,
    hash(site, seller, condition_key(condition)) AS shop,
    epoch(first_seen) AS since,
    if(status = 'delisted', epoch(last_seen), 'infinity'::DOUBLE) AS until,
    price::FLOAT AS price,
    NOT is_new(condition) AS is_used,
    quantity::DOUBLE AS quantity,
    brand AS spelling
FROM offer_states;

CREATE TEMP MACRO words_of(text) AS regexp_extract_all(folded(text), '[\pL\pN]+');

-- A short key is inside many words by chance.
CREATE TEMP MACRO names_brand(title, key) AS
    if(strlen(key) > 3, contains(code_of(title), key), list_contains(words_of(title), key));
