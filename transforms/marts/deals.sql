-- scope: product
-- depends_on: sql/prices/runs
CREATE TABLE deals AS
WITH candidates AS (
    SELECT o.*, s.since, o.price_seen::DATE AS day
    FROM offers o
    JOIN price_periods s ON s.offer_id = o.offer_id AND s.replaced = 'infinity'
    WHERE fresh AND flag IS NULL AND is_on_sale(availability, unlinked)
        AND (list_price > o.price OR since::DATE > day - 30)
),

-- A price with none before it, or one that has stood for 30 days, is its own prior low.
lows AS (
    SELECT
        offer_id,
        coalesce(
            min(r.price) FILTER (
                since::DATE > day - 30 AND valid_from < since AND last_day >= since::DATE - 30
            ),
            min(r.price) FILTER (first_day < day AND last_day >= day - 30)
        ) AS prior_low
    FROM candidates
    JOIN price_runs r USING (offer_id, currency)
    GROUP BY offer_id
)

SELECT
    offer_id, product_id, site, name, url, price, list_price, prior_low, currency,
    if(list_price > price, round(1 - price::DOUBLE / list_price::DOUBLE, 6), NULL) AS claimed_discount,
    round(1 - price::DOUBLE / prior_low::DOUBLE, 6) AS real_discount,
    since,
    CASE WHEN list_price > price AND prior_low IS NOT NULL THEN round(least(greatest(
        (1 - price::DOUBLE / prior_low::DOUBLE) / (1 - price::DOUBLE / list_price::DOUBLE), 0
    ), 1), 6) END AS true_share,
    CASE
        WHEN prior_low IS NULL THEN NULL
        WHEN true_share IS NULL OR true_share >= 0.75 THEN 'real'
        WHEN true_share >= 0.1 THEN 'exaggerated'
        ELSE 'only_claimed'
    END AS verdict
FROM candidates
LEFT JOIN lows USING (offer_id)
WHERE list_price > price OR prior_low > price
ORDER BY real_discount DESC NULLS LAST, offer_id;

COMMENT ON TABLE deals IS 'One row per fresh, unflagged offer that is not sold out, and that claims a discount or fell below its prior low within 30 days.';
COMMENT ON COLUMN deals.offer_id IS 'The offer.';
COMMENT ON COLUMN deals.product_id IS 'The product that it sells.';
COMMENT ON COLUMN deals.site IS 'The shop.';
COMMENT ON COLUMN deals.name IS 'The title, as the shop writes it.';
COMMENT ON COLUMN deals.url IS 'The URL of the offer''s page.';
COMMENT ON COLUMN deals.price IS 'The price now.';
COMMENT ON COLUMN deals.list_price IS 'The former or recommended price that the shop shows.';
COMMENT ON COLUMN deals.prior_low IS 'The lowest price in the 30 days before since. A price that has stood for 30 days, or is the only one seen, is its own. It is NULL with no earlier day of history.';
COMMENT ON COLUMN deals.currency IS 'The offer''s own currency.';
COMMENT ON COLUMN deals.claimed_discount IS 'How far price is below list_price, where 0.2 is 20% off. It is NULL if the shop claims none.';
COMMENT ON COLUMN deals.real_discount IS 'How far price is below prior_low, or NULL with no history. Only a value above 0 is a discount.';
COMMENT ON COLUMN deals.since IS 'When the offer took this price, UTC.';
COMMENT ON COLUMN deals.true_share IS 'How much of the claim is true: real_discount over claimed_discount, held between 0 and 1. It is NULL if either is.';
COMMENT ON COLUMN deals.verdict IS 'It is real if true_share is at least 0.75 or the price fell with no claim, exaggerated if it is at least 0.1, and otherwise only_claimed. It is NULL with no history.';
