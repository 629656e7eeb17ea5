-- Rivals, habits and overlap all lie within a pair of shops, so that is what a part takes. Small ones
-- share a part. One with too many pairs of offers is cut into slices, which have a part each.
CREATE TABLE dealt_shops AS
WITH sizes AS (SELECT site, site_number, count(*) AS offers FROM offers_to_score GROUP BY ALL),

placed AS (
    SELECT
        *,
        ceil(pairs / $split)::INTEGER AS slices,
        sum(if(slices > 1, 0, pairs)) OVER (ORDER BY site_number, other_number) - pairs AS earlier,
        row_number() OVER (ORDER BY site_number, other_number) AS place
    FROM shop_pairs
    WHERE has_new
)

SELECT
    dense_rank() OVER (ORDER BY if(slices > 1, -place, earlier // $limit), slice) - 1 AS part,
    p.site_number, other_number, slice, slices,
    [a.site, b.site] AS sites,
    least(a.offers, b.offers) / slices AS smaller,
    before / slices AS before
FROM (SELECT *, unnest(range(slices)) AS slice FROM placed) p
JOIN sizes a USING (site_number)
JOIN sizes b ON b.site_number = other_number;

-- An offer is a node of its own in each pair of shops.
CREATE TEMP MACRO node(offer_id, site_number, other_number) AS hash(hash(offer_id, site_number), other_number);

-- A block is what these hold together: an offer, its closest candidates, and theirs.
CREATE VIEW close_pairs AS
WITH sliced AS MATERIALIZED (
    SELECT node(offer_id, site_number, other_number) AS node, node(other_id, site_number, other_number) AS other, shared
    FROM pairs
    SEMI JOIN (FROM dealt_shops WHERE slices > 1) USING (site_number, other_number)
    WHERE shared IS NOT NULL
),

best AS MATERIALIZED (
    SELECT node, max(shared) AS best FROM (SELECT unnest([node, other]) AS node, shared FROM sliced) GROUP BY node
)

SELECT s.node, other
FROM sliced s
JOIN best a USING (node)
JOIN best b ON b.node = other
WHERE shared >= 0.7 * greatest(a.best, b.best) OR shared = least(a.best, b.best);
