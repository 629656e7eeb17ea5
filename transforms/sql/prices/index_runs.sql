-- What price_index.py reads: one row per series, with its runs as lists. An item is an offer in one
-- currency, and its prices stay in that currency, so exchange rates move nothing.
CREATE TEMP VIEW index_runs AS
WITH runs AS (
    SELECT
        site, category,
        dense_rank() OVER (ORDER BY offer_id, currency) AS item,
        first_day, last_close,
        least(seen_day, last_close) AS seen_day,
        ln(price::DOUBLE) AS log_price
    FROM price_runs
    LEFT JOIN product_categories USING (product_id)
    WHERE first_day <= last_close
)

SELECT
    site, category,
    list({
        item: item, log_price: log_price, first_day: first_day, seen_day: seen_day,
        last_close: last_close
    }) AS runs
FROM runs
GROUP BY GROUPING SETS ((site), (site, category))
HAVING category IS NOT NULL OR grouping(category) = 1;
