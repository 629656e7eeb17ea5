-- A view, as most days repeat the day before. It must be SQL that DuckDB 1.4 knows.
CREATE VIEW price_daily AS
SELECT
    product_id, site, day, currency, price,
    CASE WHEN day <= last_close THEN closing_price END AS closing_price
FROM (
    SELECT *, first_day + n::INTEGER AS day
    FROM (SELECT *, unnest(range(last_day - first_day + 1)) AS n FROM work.daily_runs)
);

-- The same rows, for the Parquet file. An enum is written as text, in half the time.
CREATE TEMP TYPE daily_text AS ENUM (SELECT DISTINCT unnest([site, currency]) FROM work.daily_runs ORDER BY 1);
CREATE TEMP VIEW price_daily_export AS
SELECT
    product_id, site, first_day + n::INTEGER AS day, currency, price,
    if(day <= last_close, closing_price, NULL) AS closing_price
FROM (
    SELECT *, unnest(range(last_day - first_day + 1)) AS n
    FROM (
        SELECT * REPLACE (site::daily_text AS site, currency::daily_text AS currency)
        FROM work.daily_runs
        ORDER BY product_id, site, first_day, currency
    )
);

COMMENT ON VIEW price_daily IS 'One row per product, site, UTC day and currency. It leaves out flagged prices, and offers known to be sold out, used or refurbished. A price carries forward for carry_days, and then has no row.';
COMMENT ON COLUMN price_daily.product_id IS 'The product.';
COMMENT ON COLUMN price_daily.site IS 'The shop.';
COMMENT ON COLUMN price_daily.day IS 'The UTC day.';
COMMENT ON COLUMN price_daily.currency IS 'The currency.';
COMMENT ON COLUMN price_daily.price IS 'The lowest price seen that day, or carried forward to it.';
COMMENT ON COLUMN price_daily.closing_price IS 'The lowest price that still held at the day''s end, or NULL if none did.';
