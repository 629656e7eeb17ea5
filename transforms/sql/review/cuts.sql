-- scope: product
-- layout: append
-- depends_on: sql/review/paths
CREATE TEMP TABLE weak_links AS
SELECT l.*, product_id, p.offer_id AS branch
FROM link_paths p
JOIN accepted_links l ON l.offer_id = least(p.offer_id, p.parent_id) AND l.other_id = greatest(p.offer_id, p.parent_id)
JOIN offer_products o ON o.offer_id = p.offer_id
WHERE p.weak_links[-1] = p.offer_id AND probability < 1;

CREATE TEMP VIEW cut_sides AS
SELECT l.offer_id, other_id, c.*, list_contains(p.weak_links, branch) AS side
FROM weak_links l
JOIN counting_prices c USING (product_id)
LEFT JOIN link_paths p ON p.offer_id = priced_id;

-- One row per question whether a link should be cut.
CREATE TABLE work.cuts AS
SELECT offer_id, other_id, accepted, probability, price_ratio, moved
FROM weak_links
LEFT JOIN question_effects('cut_sides') USING (offer_id, other_id)
ORDER BY offer_id, other_id;
