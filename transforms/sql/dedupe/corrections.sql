-- One row per set of attributes that keeps an earlier seller and condition in its key, and so its id.
--
-- The release that wrote lake format 1 took some sellers for the shop, and some new items for used.
-- So where one offer of an item ends with a site's last crawl in that format, and another begins with
-- the crawls after it, they are one offer. A month allows for pages that each crawl does not read.
CREATE OR REPLACE TABLE lifetimes AS
WITH upgrades AS (
    SELECT
        site,
        max(observed_to) FILTER (format = 1) AS last_before,
        min(observed_from) FILTER (format > 1) AS first_after
    FROM manifests
    WHERE kind = 'crawl' AND status = 'published'
    GROUP BY site
    HAVING last_before IS NOT NULL AND first_after IS NOT NULL
)

SELECT
    site, item_key(item_id, sku, page, name) AS item, variant, seller, condition,
    list(DISTINCT attributes_id) AS attributes_ids,
    max(observed_at) BETWEEN last_before - INTERVAL 30 DAY AND last_before AS ended,
    min(observed_at) > last_before AND min(observed_at) <= first_after + INTERVAL 30 DAY AS began,
    max(observed_at) AS last_seen,
    min(observed_at) AS first_seen
FROM attributes_with_pages
JOIN upgrades USING (site)
JOIN facts USING (attributes_id)
WHERE kind = 'page'
GROUP BY site, item, variant, seller, condition, last_before, first_after
QUALIFY count(*) OVER (PARTITION BY site, item, variant) > 1;

INSERT INTO corrections
WITH pairs AS (
    SELECT b.attributes_ids, e.seller, e.condition
    FROM lifetimes e
    JOIN lifetimes b ON b.site = e.site AND b.item = e.item AND b.variant IS NOT DISTINCT FROM e.variant
    WHERE e.ended AND b.began
        AND (e.seller IS NOT DISTINCT FROM b.seller OR ('' IN (e.seller, b.seller) AND e.condition = b.condition))
    QUALIFY row_number() OVER (PARTITION BY e.attributes_ids ORDER BY b.first_seen, b.seller, b.condition) = 1
        AND row_number() OVER (PARTITION BY b.attributes_ids ORDER BY e.last_seen DESC, e.seller, e.condition) = 1
)

SELECT unnest(attributes_ids) AS attributes_id, seller, condition FROM pairs;
