-- The runs behind each best price. One in another currency than the product's needs a rate.
CREATE TEMP TABLE compared_runs AS
SELECT
    product_id, offer_id, site, r.price, r.currency, r.currency <> c.currency AS converted,
    first_day, seen_day, last_close, last_day
FROM price_runs r
JOIN (SELECT offer_id, currency FROM comparable_offers WHERE NOT wholesale) c USING (offer_id)
WHERE is_new AND c.currency IN (r.currency, getvariable('base_currency'));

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

-- Days up to `until` are outside every window, so one row sums them up for the next build. It holds
-- while this digest of all that went into it does, whatever else has changed.
CREATE TEMP TABLE trend_digests AS
WITH rate_digests AS (
    SELECT DISTINCT day, bit_xor(hash(hash(currency, day, rate))) OVER (ORDER BY day) AS rates
    FROM day_rates
),

marks AS (
    SELECT product_id, until, rates
    FROM (SELECT product_id, until FROM trend_ends UNION SELECT product_id, until FROM base_settled_days)
    ASOF LEFT JOIN rate_digests ON day <= until
)

SELECT
    product_id, until,
    hash(rates, sum(hash(
        offer_id, price, currency, converted, first_day,
        least(seen_day, until), least(last_close, until), least(last_day, until)
    ))) AS digest
FROM compared_runs
JOIN marks USING (product_id)
WHERE first_day <= until
GROUP BY product_id, until, rates;

CREATE TEMP TABLE kept_days AS
SELECT b.*, b.until - e.as_of AS last_day
FROM base_settled_days b
SEMI JOIN trend_digests USING (product_id, until, digest)
JOIN trend_ends e ON e.product_id = b.product_id AND b.until <= e.until;

-- The rest, in the product's currency. Days count back from as_of, which is day 0. A converted run is
-- cut into days, each at its own rate. steady_price has one rate, so that rates make no change of price.
CREATE TEMP TABLE trend_runs AS
WITH runs AS (
    SELECT
        product_id, site, price, currency, converted, as_of,
        greatest(r.first_day, k.until + 1) - as_of AS first_day,
        r.seen_day - as_of AS seen_day,
        least(r.last_close - as_of, 0) AS last_close,
        least(r.last_day - as_of, 0) AS last_day
    FROM compared_runs r
    JOIN trend_ends USING (product_id)
    LEFT JOIN kept_days k USING (product_id)
    WHERE r.first_day <= as_of AND coalesce(r.last_day > k.until, true)
),

latest_rates AS (
    SELECT currency, arg_max(rate, day) AS latest_rate FROM exchange_rates GROUP BY currency
)

SELECT product_id, site, price, price::DOUBLE AS steady_price, first_day, seen_day, last_close, last_day
FROM runs
WHERE NOT converted
UNION ALL
SELECT
    product_id, site, as_money(price * rate), price * latest_rate, d.day, least(seen_day, d.day),
    least(last_close, d.day), d.day
FROM (SELECT *, unnest(range(first_day, last_day + 1)) AS day FROM runs WHERE converted) d
JOIN day_rates r ON r.currency = d.currency AND r.day = as_of + least(d.day, seen_day)::INTEGER
JOIN latest_rates l ON l.currency = d.currency;

CREATE TEMP TABLE shop_pieces AS
WITH runs AS (
    SELECT * REPLACE (greatest(first_day, -30) AS first_day) FROM trend_runs WHERE last_day >= -30
),

-- Between two cuts none of a product's prices changes, so one piece stands for all of those days.
cuts AS MATERIALIZED (
    SELECT
        product_id, day,
        row_number() OVER in_time AS piece,
        lead(day) OVER in_time - 1 AS last_day
    FROM (SELECT DISTINCT product_id, unnest([first_day, last_close + 1, last_day + 1]) AS day FROM runs)
    WINDOW in_time AS (PARTITION BY product_id ORDER BY day)
),

run_pieces AS (
    SELECT r.*, unnest(range(opening.piece, ending.piece)) AS piece
    FROM runs r
    JOIN cuts opening ON opening.product_id = r.product_id AND opening.day = r.first_day
    JOIN cuts ending ON ending.product_id = r.product_id AND ending.day = r.last_day + 1
)

SELECT
    product_id, site, piece, c.day, c.last_day,
    min(price) AS low,
    min(price) FILTER (c.day <= last_close) AS closing,
    min(steady_price) FILTER (c.day <= last_close) AS steady,
    max(seen_day) AS seen_day
FROM run_pieces
JOIN cuts c USING (product_id, piece)
GROUP BY product_id, site, piece, c.day, c.last_day;

CREATE TEMP TABLE best_pieces AS
WITH earlier_days AS (
    SELECT product_id, price, last_close, unnest(range(first_day, least(last_day + 1, -30))) AS day
    FROM trend_runs
)

SELECT
    product_id, last_day, last_day - day + 1 AS days, min(low) AS low,
    coalesce(min(closing), min(low)) AS price
