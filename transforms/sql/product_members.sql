-- One row per offer: the cluster of offers that are one product, by barcode or by brand and model.
CREATE TEMP MACRO code_of(text) AS
    nullif(regexp_replace(lower(strip_accents(text)), '[^\pL\pN+]', '', 'g'), '');

CREATE TABLE product_members AS
WITH coded AS (
    SELECT
        offer_id, site, gtin, first_seen,
        coalesce(code_of(variant), '') AS variant,
        -- "N/A" and "Does not apply" are no model numbers: a real one has a digit.
        if(regexp_matches(mpn, '[1-9]'), code_of(brand) || ':' || code_of(mpn), NULL) AS model
    FROM offer_states
),

-- Where a shop sells several variants under one model number, it names no single product.
families AS (
    SELECT DISTINCT model FROM coded GROUP BY site, model HAVING min(variant) <> max(variant)
),

modelled AS (
    SELECT c.* REPLACE (c.model || ':' || if(f.model IS NULL, '', c.variant) AS model)
    FROM coded c
    LEFT JOIN families f USING (model)
),

barcode_of_model AS (
    SELECT model, min(gtin) AS gtin FROM modelled GROUP BY model HAVING min(gtin) = max(gtin)
),

clustered AS (
    SELECT
        offer_id,
        coalesce('gtin:' || o.gtin, 'gtin:' || b.gtin, 'model:' || model, 'offer:' || offer_id)
            AS cluster,
        first_seen AS since
    FROM modelled o
    LEFT JOIN barcode_of_model b USING (model)
)

SELECT offer_id::VARCHAR AS member, cluster, since FROM clustered
UNION ALL
-- An offer that merged into another brings its product's id along.
SELECT a.old_id::VARCHAR, cluster, since FROM offer_aliases a JOIN clustered ON offer_id = a.id;
