-- One row per alert that holds now for a watched product. `what` tells one alert from another: while
-- it stays in this table, the alert is not sent again.
CREATE TABLE work.alerts AS
WITH against_target AS (
    SELECT
        w.*, o.site, o.url, c.price, c.currency AS quoted_in, o.availability,
        o.shipping_cost, o.currency AS shipping_currency,
        coalesce(w.currency, c.currency) AS target_currency,
        if(target_currency = c.currency, c.price, round(as_money(c.price / r.rate), 2)) AS asked
    FROM watchlist w
    JOIN work.comparable_offers c USING (product_id)
    JOIN offers o USING (offer_id)
    LEFT JOIN exchange_rates r
        ON r.currency = w.currency AND r.base_currency = c.currency
        AND getvariable('as_of')::DATE BETWEEN r.day AND r.last_day
    WHERE below IS NOT NULL AND c.counts AND NOT c.wholesale
    QUALIFY row_number() OVER (PARTITION BY target, w.product_id ORDER BY c.price, offer_id) = 1
),

-- A new list price alone is no news, and leaves the news before it standing.
spells AS (
    FROM price_history
    WHERE offer_id IN (SELECT offer_id FROM offers JOIN watchlist USING (product_id))
    QUALIFY (valid_from, price, currency, availability) IS DISTINCT FROM
        lag((valid_to, price, currency, availability)) OVER (PARTITION BY offer_id ORDER BY valid_from)
),

changes AS (
    SELECT
        offer_id, valid_from, is_latest, batch_id, price, currency, availability,
        lag(availability) OVER in_time AS availability_before,
        lag(if(price IS NULL, NULL, {price: price, currency: currency}) IGNORE NULLS) OVER in_time AS before
    FROM (SELECT *, valid_from = max(valid_from) OVER (PARTITION BY offer_id) AS is_latest FROM spells)
    WHERE flag IS NULL
    WINDOW in_time AS (PARTITION BY offer_id ORDER BY valid_from)
),

news AS (
    SELECT c.*, w.product_id, w.name, w.drop_percent, o.site, o.url, o.shipping_cost
    FROM changes c
    JOIN offers o USING (offer_id)
    JOIN watchlist w USING (product_id)
    WHERE is_latest AND o.fresh AND is_buyable(o.availability, o.unlinked, o.condition)
        AND c.batch_id > strftime(w.since, '%Y%m%dT%H%M%S%fZ')
        AND coalesce(is_rival(o.site), true)
)

SELECT DISTINCT
    if(asked IS NULL, 'incomparable', 'target') AS kind,
    key_of([product_id::VARCHAR, below::VARCHAR, currency]) AS what,
    name, site, url, coalesce(asked, price) AS price,
    if(asked IS NULL, quoted_in, target_currency) AS currency,
    below AS other_price, target_currency AS other_currency,
    shipping_cost, shipping_currency, availability
FROM against_target
WHERE asked IS NULL OR asked < below
UNION
SELECT
    'drop', key_of([offer_id::VARCHAR, valid_from::VARCHAR]), name, site, url, price, currency,
    before.price, currency, shipping_cost, currency, availability
FROM news
WHERE currency = before.currency AND price < before.price
    AND (before.price - price) * 100 >= before.price * drop_percent::DECIMAL(9, 4)
UNION
SELECT
    'restock', key_of([offer_id::VARCHAR, valid_from::VARCHAR]), name, site, url, price, currency,
    NULL, NULL, shipping_cost, currency, availability
FROM news
-- Some shops hide what is sold out, so a return to the shop is a return to stock.
WHERE availability = 'in_stock' AND (
    availability_before = 'out_of_stock'
    OR (offer_id, valid_from) IN (SELECT (offer_id, observed_at) FROM offer_events WHERE event = 'relisted')
)
UNION
(
    SELECT
        if(coalesce(rival_shipping, 0) + coalesce(own_shipping, 0) > 0 AND rival_shipping IS NOT NULL,
            'undercut_landed', 'undercut') AS kind,
        key_of([product_id::VARCHAR, rival]), name, rival, rival_url,
        if(kind = 'undercut', rival_price, rival_landed_price), currency,
        if(kind = 'undercut', own_price, own_landed_price), currency, NULL, NULL, NULL
    FROM rival_prices
    WHERE product_id IN (SELECT product_id FROM watchlist)
    QUALIFY row_number() OVER (PARTITION BY product_id, rival ORDER BY own_landed_price, own_offer_id) = 1
        AND rival_landed_price < own_landed_price
);
