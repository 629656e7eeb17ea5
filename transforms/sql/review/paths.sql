-- scope: product
-- layout: append
-- depends_on: sql/review/links, link_tree

-- One row per offer that is not alone: the path from its product's anchor. `weak_links` are those
-- on the path that are worth a question, each named by its end that is further from the anchor.
CREATE TEMP TABLE link_paths AS
WITH RECURSIVE steps AS MATERIALIZED (
    SELECT t.offer_id, t.parent_id, l.probability
    FROM link_tree t
    JOIN accepted_links l
        ON l.offer_id = least(t.offer_id, t.parent_id) AND l.other_id = greatest(t.offer_id, t.parent_id)
),

paths AS (
    SELECT offer_id, NULL::BIGINT AS parent_id, 1::DOUBLE AS weakest, []::BIGINT[] AS weak_links FROM anchors
    UNION ALL
    SELECT
        s.offer_id, s.parent_id, least(weakest, s.probability),
        if(s.probability <= 0.99, list_append(weak_links, s.offer_id), weak_links)
    FROM paths p
    JOIN steps s ON s.parent_id = p.offer_id
)

FROM paths;

-- One row per offer: the probability that it belongs to its product. That is the weakest link of
-- its surest path from the anchor, so for a rival's offer it is the probability of being the own
-- offer's product. The anchor has that of its surest link, and an offer that is alone has 1.
CREATE TABLE work.match_probabilities AS
SELECT offer_id, coalesce(a.probability, p.weakest, 1) AS match_probability
FROM offers
LEFT JOIN link_paths p USING (offer_id)
LEFT JOIN anchors a USING (offer_id)
ORDER BY offer_id;
