-- scope: product
-- layout: append
-- depends_on: sql/prices/runs

-- Runs that share no day. Where a shop's runs do share days, each of those days becomes a run.
CREATE TABLE work.daily_runs AS
WITH runs AS MATERIALIZED (
    SELECT
        product_id, site, currency, first_day, last_day, last_close, price,
        coalesce(
            first_day <= max(last_day) OVER (in_time ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
                OR last_day >= lead(first_day) OVER in_time,
            false
        ) AS shares_days
    FROM price_runs
    WHERE is_new
    WINDOW in_time AS (PARTITION BY product_id, site, currency ORDER BY first_day)
)

SELECT
    product_id, site, currency, first_day, last_day, last_close, price, price AS closing_price
FROM runs
WHERE NOT shares_days
UNION ALL
SELECT product_id, site, currency, day, day, day, min(price), min(price) FILTER (day <= last_close)
FROM (
    SELECT *, first_day + unnest(range(last_day - first_day + 1))::INTEGER AS day
    FROM runs
    WHERE shares_days
)
GROUP BY product_id, site, currency, day
ORDER BY product_id, site, first_day, currency;
