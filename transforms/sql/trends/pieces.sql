-- scope: product
-- layout: append
-- depends_on: sql/trends/runs

-- Each shop's prices in the last 30 days, and then the best price of any shop on all days.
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
    min(constant_price) FILTER (c.day <= last_close) AS constant_price,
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
SELECT product_id, last_day, days, low, high FROM kept_summaries;

CREATE TABLE work.day_summaries AS
SELECT product_id, until, digest, sum(days)::BIGINT AS days, min(low) AS low, max(price) AS high
FROM best_pieces
JOIN trend_ends USING (product_id)
JOIN trend_digests USING (product_id, until)
WHERE last_day < -90
GROUP BY ALL
ORDER BY product_id;
