-- scope: product
-- depends_on: sql/trends/changes
CREATE TABLE product_trends AS
WITH ranges AS (
    SELECT
        product_id,
        min(price) FILTER (last_day = 0) AS price,
        min(low) FILTER (last_day > -30) AS low_30d,
        max(price) FILTER (last_day > -30) AS high_30d,
        min(low) FILTER (last_day > -90) AS low_90d,
        max(price) FILTER (last_day > -90) AS high_90d,
        min(low) AS all_time_low,
        max(price) AS all_time_high,
        sum(days)::BIGINT AS days_priced
    FROM best_pieces
    GROUP BY product_id
)

SELECT
    product_id, p.name, as_of, p.currency, price, change_7d, change_30d, change_90d, low_30d,
    high_30d, low_90d, high_90d, all_time_low, all_time_high, volatility_30d,
    coalesce(days_priced, 0) AS days_priced,
    change_1d,
    p.best_price IS NULL AS stale
FROM products p
LEFT JOIN trend_ends USING (product_id)
LEFT JOIN ranges USING (product_id)
LEFT JOIN trend_changes USING (product_id)
LEFT JOIN trend_volatility USING (product_id)
ORDER BY product_id;

COMMENT ON TABLE product_trends IS 'One row per product, on how its best price has moved. A change is NULL unless some shop had a price on both days, and was seen after the first.';
COMMENT ON COLUMN product_trends.product_id IS 'The product.';
COMMENT ON COLUMN product_trends.name IS 'The product''s name.';
COMMENT ON COLUMN product_trends.as_of IS 'The UTC day on which every window ends. It is when the product was last seen or, if stale, last had a price that counts.';
COMMENT ON COLUMN product_trends.currency IS 'The currency.';
COMMENT ON COLUMN product_trends.price IS 'The best price at the end of as_of.';
COMMENT ON COLUMN product_trends.change_7d IS 'The change in the best price over 7 days, where -0.1 is 10% down. It compares shops priced on both days, at constant exchange rates.';
COMMENT ON COLUMN product_trends.change_30d IS 'The same over 30 days.';
COMMENT ON COLUMN product_trends.change_90d IS 'The same over 90 days.';
COMMENT ON COLUMN product_trends.low_30d IS 'The lowest price in 30 days.';
COMMENT ON COLUMN product_trends.high_30d IS 'The highest daily best price in 30 days.';
COMMENT ON COLUMN product_trends.low_90d IS 'The lowest price in 90 days.';
COMMENT ON COLUMN product_trends.high_90d IS 'The highest daily best price in 90 days.';
COMMENT ON COLUMN product_trends.all_time_low IS 'The lowest unflagged price ever seen.';
COMMENT ON COLUMN product_trends.all_time_high IS 'The highest daily best price ever.';
COMMENT ON COLUMN product_trends.volatility_30d IS 'The standard deviation of the best price''s daily log changes over 30 days.';
COMMENT ON COLUMN product_trends.days_priced IS 'On how many days up to as_of the product had a price.';
COMMENT ON COLUMN product_trends.change_1d IS 'Like change_7d, over 1 day.';
COMMENT ON COLUMN product_trends.stale IS 'Whether it has no best price now, so that the row describes the past.';
