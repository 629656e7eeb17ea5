-- depends_on: sql/trends/ends

-- Days up to `until` are outside every window, so one row sums them up for the next build. It holds
-- while this digest of all that went into it does, whatever else has changed.
CREATE TEMP TABLE trend_digests AS
WITH rate_digests AS (
    SELECT DISTINCT day, bit_xor(hash(hash(currency, day, rate))) OVER (ORDER BY day) AS rates
    FROM day_rates
),

old_summaries AS (FROM base_day_summaries SEMI JOIN trend_ends USING (product_id)),

cutoffs AS (
    SELECT product_id, until, rates
    FROM (SELECT product_id, until FROM trend_ends UNION SELECT product_id, until FROM old_summaries)
    ASOF LEFT JOIN rate_digests ON day <= until
)

SELECT
    product_id, until,
    hash(rates, sum(hash(
        offer_id, price, currency, converted, first_day,
        least(seen_day, until), least(last_close, until), least(last_day, until)
    ))) AS digest
FROM compared_runs
JOIN cutoffs USING (product_id)
WHERE first_day <= until
GROUP BY product_id, until, rates;

CREATE TEMP TABLE kept_summaries AS
SELECT b.*, b.until - e.as_of AS last_day
FROM base_day_summaries b
SEMI JOIN trend_digests USING (product_id, until, digest)
JOIN trend_ends e ON e.product_id = b.product_id AND b.until <= e.until;