FROM shop_pieces
GROUP BY product_id, day, last_day
UNION ALL
SELECT product_id, day, 1, min(price), coalesce(min(if(day <= last_close, price, NULL)), min(price))
FROM earlier_days
GROUP BY product_id, day
UNION ALL
SELECT product_id, last_day, days, low, high FROM kept_days;

CREATE TEMP VIEW settled_days AS
SELECT product_id, until, digest, sum(days)::BIGINT AS days, min(low) AS low, max(price) AS high
FROM best_pieces
JOIN trend_ends USING (product_id)
JOIN trend_digests USING (product_id, until)
WHERE last_day < -90
GROUP BY ALL;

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
),

-- A change compares only shops priced on both days, and seen since the first: neither a shop that
-- joins or drops out nor a price that is merely carried says anything.
ratios AS (
    SELECT product_id, span, round(min(now.steady) / min(before.steady) - 1, 6) AS change
    FROM shop_pieces now
    JOIN (
        SELECT product_id, site, day, last_day, steady FROM shop_pieces
        UNION ALL
        SELECT product_id, site, -90, -90, steady_price
        FROM trend_runs
        WHERE -90 BETWEEN first_day AND last_close
    ) before USING (product_id, site)
    JOIN (VALUES (1), (7), (30), (90)) AS spans (span) ON -span BETWEEN before.day AND before.last_day
    WHERE now.last_day = 0 AND now.seen_day > -span AND now.steady + before.steady IS NOT NULL
    GROUP BY product_id, span
),

changes AS (
    SELECT
        product_id,
        min(change) FILTER (span = 1) AS change_1d,
        min(change) FILTER (span = 7) AS change_7d,
        min(change) FILTER (span = 30) AS change_30d,
        min(change) FILTER (span = 90) AS change_90d
    FROM ratios
    GROUP BY product_id
),

-- A piece has one daily change as it opens, and a change of 0 on each later day that it was seen.
steps AS (
    SELECT
        now.product_id,
        ln(min(now.steady) FILTER (before.steady IS NOT NULL) / min(before.steady)) AS step,
        (step IS NOT NULL)::INTEGER
            + greatest(least(now.last_day, max(now.seen_day)) - greatest(now.day, -30), 0) AS days
    FROM shop_pieces now
    LEFT JOIN shop_pieces before
        ON before.product_id = now.product_id AND before.site = now.site
        AND before.piece = now.piece - 1 AND before.last_day >= -30
    WHERE now.last_day > -30 AND now.steady IS NOT NULL
    GROUP BY now.product_id, now.day, now.last_day
),

spreads AS (
    SELECT
        product_id,
        coalesce(sum(exact(step * step)), 0) - coalesce(sum(exact(step)), 0) ^ 2 / sum(days) AS squares,
        round(sqrt(greatest(squares, 0) / (sum(days) - 1)), 6) AS volatility_30d
    FROM steps
    GROUP BY product_id
    HAVING sum(days) > 1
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
LEFT JOIN changes USING (product_id)
LEFT JOIN spreads USING (product_id)
ORDER BY product_id;

COMMENT ON TABLE product_trends IS 'One row per product: how its best price has moved. A change is NULL unless some shop had a price on both days, and was seen after the first.';
COMMENT ON COLUMN product_trends.product_id IS 'The product.';
COMMENT ON COLUMN product_trends.name IS 'The product''s name.';
COMMENT ON COLUMN product_trends.as_of IS 'The UTC day on which it was last seen; if stale, last seen with a price that counts. Every window ends on it.';
COMMENT ON COLUMN product_trends.currency IS 'ISO 4217 code of the prices.';
COMMENT ON COLUMN product_trends.price IS 'The best price at the end of as_of.';
COMMENT ON COLUMN product_trends.change_7d IS 'Change in the best price over 7 days, among shops priced on both days, at constant exchange rates. -0.1 is 10% down.';
COMMENT ON COLUMN product_trends.change_30d IS 'The same over 30 days.';
COMMENT ON COLUMN product_trends.change_90d IS 'The same over 90 days.';
COMMENT ON COLUMN product_trends.low_30d IS 'The lowest price in 30 days.';
COMMENT ON COLUMN product_trends.high_30d IS 'The highest that a day''s best price was in 30 days.';
COMMENT ON COLUMN product_trends.low_90d IS 'The lowest price in 90 days.';
COMMENT ON COLUMN product_trends.high_90d IS 'The highest that a day''s best price was in 90 days.';
COMMENT ON COLUMN product_trends.all_time_low IS 'The lowest unflagged price ever seen.';
COMMENT ON COLUMN product_trends.all_time_high IS 'The highest that a day''s best price ever was.';
COMMENT ON COLUMN product_trends.volatility_30d IS 'Standard deviation of the daily log changes of the best price over 30 days.';
COMMENT ON COLUMN product_trends.days_priced IS 'On how many days up to as_of the product had a price.';
COMMENT ON COLUMN product_trends.change_1d IS 'As change_7d, over 1 day.';
COMMENT ON COLUMN product_trends.stale IS 'It has no best price now, so the row tells of the past.';
