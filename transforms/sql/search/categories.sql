-- What the category filter takes for each product: its own category, and each path and step that a
-- shop files it under. A shop's last step has no label, as products.category stands for all of those.
DELETE FROM work.categories WHERE product_id IN (SELECT product_id FROM reindexed);
INSERT INTO work.categories
WITH filed AS (
    SELECT DISTINCT product_id, category, product_category FROM search_fields SEMI JOIN reindexed USING (product_id)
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
    SELECT product_id, product_category, true FROM filed
)
WHERE name <> ''
GROUP BY ALL
ORDER BY spelling, product_id;
