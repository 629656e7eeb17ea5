-- One row per offer and code that it shares with another.
CREATE TABLE coded_offers AS
WITH coded AS (
    SELECT
        offer_id, site, gtin,
        coalesce(variant_code, '') AS variant,
        b.brand || ':' || mpn_code AS model
    FROM titles
    JOIN offer_brands b USING (offer_id)
    WHERE mpn IS NOT NULL
),

-- Where a shop sells several variants under one model number, it names no single product.
families AS (
    SELECT DISTINCT model FROM coded GROUP BY site, model HAVING min(variant) <> max(variant)
),

modelled AS (
    SELECT offer_id, gtin, c.model || ':' || if(f.model IS NULL, '', c.variant) AS model
    FROM coded c
    LEFT JOIN families f USING (model)
    WHERE c.model IS NOT NULL
),

relistings AS (
    SELECT
        offer_id, shop, signature,
        since > lag(until, 1, 0) OVER (PARTITION BY shop, signature ORDER BY since) AS follows
    FROM titles
    SEMI JOIN (FROM titles WHERE isfinite(until)) delisted USING (shop, signature)
),

codes AS MATERIALIZED (
    SELECT 1 AS step, 'barcode' AS method, gtin AS code, offer_id FROM titles WHERE gtin IS NOT NULL
    UNION ALL
    -- One listing, from several sellers, in several conditions or at several stores.
    SELECT 2, 'listing', key_of([shop_of(site), sku, signature]), offer_id
    FROM titles
    WHERE sku IS NOT NULL
        AND hash(shop_of(site), sku) IN (SELECT hash(shop_of(site), sku) FROM titles GROUP BY ALL HAVING count(sku) > 1)
    UNION ALL
    -- The one item of a page that several stores show, whatever language each names it in.
    SELECT 2, 'listing', key_of([shop_of(site), url, sku, seller, condition]), offer_id
    FROM offer_states
    WHERE site IN map_keys(getvariable('shops'))
        AND shop_of(site) <> site AND url IS NOT NULL AND (sku IS NOT NULL OR variant IS NULL)
    QUALIFY count(*) OVER (PARTITION BY site, url, sku, seller, condition) = 1
    UNION ALL
    -- A model number with several barcodes does not say which of them an offer without one is.
    SELECT 3, 'model number', model, offer_id
    FROM modelled
    WHERE gtin IS NULL OR model NOT IN (SELECT model FROM modelled GROUP BY model HAVING differs(gtin))
    UNION ALL
    -- A title that a shop ever gave to two items at once does not say which of them came back.
    SELECT 4, 'relisting', key_of([shop::VARCHAR, signature]), offer_id
    FROM relistings
    QUALIFY bool_and(follows) OVER (PARTITION BY shop, signature)
)

SELECT step, method, code, offer_id, first_id
FROM codes
JOIN (SELECT step, code, min(offer_id) AS first_id FROM codes GROUP BY step, code HAVING count(*) > 1) USING (step, code);

CREATE VIEW offer_barcodes AS SELECT offer_id, gtin FROM titles WHERE gtin IS NOT NULL ORDER BY offer_id;

CREATE VIEW links AS
SELECT first_id AS node, offer_id AS other FROM coded_offers WHERE first_id <> offer_id
UNION ALL
SELECT offer_id, other_id FROM scores
UNION ALL
SELECT offer_id, other_id FROM decided_links;
