CREATE TABLE price_daily AS
WITH offer_days AS (
    SELECT product_id, site, price, currency, last_close, first_day + n::INTEGER AS day
    FROM price_runs, unnest(range(last_day - first_day + 1)) AS days (n)
    WHERE is_new
)

SELECT
    product_id, site, day, currency,
    min(price) AS price,
    min(price) FILTER (day <= last_close) AS closing_price
FROM offer_days
GROUP BY product_id, site, day, currency
ORDER BY product_id, site, day, currency;

COMMENT ON TABLE price_daily IS 'One row per product, site, UTC day and currency. Counts unflagged prices of offers not known to be sold out, used or refurbished. A price carries forward for carry_days; after that there is no row.';
COMMENT ON COLUMN price_daily.product_id IS 'The product.';
COMMENT ON COLUMN price_daily.site IS 'The shop.';
COMMENT ON COLUMN price_daily.day IS 'The UTC day.';
COMMENT ON COLUMN price_daily.currency IS 'ISO 4217 code of the prices.';
COMMENT ON COLUMN price_daily.price IS 'The lowest price seen that day, or carried forward to it.';
COMMENT ON COLUMN price_daily.closing_price IS 'The lowest price that still held at the day''s end. NULL if none did.';
