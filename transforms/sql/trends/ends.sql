-- depends_on: sql/prices/comparable_offers, sql/prices/runs

-- The runs behind each best price. One in another currency than the product's needs a rate.
CREATE TEMP TABLE compared_runs AS
SELECT
    product_id, offer_id, site, r.price, r.currency, r.currency <> c.currency AS converted,
    first_day, seen_day, last_close, last_day
FROM price_runs r
JOIN (SELECT offer_id, currency FROM work.comparable_offers WHERE NOT wholesale) c USING (offer_id)
WHERE is_new AND c.currency IN (r.currency, getvariable('base_currency'));

-- One row per product: the day on which its windows end, and the last day before all of them.
CREATE TEMP TABLE trend_ends AS
WITH seen AS (
    SELECT product_id, seen_day FROM compared_runs WHERE NOT converted
    UNION ALL
    SELECT product_id, d.day
    FROM (FROM compared_runs WHERE converted) r
    ASOF JOIN day_rates d ON d.currency = r.currency AND d.day <= r.seen_day
    WHERE d.day >= r.first_day
)

SELECT
    product_id,
    if(p.best_price IS NULL, seen_day, greatest(seen_day, p.last_seen::DATE)) AS as_of,
    as_of - 91 AS until
FROM (SELECT product_id, max(seen_day) AS seen_day FROM seen GROUP BY product_id)
JOIN products p USING (product_id);
