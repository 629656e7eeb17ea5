-- Where you have several SKUs of one product, the first stands for them.
CREATE TEMP TABLE own_products AS
SELECT product_id, min(sku) AS sku FROM offers WHERE is_own(site) AND status = 'listed' GROUP BY product_id;

-- What a dashboard shows beside an offer's history, and filters it by.
CREATE TEMP VIEW offer_labels AS
SELECT
    offer_id, product_id, site,
    is_own(site) AS own,
    if(own, o.sku, mine.sku) AS own_sku,
    o.name, variant, seller, p.brand, p.category, url
FROM offers o
JOIN products p USING (product_id)
LEFT JOIN own_products mine USING (product_id);
