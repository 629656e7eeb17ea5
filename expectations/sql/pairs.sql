-- One row for each priced offer that the baseline has too: the two prices that are nearest in time.
-- Of prices at one time the lowest counts, as a card shows the lowest of its page's variants.
CREATE TABLE pairs AS
WITH priced AS NOT MATERIALIZED (
    FROM sightings WHERE price > 0
),
-- Most offers were seen before, and only before. Their two prices need no search.
ends AS (
    SELECT
        offer,
        min({observed_at: observed_at, price: price, currency: currency, source: source}) FILTER (is_new) AS new,
        min({age: -epoch_us(observed_at), price: price, currency: currency}) FILTER (NOT is_new) AS old,
        max(observed_at) FILTER (NOT is_new) <= min(observed_at) FILTER (is_new) AS is_settled
    FROM priced
    GROUP BY offer
    HAVING new IS NOT NULL
),
-- The ways to know a sighting again: as the same offer (0) or, failing that, by its page (1).
keyed AS NOT MATERIALIZED (
    SELECT *, 0 AS rank, offer AS key FROM priced
    UNION ALL
    SELECT *, 1, unnest(pages) FROM priced
),
later AS (
    SELECT offer, source, rank, key, observed_at, price, currency
    FROM keyed
    SEMI JOIN (FROM ends WHERE is_settled IS NOT true) USING (offer)
    WHERE is_new
),
earlier AS (
    SELECT rank, key, observed_at, min(price) AS price, arg_min(currency, price) AS currency
    FROM keyed
    SEMI JOIN later USING (rank, key)
    WHERE NOT is_new
    GROUP BY rank, key, observed_at
),
neighbours AS (
    SELECT later AS new, earlier AS old
    FROM later ASOF JOIN earlier
        ON later.rank = earlier.rank AND later.key = earlier.key
        AND later.observed_at >= earlier.observed_at
    UNION ALL
    SELECT later AS new, earlier AS old
    FROM later ASOF JOIN earlier
        ON later.rank = earlier.rank AND later.key = earlier.key
        AND later.observed_at < earlier.observed_at
),
nearest AS (
    FROM neighbours
    QUALIFY 1 = row_number() OVER (
        PARTITION BY new.offer
        ORDER BY new.rank, abs(epoch(new.observed_at) - epoch(old.observed_at)), new.price
    )
)
SELECT new.source AS source, new.currency AS currency, old.currency AS old_currency, new.price / old.price AS ratio
FROM ends
WHERE is_settled
UNION ALL
SELECT new.source, new.currency, old.currency, new.price / old.price
FROM nearest
-- Of several variants that meet one card, only the cheapest is what the card showed.
QUALIFY new.rank = 0 OR 1 = row_number() OVER (PARTITION BY new.key ORDER BY new.price)
