-- scope: product
-- layout: append
-- depends_on: sql/prices/runs

CREATE TABLE work.index_runs AS
SELECT offer_id, valid_from, site, category, currency, price, first_day, seen_day, last_close
FROM price_runs
LEFT JOIN product_categories USING (product_id)
ORDER BY offer_id, valid_from;
