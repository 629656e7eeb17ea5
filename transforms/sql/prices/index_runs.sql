-- What price_index.py reads. An item is an offer in one currency, and its prices stay in that
-- currency, so exchange rates move nothing.
CREATE TEMP TABLE index_runs AS
SELECT
    site, category,
    hash(offer_id, currency) AS item,
    ln(price::DOUBLE) AS log_price,
    first_day,
    least(seen_day, last_close) AS seen_day,
    last_close
FROM price_runs
LEFT JOIN product_categories USING (product_id)
WHERE first_day <= last_close
ORDER BY site, category, offer_id, currency, first_day;

-- One row per series. In that order, its runs stand together.
CREATE TEMP VIEW index_series AS
SELECT site, category, min(place) AS first_run, max(place) AS last_run
FROM (SELECT site, category, row_number() OVER () - 1 AS place FROM index_runs)
GROUP BY GROUPING SETS ((site), (site, category))
HAVING category IS NOT NULL OR grouping(category) = 1;
