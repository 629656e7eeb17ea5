SET VARIABLE base_currency = coalesce(getvariable('base_currency'), (
    SELECT currency FROM offer_states WHERE currency IS NOT NULL
    GROUP BY currency ORDER BY count(*) DESC, min(offer_id) LIMIT 1
));

CREATE TABLE exchange_rates AS
WITH both_ways AS (
    SELECT
        day, unnest([base, quote]) AS sold, unnest([quote, base]) AS bought,
        unnest([rate, 1 / rate]) AS rate, loaded_at
    FROM rates
),

quotes AS (
    SELECT day, sold, bought, arg_max(rate, (loaded_at, rate)) AS rate FROM both_ways GROUP BY ALL
),

routes AS (
    SELECT day, sold AS currency, rate, NULL AS via
    FROM quotes
    WHERE bought = getvariable('base_currency')
    UNION ALL
    SELECT day, a.sold, a.rate * b.rate, a.bought
    FROM quotes a
    JOIN quotes b USING (day)
    WHERE a.bought = b.sold AND b.bought = getvariable('base_currency') AND a.sold <> b.bought
),

chosen AS (
    FROM routes
    WHERE currency IN (SELECT currency FROM spans UNION SELECT currency FROM watches)
        AND day <= getvariable('as_of')::DATE
    QUALIFY row_number() OVER (PARTITION BY currency, day ORDER BY via NULLS FIRST) = 1
)

SELECT
    currency,
    getvariable('base_currency')::VARCHAR AS base_currency,
    day,
    least(
        day + getvariable('rate_days'), lead(day) OVER (PARTITION BY currency ORDER BY day) - 1
    ) AS last_day,
    rate, via
FROM chosen
ORDER BY currency, day;

CREATE TEMP VIEW day_rates AS
SELECT currency, day + n::INTEGER AS day, rate
FROM exchange_rates, unnest(range(last_day - day + 1)) AS days (n);

COMMENT ON TABLE exchange_rates IS 'One row per currency in use and day with a rate to the base currency.';
COMMENT ON COLUMN exchange_rates.currency IS 'The currency that is converted.';
COMMENT ON COLUMN exchange_rates.base_currency IS 'The base currency.';
COMMENT ON COLUMN exchange_rates.day IS 'The rate''s own day.';
COMMENT ON COLUMN exchange_rates.last_day IS 'The last day that uses it. A rate lasts until the next, and for at most rate_days.';
COMMENT ON COLUMN exchange_rates.rate IS 'What one unit of currency is worth in the base currency.';
COMMENT ON COLUMN exchange_rates.via IS 'The third currency of a cross rate, or NULL for a direct rate.';
