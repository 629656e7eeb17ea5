-- The runs behind each best price, in the product's currency. One in another currency is cut into days,
-- each at its own rate. steady_price has one rate throughout, so that rates make no change of price.
CREATE TEMP VIEW compared_runs AS
WITH runs AS (
    SELECT r.*, c.currency AS wanted
    FROM price_runs r
    JOIN comparable_offers c USING (offer_id)
    WHERE is_new AND NOT wholesale
),

foreign_days AS (
    SELECT *, first_day + unnest(range(last_day - first_day + 1))::INTEGER AS day
    FROM runs
    WHERE currency <> wanted AND wanted = getvariable('base_currency')
),

latest_rates AS (
    SELECT currency, arg_max(rate, day) AS latest_rate FROM exchange_rates GROUP BY currency
)

SELECT product_id, site, price, price::DOUBLE AS steady_price, first_day, seen_day, last_close, last_day
FROM runs
WHERE currency = wanted
UNION ALL
SELECT
    product_id, site, as_money(price * rate), price * latest_rate, d.day, least(seen_day, d.day),
    least(last_close, d.day), d.day
FROM foreign_days d
JOIN day_rates r ON r.currency = d.currency AND r.day = least(d.day, seen_day)
JOIN latest_rates l ON l.currency = d.currency;

CREATE TABLE product_trends AS
WITH ends AS (
    SELECT
        product_id,
        p.best_price IS NULL AS stale,
        if(stale, max(seen_day), greatest(max(seen_day), p.last_seen::DATE)) AS as_of
    FROM compared_runs
    JOIN products p USING (product_id)
    GROUP BY product_id, stale, p.last_seen
),

-- Days count back from as_of, which is day 0.
runs AS MATERIALIZED (
    SELECT
        product_id, site, price, steady_price,
        first_day - as_of AS first_day,
        seen_day - as_of AS seen_day,
        least(last_close - as_of, 0) AS last_close,
        least(last_day - as_of, 0) AS last_day
    FROM compared_runs r
    JOIN ends USING (product_id)
    WHERE r.first_day <= as_of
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
),

shop_pieces AS MATERIALIZED (
    SELECT
        product_id, site, piece, c.day, c.last_day,
        min(price) AS low,
        min(price) FILTER (c.day <= last_close) AS closing,
        min(steady_price) FILTER (c.day <= last_close) AS steady,
        max(seen_day) AS seen_day
    FROM run_pieces
    JOIN cuts c USING (product_id, piece)
    GROUP BY product_id, site, piece, c.day, c.last_day
),

best_pieces AS (
    SELECT product_id, day, last_day, min(low) AS low, coalesce(min(closing), min(low)) AS price
    FROM shop_pieces
    GROUP BY product_id, day, last_day
),

ranges AS (
    SELECT
        product_id,
        min(price) FILTER (last_day = 0) AS price,
        min(low) FILTER (last_day > -30) AS low_30d,
        max(price) FILTER (last_day > -30) AS high_30d,
        min(low) FILTER (last_day > -90) AS low_90d,
        max(price) FILTER (last_day > -90) AS high_90d,
        min(low) AS all_time_low,
        max(price) AS all_time_high,
        sum(last_day - day + 1)::BIGINT AS days_priced
    FROM best_pieces
    GROUP BY product_id
),

-- A change compares only shops priced on both days, and seen since the first: neither a shop that
-- joins or drops out nor a price that is merely carried says anything.
ratios AS (
    SELECT product_id, span, round(min(now.steady) / min(before.steady) - 1, 6) AS change
    FROM shop_pieces now
    JOIN shop_pieces before USING (product_id, site)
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
LEFT JOIN ends USING (product_id)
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
