-- What the category filter takes for each product: its own category, and each path and step that a
-- shop files it under. A shop's last step has no label, as products.category stands for all of those.
CREATE OR REPLACE TABLE work.categories AS
WITH filed AS (
    SELECT DISTINCT product_id, category FROM offers WHERE status = 'listed' AND category IS NOT NULL
),

paths AS (
    SELECT category, category_steps(category) AS steps FROM (SELECT DISTINCT category FROM filed)
),

names AS (
    SELECT category, unnest(steps[:-2]) AS name, true AS is_label FROM paths
    UNION ALL
    SELECT category, unnest([category, steps[-1]]), false FROM paths
)

SELECT lower(name) AS spelling, product_id, min(name) FILTER (is_label) AS label
FROM (
    SELECT product_id, name, is_label FROM filed JOIN names USING (category)
    UNION ALL
    SELECT product_id, category, true FROM products WHERE offer_count > 0
)
WHERE name <> ''
GROUP BY ALL
ORDER BY spelling, product_id;
