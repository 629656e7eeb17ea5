-- The spans, with the flag of the price period that each belongs to. That is an offer's time at one
-- price, whatever its stock does. docs/reference/warehouse.md gives the rule for outliers in words.
CREATE TEMP MACRO is_far(price, other) AS price > 5 * other OR other > 5 * price;

CREATE TEMP TABLE price_periods AS
WITH openings AS (
    SELECT
        offer_id, price, currency,
        valid_from AS since,
        expiry(site, valid_from) = 'infinity' AS lasts,
        lag(price_seen) OVER in_time AS seen_before,
        max(price_seen) OVER (PARTITION BY offer_id) AS seen_last
    FROM spans
    WHERE listed AND price IS NOT NULL
    WINDOW in_time AS (PARTITION BY offer_id ORDER BY valid_from)
    QUALIFY (price, currency) IS DISTINCT FROM lag((price, currency)) OVER in_time
)

SELECT
    offer_id, price, currency, since,
    lead(since, 1, 'infinity') OVER in_time AS replaced,
    -- An own price that was imported is not seen again, so it is enough that it stands.
    if(lasts, least(replaced, getvariable('as_of')), lead(seen_before, 1, seen_last) OVER in_time) AS seen
FROM openings
WINDOW in_time AS (PARTITION BY offer_id ORDER BY since);

CREATE TEMP TABLE flagged_periods AS
WITH excluded AS (
    SELECT s.offer_id, s.since, s.replaced
    FROM exclusions e
    JOIN price_periods s ON s.offer_id = e.offer_id AND s.price = e.price
    WHERE s.since <= e.decided_at
        AND (e.day IS NULL OR e.day BETWEEN s.since::DATE AND s.replaced::DATE)
    GROUP BY ALL
    HAVING arg_max(e.excluded, e.decided_at)
),

judged AS (
    SELECT
        *,
        seen::DATE - since::DATE >= 2
            OR NOT coalesce(is_far(price, lag(price) OVER in_time), true)
            OR NOT coalesce(is_far(price, lead(price) OVER in_time), true) AS confirmed
    FROM price_periods
    ANTI JOIN excluded USING (offer_id, since)
    WINDOW in_time AS (PARTITION BY offer_id, currency ORDER BY since)
),

doubtful AS (
    SELECT
        *,
        lag(if(confirmed, price, NULL) IGNORE NULLS) OVER in_time AS confirmed_before,
        lead(if(confirmed, price, NULL) IGNORE NULLS) OVER in_time AS confirmed_after,
        first_value(price) OVER in_time AS first_price
    FROM judged
    WHERE offer_id IN (SELECT offer_id FROM judged WHERE NOT confirmed)
    WINDOW in_time AS (PARTITION BY offer_id, currency ORDER BY since)
    QUALIFY NOT confirmed
),

peers AS (
    SELECT unnest(list(offer_id)) AS offer_id, currency, median(price) AS usual_price
    FROM offer_states
    JOIN offer_products USING (offer_id)
    WHERE price IS NOT NULL AND is_new(condition) AND NOT is_wholesale(min_order)
    GROUP BY product_id, currency
    HAVING count(*) >= 3
)

SELECT offer_id, since, replaced, 'excluded' AS flag FROM excluded
UNION ALL
SELECT offer_id, since, replaced, 'outlier' AS flag
FROM doubtful
LEFT JOIN peers USING (offer_id, currency)
WHERE is_far(price, coalesce(confirmed_before, confirmed_after, usual_price, first_price))
    AND coalesce(is_far(price, confirmed_after), true)
    AND coalesce(is_far(price, usual_price), true);

CREATE TEMP VIEW flagged_spans AS
SELECT s.*, if(s.price IS NULL, NULL, f.flag) AS flag
FROM spans s
LEFT JOIN flagged_periods f
    ON f.offer_id = s.offer_id AND s.valid_from >= f.since AND s.valid_from < f.replaced;
