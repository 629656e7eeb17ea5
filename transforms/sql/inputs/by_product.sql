-- The scripts of products see each view input_NAME as NAME, with only their products' rows. A change
-- to a row touches the product in its column `owner`.
CREATE TEMP TABLE owners AS SELECT offer_id, product_id AS owner FROM offer_products;

CREATE TEMP VIEW input_offer_products AS FROM offer_products JOIN owners USING (offer_id);
CREATE TEMP VIEW input_offer_states AS FROM offer_states JOIN owners USING (offer_id);
CREATE TEMP VIEW input_offer_brands AS FROM offer_brands JOIN owners USING (offer_id);
CREATE TEMP VIEW input_offer_barcodes AS FROM offer_barcodes JOIN owners USING (offer_id);
CREATE TEMP VIEW input_own_costs AS FROM own_costs JOIN owners USING (offer_id);
CREATE TEMP VIEW input_own_currencies AS FROM own_currencies JOIN owners USING (offer_id);
CREATE TEMP VIEW input_product_categories AS SELECT *, product_id AS owner FROM product_categories;

-- The first crawl of a scope, or the first day of a site's imports, shows what was there already.
CREATE TEMP VIEW baselines AS
SELECT
    site, kind, scope, batch_id,
    min(if(kind = 'crawl', observed_to, least(observed_to, observed_from::DATE + 1 - INTERVAL 1 SECOND)))
        OVER (PARTITION BY site, kind, scope) AS baseline
FROM manifests
WHERE status = 'published';

CREATE TEMP VIEW input_spans AS
FROM spans LEFT JOIN (SELECT batch_id, baseline FROM baselines) USING (batch_id) JOIN owners USING (offer_id);

CREATE TEMP VIEW input_exclusions AS
FROM (
    SELECT e.* REPLACE (coalesce(a.id, e.offer_id) AS offer_id)
    FROM exclusions e
    LEFT JOIN offer_aliases a ON a.old_id = e.offer_id
)
JOIN owners USING (offer_id);

CREATE TEMP VIEW input_match_outcomes AS
FROM match_outcomes
JOIN (
    SELECT offer_id AS other_id, owner AS other_product_id, site AS other_site, name AS other_name
    FROM input_offer_states
) USING (other_id)
JOIN owners USING (offer_id);
