-- One row per offer and time at which its price or stock was read, or it was delisted: the state
-- from then on. What an observation did not read keeps its value.
CREATE TABLE timeline AS
WITH events AS (
    SELECT
        offer_id, observed_at, batch_id, source, extractor, reply_id,
        true AS listed,
        if(list_contains(unread, 'price'), NULL, {price: price, currency: currency, seen: observed_at})
            AS pricing,
        if(list_contains(unread, 'availability'), NULL, {availability: availability}) AS stock
    FROM offer_observations
    UNION ALL BY NAME
    SELECT offer_id, delisted_at AS observed_at, batch_id, false AS listed
    FROM delistings
),

carried AS (
    SELECT
        * REPLACE (
            last_value(pricing IGNORE NULLS) OVER so_far AS pricing,
            last_value(stock IGNORE NULLS) OVER so_far AS stock
        )
    FROM events
    WINDOW so_far AS (PARTITION BY offer_id ORDER BY observed_at, batch_id ROWS UNBOUNDED PRECEDING)
    -- Of two batches that speak of the same instant, the later one holds.
    QUALIFY lead(observed_at) OVER (PARTITION BY offer_id ORDER BY observed_at, batch_id)
        IS DISTINCT FROM observed_at
)

SELECT
    offer_id, observed_at, listed, batch_id, source, extractor, reply_id,
    pricing.price AS price,
    if(pricing.price IS NULL, NULL, pricing.currency) AS currency,
    pricing.seen AS price_seen,
    stock.availability AS availability
FROM carried
WHERE pricing IS NOT NULL OR stock IS NOT NULL;
