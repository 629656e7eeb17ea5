CREATE TABLE missing_rates AS
WITH stretches AS (
    SELECT currency, first_day, seen_day FROM work.index_runs
    UNION
    SELECT currency, price_seen::DATE, price_seen::DATE FROM offers WHERE price IS NOT NULL
),

needed AS (
    SELECT DISTINCT currency, first_day + n::INTEGER AS day
    FROM stretches, unnest(range(seen_day - first_day + 1)) AS days (n)
    WHERE currency <> getvariable('base_currency')
),

gaps AS (
    SELECT currency, min(day) AS first_day, max(day) AS last_day, count(*) AS days
    FROM needed
    ANTI JOIN day_rates USING (currency, day)
    GROUP BY currency
),

unconverted AS (
    SELECT currency, count(*) AS offers FROM offers WHERE fresh AND base_price IS NULL GROUP BY ALL
)

SELECT
    currency,
    getvariable('base_currency')::VARCHAR AS base_currency,
    first_day, last_day, days,
    coalesce(offers, 0) AS offers
FROM gaps
LEFT JOIN unconverted USING (currency)
ORDER BY currency;

COMMENT ON TABLE missing_rates IS 'One row per currency that has prices on days with no exchange rate. Those prices are not compared with any in another currency.';
COMMENT ON COLUMN missing_rates.currency IS 'The currency that lacks rates.';
COMMENT ON COLUMN missing_rates.base_currency IS 'The base currency.';
COMMENT ON COLUMN missing_rates.first_day IS 'The first UTC day that lacks a rate.';
COMMENT ON COLUMN missing_rates.last_day IS 'The last UTC day that lacks a rate.';
COMMENT ON COLUMN missing_rates.days IS 'How many days lack one.';
COMMENT ON COLUMN missing_rates.offers IS 'How many fresh offers therefore have no base_price.';
