-- A product's digest sums up the hashes of its rows in all inputs. A sum is the same in any order.
CREATE TEMP TABLE product_digests AS
-- These stand for input_offer_states and input_spans.
WITH offers AS (
    SELECT owner, hash(digest, baselines) AS digest
    FROM offer_digests
    LEFT JOIN (SELECT site, sum(DISTINCT hash(kind, scope, baseline)) AS baselines FROM baselines GROUP BY site) USING (site)
    JOIN owners USING (offer_id)
)

SELECT owner AS product_id, hash($shared, sum(hash(digest))) AS digest
FROM (FROM offers UNION ALL $rows)
GROUP BY owner
ORDER BY owner;

-- The products that are new or gone, or whose inputs have changed.
CREATE TEMP TABLE touched AS
SELECT product_id
FROM product_digests now
FULL JOIN base_product_digests before USING (product_id)
WHERE now.digest IS DISTINCT FROM before.digest
ORDER BY product_id;
