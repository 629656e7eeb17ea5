-- One row per product page: whether its price was doubtful when the page itself was last read.
-- A page is forgotten once it shows no product, or a walk has not met it.
CREATE TABLE product_pages AS
WITH crawls AS (
    SELECT site, batch, batch_id, observed_to, complete OR counts['walks'] > 0 AS is_walk
    FROM manifests
    WHERE kind = 'crawl' AND status = 'published'
),

-- NULL: no product.
answers AS (
    SELECT batch, source AS url, fault IS NOT DISTINCT FROM getvariable('doubtful_price') AS is_doubtful
    FROM all_observations
    WHERE kind = 'page'
    UNION ALL
    SELECT batch, url, NULL FROM fetches WHERE outcome IN ('gone', 'redirect', 'listing', 'other')
),

last_walks AS (
    SELECT site, max(observed_to) AS walked_to FROM crawls WHERE is_walk GROUP BY site
),

recent AS (
    SELECT site, url, observed_to, batch_id, is_doubtful
    FROM (
        SELECT site, url, observed_to, batch_id, is_doubtful FROM answers JOIN crawls USING (batch)
        UNION ALL BY NAME
        FROM old_product_pages
    )
    LEFT JOIN last_walks USING (site)
    WHERE observed_to >= coalesce(walked_to, '-infinity')
),

latest AS (
    SELECT
        site, url,
        unnest(max({
            observed_to: observed_to, batch_id: batch_id, is_product: is_doubtful IS NOT NULL,
            is_doubtful: is_doubtful
        }))
    FROM recent
    GROUP BY site, url
)

SELECT * EXCLUDE (is_product) FROM latest WHERE is_product;
