-- scope: product
-- depends_on: sql/prices/comparable_offers
CREATE TABLE products AS
WITH described AS (
    SELECT
        product_id,
        -- The own or else the oldest listed offer names the product, so the name does not move with the prices.
        arg_min(COLUMNS('^(name|mpn|image_url)$'), (status <> 'listed', NOT is_own(site), offer_id)),
        count(DISTINCT site) FILTER (status = 'listed') AS site_count,
        count(DISTINCT shop_of(site)) FILTER (status = 'listed') AS shop_count,
        count(*) FILTER (status = 'listed') AS offer_count,
        max(last_seen) AS last_seen
    FROM offers
    GROUP BY product_id
),

branded AS (
    SELECT product_id, arg_min(brand, (NOT own, NOT named, NOT chosen, NOT borne_out, -sites, oldest)) AS brand
    FROM (
        SELECT
            product_id, b.brand, bool_or(is_own(site) AND status = 'listed') AS own, bool_or(is_named) AS named, bool_or(is_chosen) AS chosen,
            bool_or(is_borne_out) AS borne_out, count(DISTINCT site) AS sites,
            min((status <> 'listed', offer_id)) AS oldest
        FROM offers
        JOIN offer_brands b USING (offer_id)
        GROUP BY product_id, b.brand
    )
    GROUP BY product_id
),

coded AS (
    SELECT product_id, arg_min(b.gtin, (status <> 'listed', offer_id)) AS gtin
    FROM offers
    JOIN offer_barcodes b USING (offer_id)
    GROUP BY product_id
),

compared AS (
    SELECT
        product_id,
        min(currency) AS currency,
        min(tax_included) AS tax_included,
        min(price) FILTER (counts AND NOT wholesale) AS best_price,
        arg_min(offer_id, (price, offer_id)) FILTER (counts AND NOT wholesale) AS best_offer_id,
        min(price) FILTER (counts AND wholesale) AS wholesale_price,
        arg_min(offer_id, (price, offer_id)) FILTER (counts AND wholesale) AS wholesale_offer_id
    FROM work.comparable_offers
    GROUP BY product_id
)

SELECT
    d.product_id, d.name, branded.brand, coded.gtin, d.mpn, d.image_url, d.site_count, d.offer_count,
    c.best_price, c.currency, c.tax_included, best.site AS best_site, best.url AS best_url,
    c.best_offer_id, d.last_seen, k.category,
    as_money(best.unit_price::DOUBLE * c.best_price / best.price) AS unit_price,
    best.price_unit, c.wholesale_price, bulk.min_order AS wholesale_min_order, c.wholesale_offer_id,
    if(
        best.currency = c.currency, best.shipping_cost,
        TRY_CAST(round(best.shipping_cost::DOUBLE * c.best_price / best.price, 2) AS DECIMAL(18, 4))
    ) AS best_shipping,
    best.availability AS best_availability,
    d.shop_count
FROM described d
LEFT JOIN branded USING (product_id)
LEFT JOIN coded USING (product_id)
LEFT JOIN compared c USING (product_id)
LEFT JOIN product_categories k USING (product_id)
LEFT JOIN offers best ON best.offer_id = c.best_offer_id
LEFT JOIN offers bulk ON bulk.offer_id = c.wholesale_offer_id
ORDER BY d.product_id;

COMMENT ON TABLE products IS 'One row per real-world product.';
COMMENT ON COLUMN products.product_id IS 'The product''s permanent id. id_aliases resolves a merged one.';
COMMENT ON COLUMN products.name IS 'The title that own_site gives it, or else that of its oldest listed offer.';
COMMENT ON COLUMN products.brand IS 'The brand, in one spelling for all products, with own_site''s first. A placeholder or a distributor is left out.';
COMMENT ON COLUMN products.gtin IS 'The barcode, as a GTIN-14. An in-store code, a placeholder or one that a shop gives to several items is left out.';
COMMENT ON COLUMN products.mpn IS 'The maker''s model or part number.';
COMMENT ON COLUMN products.image_url IS 'The URL of one shop''s image.';
COMMENT ON COLUMN products.site_count IS 'How many sites list it. Each of a shop''s stores is one.';
COMMENT ON COLUMN products.offer_count IS 'How many of its offers are listed.';
COMMENT ON COLUMN products.best_price IS 'The lowest price among fresh, unflagged offers not known to be sold out, used, refurbished or wholesale, or else NULL. It is before shipping, and may be a pre-order''s.';
COMMENT ON COLUMN products.currency IS 'The base currency or, if none of its offers can be converted, the one that most of its shops use.';
COMMENT ON COLUMN products.tax_included IS 'Whether best_price includes tax, or NULL if not stated. Offers on the other basis are not compared.';
COMMENT ON COLUMN products.best_site IS 'The site with the best price.';
COMMENT ON COLUMN products.best_url IS 'Where the best price is offered.';
COMMENT ON COLUMN products.best_offer_id IS 'The offer with the best price.';
COMMENT ON COLUMN products.last_seen IS 'When any of its offers was last seen, UTC.';
COMMENT ON COLUMN products.category IS 'The category that own_site or else most of its shops give, once their names for it are unified.';
COMMENT ON COLUMN products.unit_price IS 'The best price of one price_unit.';
COMMENT ON COLUMN products.price_unit IS 'The unit of unit_price, as in offers.';
COMMENT ON COLUMN products.wholesale_price IS 'Like best_price, among offers with a minimum order above 1.';
COMMENT ON COLUMN products.wholesale_min_order IS 'The minimum order at wholesale_price.';
COMMENT ON COLUMN products.wholesale_offer_id IS 'The offer with wholesale_price.';
COMMENT ON COLUMN products.best_shipping IS 'What shipping adds to best_price, in currency, where 0 is free and NULL is unknown.';
COMMENT ON COLUMN products.best_availability IS 'Whether the offer with the best price is in_stock or a preorder, or NULL if the shop does not say.';
COMMENT ON COLUMN products.shop_count IS 'How many shops list it. A shop''s stores count once.';
