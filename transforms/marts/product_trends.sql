CREATE TABLE product_trends AS
WITH shop_days AS (
    SELECT
        d.product_id, d.site, d.day, d.currency,
        min(d.price) AS low,
        min(d.price) FILTER (d.closes) AS price
    FROM offer_days d
    JOIN comparable_offers USING (offer_id, currency)
    GROUP BY ALL
),

best_days AS (
    SELECT
        product_id, day, currency,
        min(low) AS low,
        min(price) AS price,
        max(day) FILTER (min(price) IS NOT NULL) OVER (PARTITION BY product_id) AS as_of
    FROM shop_days
    GROUP BY product_id, day, currency
),

-- A change compares only shops priced on both days: a shop that joins or drops out moves nothing.
ratios AS (
    SELECT
        now.product_id, now.day, span,
        min(now.price)::DOUBLE / min(before.price)::DOUBLE AS ratio
    FROM shop_days now
    JOIN best_days b USING (product_id, day)
    JOIN (VALUES (1, 29), (7, 0), (30, 0), (90, 0)) AS spans (span, days) ON now.day >= as_of - days
    JOIN shop_days before
        ON before.product_id = now.product_id AND before.site = now.site
        AND before.day = now.day - span
    WHERE now.day <= as_of AND now.price IS NOT NULL AND before.price IS NOT NULL
    GROUP BY ALL
),

changes AS (
    SELECT
        product_id,
        round(min(ratio) FILTER (span = 7) - 1, 6) AS change_7d,
        round(min(ratio) FILTER (span = 30) - 1, 6) AS change_30d,
        round(min(ratio) FILTER (span = 90) - 1, 6) AS change_90d,
        round(stddev_samp(ln(ratio) ORDER BY day) FILTER (span = 1), 6) AS volatility_30d
    FROM ratios
    GROUP BY product_id
),

ranges AS (
    SELECT
        product_id, currency, as_of,
        min(price) FILTER (day = as_of) AS price,
        min(low) FILTER (day > as_of - 30) AS low_30d,
        max(coalesce(price, low)) FILTER (day > as_of - 30) AS high_30d,
        min(low) FILTER (day > as_of - 90) AS low_90d,
        max(coalesce(price, low)) FILTER (day > as_of - 90) AS high_90d,
        min(low) AS all_time_low,
        max(coalesce(price, low)) AS all_time_high,
        count(*) AS days_priced
    FROM best_days
    GROUP BY product_id, currency, as_of
)

SELECT
    p.product_id, p.name, as_of, r.currency, price, change_7d, change_30d, change_90d, low_30d,
    high_30d, low_90d, high_90d, all_time_low, all_time_high, volatility_30d,
    coalesce(days_priced, 0) AS days_priced
FROM products p
LEFT JOIN ranges r USING (product_id)
LEFT JOIN changes USING (product_id)
ORDER BY p.product_id;

COMMENT ON TABLE product_trends IS 'One row per product: how its best price has moved. A change is NULL where no shop had a price on both days.';
COMMENT ON COLUMN product_trends.product_id IS 'The product.';
COMMENT ON COLUMN product_trends.name IS 'The product''s name.';
COMMENT ON COLUMN product_trends.as_of IS 'The latest UTC day that ended with a price. Every window ends on it.';
COMMENT ON COLUMN product_trends.currency IS 'ISO 4217 code of the prices.';
COMMENT ON COLUMN product_trends.price IS 'The best price at the end of as_of.';
COMMENT ON COLUMN product_trends.change_7d IS 'Change in the best price over 7 days, among shops priced on both days. -0.1 is 10% down.';
COMMENT ON COLUMN product_trends.change_30d IS 'The same over 30 days.';
COMMENT ON COLUMN product_trends.change_90d IS 'The same over 90 days.';
COMMENT ON COLUMN product_trends.low_30d IS 'The lowest price in 30 days.';
COMMENT ON COLUMN product_trends.high_30d IS 'The highest that a day''s best price was in 30 days.';
COMMENT ON COLUMN product_trends.low_90d IS 'The lowest price in 90 days.';
COMMENT ON COLUMN product_trends.high_90d IS 'The highest that a day''s best price was in 90 days.';
COMMENT ON COLUMN product_trends.all_time_low IS 'The lowest price ever seen.';
COMMENT ON COLUMN product_trends.all_time_high IS 'The highest that a day''s best price ever was.';
COMMENT ON COLUMN product_trends.volatility_30d IS 'Standard deviation of the daily log changes of the best price over 30 days.';
COMMENT ON COLUMN product_trends.days_priced IS 'On how many days the product had a price.';
