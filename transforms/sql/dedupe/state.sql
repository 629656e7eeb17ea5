-- The shape of what dedupe hands to the next build. Each table takes the rows of the sites that have
-- only gained batches since, so that their history need not be read again.
CREATE TABLE old_attributes (
    site VARCHAR, attributes_id UUID, kind VARCHAR, url VARCHAR, canonical_url VARCHAR, item_id VARCHAR,
    sku VARCHAR, name VARCHAR, gtin VARCHAR, mpn VARCHAR, currency VARCHAR, variant VARCHAR,
    seller VARCHAR, condition VARCHAR, shown_on VARCHAR, since TIMESTAMP, began TIMESTAMP
);

CREATE TABLE old_evidence (
    site VARCHAR, attributes_id UUID, moment UBIGINT, observed_at TIMESTAMP, price DECIMAL(18, 4),
    assignment_hash UBIGINT
);

-- Whose each observation is. sightings.sql explains the columns.
CREATE TABLE old_assignments (
    site VARCHAR, attributes_id UUID, since TIMESTAMP, until TIMESTAMP, offer_id BIGINT, kind VARCHAR,
    began TIMESTAMP, currency VARCHAR, page_url VARCHAR, shown_on UBIGINT, assignment_hash UBIGINT,
    false_claim BOOLEAN, is_settled BOOLEAN, links UBIGINT[]
);

CREATE TABLE old_redirects (site VARCHAR, url VARCHAR, target VARCHAR, fetched_at TIMESTAMP);

CREATE TABLE old_guessed_pages (site VARCHAR, url VARCHAR);

CREATE TABLE old_withdrawals (
    site VARCHAR, offer_id BIGINT, read_at TIMESTAMP, began TIMESTAMP, withdrawn_at TIMESTAMP
);

CREATE TABLE old_spans (
    site VARCHAR, offer_id BIGINT, valid_from TIMESTAMP, last_seen TIMESTAMP, price_seen TIMESTAMP,
    listed BOOLEAN, price DECIMAL(18, 4), currency VARCHAR, availability VARCHAR, batch_id VARCHAR,
    source VARCHAR, extractor VARCHAR, reply_id VARCHAR, confidence DOUBLE, list_price DECIMAL(18, 4),
    last_card STRUCT(price DECIMAL(18, 4), list_price DECIMAL(18, 4)), price_max DECIMAL(18, 4), min_order BIGINT
);

CREATE TABLE old_offer_states AS
SELECT
    site, 0::BIGINT AS offer_id, $fields, ''::VARCHAR AS status, observed_at AS first_seen,
    observed_at AS last_seen, observed_at AS price_seen, observed_at AS stock_seen, batch_id,
    NULL::UUID AS attributes_id, false AS unlinked, price_reading(observations) AS page_reading
FROM observations
LIMIT 0;

CREATE TABLE old_offer_digests (site VARCHAR, offer_id BIGINT, digest UBIGINT);

CREATE TABLE old_offer_aliases (site VARCHAR, old_id BIGINT, id BIGINT);

CREATE TABLE old_product_pages (
    site VARCHAR, url VARCHAR, observed_to TIMESTAMP, batch_id VARCHAR, is_doubtful BOOLEAN
);

CREATE TABLE old_page_answers (
    site VARCHAR, url VARCHAR, outcome VARCHAR, target VARCHAR, first_at TIMESTAMP, last_at TIMESTAMP,
    began TIMESTAMP, detail VARCHAR
);

CREATE TABLE old_page_offers (
    site VARCHAR, url VARCHAR, offer_id BIGINT, offer_url VARCHAR, first_seen TIMESTAMP, last_seen TIMESTAMP
);

-- These stay empty where the script that fills them has nothing to work on.
CREATE TABLE lifetimes (attributes_ids UUID[]);
CREATE TABLE corrections (attributes_id UUID, seller VARCHAR, condition VARCHAR);
CREATE TABLE new_names (attributes_id UUID, new_name VARCHAR);
CREATE TABLE first_keys (offer_key VARCHAR, first_key VARCHAR);
CREATE TABLE side_by_side (
    first_key VARCHAR, attributes_id UUID, moment UBIGINT, observed_at TIMESTAMP, price DECIMAL(18, 4)
);
CREATE TABLE card_pages (
    attributes_id UUID, since TIMESTAMP, until TIMESTAMP, offer_key VARCHAR, page_url VARCHAR, may_change BOOLEAN
);
CREATE TABLE own_entries (member VARCHAR, id BIGINT, build_id VARCHAR);
