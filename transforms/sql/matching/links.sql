-- All that may join two offers, in the order in which clusters.py takes it.
CREATE VIEW new_match_entries AS
SELECT *, '$build_id' AS build_id FROM (FROM new_scores UNION ALL BY NAME FROM changes);

-- A score holds until either offer changes.
CREATE TABLE scores AS
WITH unchanged AS (SELECT offer_id, build_id FROM last_scored JOIN titles USING (offer_id, signature))

SELECT s.* EXCLUDE (signature, build_id)
FROM scored s
JOIN unchanged a ON a.offer_id = s.offer_id AND a.build_id <= s.build_id
JOIN unchanged b ON b.offer_id = s.other_id AND b.build_id <= s.build_id
UNION ALL BY NAME
FROM new_scores;

CREATE VIEW scored_links AS
SELECT offer_id, other_id, score FROM scores ORDER BY score DESC, offer_id, other_id;

CREATE VIEW decided_links AS
WITH current_ids AS (
    SELECT offer_id AS given, offer_id AS id FROM titles
    UNION ALL
    SELECT old_id, id FROM offer_aliases
)

SELECT least(a.id, b.id) AS offer_id, greatest(a.id, b.id) AS other_id, arg_max(action, place)
FROM user_decisions d
JOIN current_ids a ON a.given = d.offer_id
JOIN current_ids b ON b.given = d.other_id
WHERE a.id <> b.id
GROUP BY 1, 2
ORDER BY max(place) DESC;

CREATE TABLE code_groups AS
WITH coded AS (
    SELECT
        offer_id, site, sku, gtin, signature,
        coalesce(code_of(variant), '') AS variant,
        code_of(brand) || ':' || code_of(mpn) AS model
    FROM titles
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

codes AS (
    SELECT 1 AS step, 'barcode' AS method, gtin AS code, offer_id FROM coded WHERE gtin IS NOT NULL
    UNION ALL
    -- One listing, from several sellers or in several conditions.
    SELECT 2, 'listing', key_of([site, sku, signature]), offer_id FROM coded WHERE sku IS NOT NULL
    UNION ALL
    -- A model number with several barcodes does not say which of them an offer without one is.
    SELECT 3, 'model number', model, offer_id
    FROM modelled
    QUALIFY gtin IS NULL OR min(gtin) OVER (PARTITION BY model) = max(gtin) OVER (PARTITION BY model)
    UNION ALL
    -- A title that a shop ever gave to two items at once does not say which of them came back.
    SELECT 4, 'relisting', key_of([shop::VARCHAR, signature]), offer_id
    FROM relistings
    QUALIFY bool_and(follows) OVER (PARTITION BY shop, signature)
)

SELECT step, method, list(offer_id ORDER BY offer_id) AS offers
FROM codes
GROUP BY step, method, code
HAVING count(*) > 1;

CREATE VIEW linked_offers AS
SELECT offer_id, shop, since, until, concat_ws(' ', title, contents), gtin, brand, mpn, variant
FROM titles
WHERE offer_id IN (
    SELECT unnest([offer_id, other_id]) FROM scores
    UNION ALL
    SELECT unnest([offer_id, other_id]) FROM decided_links
    UNION ALL
    SELECT unnest(offers) FROM code_groups
);
