-- The offers that share a code, and what clusters.py reads of each offer that has any link.
CREATE TABLE code_groups AS
WITH coded AS (
    SELECT
        offer_id, site, gtin,
        coalesce(code_of(variant), '') AS variant,
        b.brand || ':' || code_of(mpn) AS model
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

codes AS (
    SELECT 1 AS step, 'barcode' AS method, gtin AS code, offer_id FROM titles WHERE gtin IS NOT NULL
    UNION ALL
    -- One listing, from several sellers, in several conditions or at several stores.
    SELECT 2, 'listing', key_of([shop_of(site), sku, signature]), offer_id
    FROM titles
    WHERE sku IS NOT NULL
    QUALIFY count(*) OVER (PARTITION BY shop_of(site), sku) > 1
    UNION ALL
    -- The one item of a page that several stores show, whatever language each names it in.
    SELECT 2, 'listing', key_of([shop, url, sku, seller, condition]), unnest(list(offer_id))
    FROM (
        SELECT offer_id, shop_of(site) AS shop, site, url, sku, seller, condition
        FROM offer_states
        WHERE shop_of(site) <> site AND url IS NOT NULL AND (sku IS NOT NULL OR variant IS NULL)
        QUALIFY count(*) OVER (PARTITION BY site, url, sku, seller, condition) = 1
    )
    GROUP BY shop, url, sku, seller, condition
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
-- Only prices that are several times apart matter here, so a currency's last rate will do.
WITH quotes AS (
    SELECT
        day, loaded_at, unnest([base, quote]) AS currency, unnest([quote, base]) AS common_currency,
        unnest([rate, 1 / rate]) AS rate
    FROM rates
),

last_rates AS (
    SELECT currency, common_currency, arg_max(rate, (day, loaded_at, rate)) AS rate
    FROM quotes
    WHERE common_currency = (SELECT currency FROM quotes GROUP BY currency ORDER BY count(*) DESC, currency LIMIT 1)
    GROUP BY currency, common_currency
)

SELECT
    offer_id, shop, since, until,
    price * coalesce(rate, 1) AS price, coalesce(common_currency, currency) AS currency,
    title, gtin, veto_names, mpn, variant, quantity, unit
FROM titles
LEFT JOIN offer_brands USING (offer_id)
LEFT JOIN last_rates USING (currency)
WHERE offer_id IN (
    SELECT unnest([offer_id, other_id]) FROM scores
    UNION ALL
    SELECT unnest([offer_id, other_id]) FROM decided_links
    UNION ALL
    SELECT unnest(offers) FROM code_groups
);

-- Where no rate is loaded, the usual ratio of the prices under shared barcodes stands in for it.
CREATE VIEW implied_rates AS
WITH prices AS MATERIALIZED (
    SELECT gtin, currency, min(price) AS price
    FROM linked_offers
    WHERE gtin IS NOT NULL AND price > 0 AND (SELECT min(currency) <> max(currency) FROM titles)
    GROUP BY gtin, currency
)

SELECT a.currency, b.currency AS other_currency, exp(median(ln(b.price / a.price))) AS rate
FROM prices a
JOIN prices b ON a.gtin = b.gtin AND a.currency <> b.currency
GROUP BY a.currency, b.currency
HAVING count(*) >= 5;
