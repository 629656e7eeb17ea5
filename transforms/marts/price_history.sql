-- scope: product
-- layout: append
-- depends_on: sql/prices/flags
CREATE TABLE price_history AS
WITH changes AS (
    SELECT
        *,
        lag(last_seen) OVER in_time AS previous_seen,
        max(last_seen) OVER (PARTITION BY offer_id) AS latest_seen
    FROM flagged_spans
    WINDOW in_time AS (PARTITION BY offer_id ORDER BY valid_from)
    QUALIFY (listed, price, list_price, currency, availability)
        IS DISTINCT FROM lag((listed, price, list_price, currency, availability)) OVER in_time
)

SELECT
    offer_id,
    valid_from,
    lead(valid_from) OVER in_time AS valid_to,
    lead(previous_seen, 1, latest_seen) OVER in_time AS last_seen,
    price, currency, availability, batch_id, source AS url, extractor, reply_id, flag, confidence,
    list_price
FROM changes
WINDOW in_time AS (PARTITION BY offer_id ORDER BY valid_from)
QUALIFY listed
ORDER BY offer_id, valid_from;

COMMENT ON TABLE price_history IS 'One row per spell in which an offer kept one price, list price and stock state, with the lineage of the observation that opened it. price_changes has the changes of price alone.';
COMMENT ON COLUMN price_history.offer_id IS 'The offer.';
COMMENT ON COLUMN price_history.valid_from IS 'When this state was first seen, UTC.';
COMMENT ON COLUMN price_history.valid_to IS 'When the next state or the delisting was first seen, UTC, or NULL while current. It is exclusive.';
COMMENT ON COLUMN price_history.last_seen IS 'The latest observation within the spell, UTC. Past it, the state is presumed.';
COMMENT ON COLUMN price_history.price IS 'The price, or NULL if the shop showed none.';
COMMENT ON COLUMN price_history.currency IS 'The currency.';
COMMENT ON COLUMN price_history.availability IS 'It is in_stock, out_of_stock or preorder, or NULL if the shop does not say.';
COMMENT ON COLUMN price_history.batch_id IS 'The batch of the observation that opened the spell.';
COMMENT ON COLUMN price_history.url IS 'Where it was read: the URL fetched, or the file and line imported.';
COMMENT ON COLUMN price_history.extractor IS 'What read it, such as json-ld.';
COMMENT ON COLUMN price_history.reply_id IS 'The stored reply that it was read from, or NULL for an import.';
COMMENT ON COLUMN price_history.flag IS 'It is outlier, excluded (by a user) or NULL. Best prices, trends, deals and indices ignore a flagged price.';
COMMENT ON COLUMN price_history.confidence IS 'From 0 to 1, how likely that observation''s price was read right, or NULL where nothing estimated that.';
COMMENT ON COLUMN price_history.list_price IS 'The former or recommended price that the shop showed beside its own.';
