-- One category for each product. Shops' names for categories are brought together by their spelling,
-- then by the products that they share, and the product takes the own site's, or else the one that
-- most of its shops give.
CREATE TEMP TABLE product_categories AS
WITH paths AS (
    SELECT site, category, category_steps(category) AS steps
    FROM (SELECT DISTINCT site, category FROM offer_states WHERE category IS NOT NULL)
),

-- A last step that one shop has under two parents, such as "Accessories", needs its parent.
labelled AS (
    SELECT
        site, category,
        if(
            count(DISTINCT steps[-2]) OVER (PARTITION BY site, steps[-1]) > 1,
            array_to_string(steps[-2:], ' > '),
            steps[-1]
        ) AS label
    FROM paths
),

renames AS MATERIALIZED (
    SELECT category_key(theirs) AS key, min(ours) AS ours FROM category_renames GROUP BY ALL
),

names AS MATERIALIZED (
    SELECT
        site, category,
        coalesce(by_path.ours, by_label.ours) IS NOT NULL OR is_own(site) AS chosen,
        coalesce(by_path.ours, by_label.ours, label) AS spelling,
        category_key(spelling) AS name
    FROM labelled
    LEFT JOIN renames by_path ON by_path.key = category_key(category)
    LEFT JOIN renames by_label ON by_label.key = category_key(label)
),

uses AS MATERIALIZED (
    SELECT DISTINCT product_id, site, name, spelling, chosen, is_own(site) AND status = 'listed' AS own
    FROM (SELECT offer_id, site, category, status FROM offer_states)
    JOIN offer_products USING (offer_id)
    JOIN names USING (site, category)
    WHERE name <> ''
),

ranked_names AS MATERIALIZED (
    SELECT
        name,
        bool_or(chosen) AS chosen,
        arg_min(spelling, (NOT chosen, spelling)) AS label,
        row_number() OVER (
            ORDER BY bool_or(chosen) DESC, count(DISTINCT site) DESC, count(*) DESC, name
        ) AS place
    FROM uses
    GROUP BY name
),

named_products AS (
    SELECT product_id, name, count(*) OVER (PARTITION BY product_id) AS names
    FROM uses
    GROUP BY product_id, name
    QUALIFY names > 1
),

shared AS (
    SELECT a.name, b.name AS other, count(*) AS products
    FROM (SELECT *, count(*) OVER (PARTITION BY name) AS matched FROM named_products) a
    JOIN named_products b ON a.product_id = b.product_id AND a.name <> b.name
    GROUP BY a.name, b.name, matched
    HAVING products >= 2 AND 2 * products > matched
),

-- Both names must mostly mean each other, or a shop's "Sale" would swallow the others' categories.
synonyms AS (
    SELECT s.name, arg_min(s.other, theirs.place) AS other
    FROM shared s
    JOIN shared back ON back.name = s.other AND back.other = s.name
    JOIN ranked_names own ON own.name = s.name
    JOIN ranked_names theirs ON theirs.name = s.other
    WHERE theirs.place < own.place AND NOT own.chosen
    GROUP BY s.name
),

votes AS (
    SELECT product_id, label, s.chosen, place, count(DISTINCT site) AS sites, bool_or(own) AS own
    FROM uses u
    LEFT JOIN synonyms USING (name)
    JOIN ranked_names s ON s.name = coalesce(other, u.name)
    GROUP BY ALL
)

SELECT product_id, arg_min(label, (NOT own, NOT chosen, -sites, place)) AS category
FROM votes
GROUP BY product_id;
