-- A product's prices are compared in one currency and on one tax basis. The currency is the base one,
-- unless no offer that counts can be had in it. A site that states no tax basis fits either.
CREATE TEMP TABLE comparable_offers AS
WITH quotes AS (
    SELECT offer_id, currency, price FROM offers WHERE currency IS NOT NULL
    UNION ALL
    SELECT offer_id, base_currency, base_price
    FROM offers
    WHERE currency <> base_currency AND base_price IS NOT NULL
),

candidates AS (
    SELECT
        offer_id, product_id, site, q.currency, q.price, basis, tax_included,
        is_wholesale(min_order) AS wholesale,
        fresh AND is_buyable(availability, condition) AND flag IS NULL AS counts
    FROM offers
    JOIN quotes q USING (offer_id)
    JOIN (VALUES (true), (false)) AS bases (basis) ON coalesce(tax_included, basis) = basis
),

support AS (
    SELECT
        product_id, currency, basis,
        currency = getvariable('base_currency') AS in_base,
        count(DISTINCT site) FILTER (counts AND NOT wholesale) AS retailers,
        count(DISTINCT site) FILTER (counts) AS sellers,
        count(DISTINCT site) AS sites,
        min(offer_id) AS oldest
    FROM candidates
    GROUP BY product_id, currency, basis
),

choices AS (
    FROM support
    QUALIFY row_number() OVER (
        PARTITION BY product_id
        ORDER BY
            retailers > 0 DESC, sellers > 0 DESC, in_base DESC, retailers DESC, sellers DESC,
            sites DESC, oldest, basis DESC
    ) = 1
)

SELECT candidates.* FROM candidates JOIN choices USING (product_id, currency, basis);

CREATE TABLE products AS
WITH described AS (
    SELECT
        product_id,
        -- The oldest listed offer names the product, so the name does not move with the prices.
        arg_min(COLUMNS('^(name|brand|gtin|mpn|image_url)$'), (status <> 'listed', offer_id)),
        count(DISTINCT site) FILTER (status = 'listed') AS site_count,
        count(*) FILTER (status = 'listed') AS offer_count,
        max(last_seen) AS last_seen
    FROM offers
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
    FROM comparable_offers
    GROUP BY product_id
)

SELECT
    d.product_id, d.name, d.brand, d.gtin, d.mpn, d.image_url, d.site_count, d.offer_count,
    c.best_price, c.currency, c.tax_included, best.site AS best_site, best.url AS best_url,
    c.best_offer_id, d.last_seen, k.category,
    as_money(best.unit_price::DOUBLE * c.best_price / best.price) AS unit_price,
    best.price_unit, c.wholesale_price, bulk.min_order AS wholesale_min_order, c.wholesale_offer_id
FROM described d
LEFT JOIN compared c USING (product_id)
LEFT JOIN product_categories k USING (product_id)
LEFT JOIN offers best ON best.offer_id = c.best_offer_id
LEFT JOIN offers bulk ON bulk.offer_id = c.wholesale_offer_id
ORDER BY d.product_id;

COMMENT ON TABLE products IS 'One row per real-world product.';
COMMENT ON COLUMN products.product_id IS 'Lasting id of the product. id_aliases resolves one that was merged away.';
COMMENT ON COLUMN products.name IS 'The title of its oldest listed offer.';
COMMENT ON COLUMN products.brand IS 'The brand, from the oldest listed offer that has one.';
COMMENT ON COLUMN products.gtin IS 'Barcode as GTIN-14.';
COMMENT ON COLUMN products.mpn IS 'The maker''s model or part number.';
COMMENT ON COLUMN products.image_url IS 'Address of an image at one of the shops.';
COMMENT ON COLUMN products.site_count IS 'How many sites list it.';
COMMENT ON COLUMN products.offer_count IS 'How many of its offers are listed.';
COMMENT ON COLUMN products.best_price IS 'Lowest price among fresh, unflagged offers not known to be sold out, used, refurbished or wholesale. NULL if there is none.';
COMMENT ON COLUMN products.currency IS 'ISO 4217 code of its prices: the base currency or, where none of its offers can be converted, the one that most of its shops use.';
COMMENT ON COLUMN products.tax_included IS 'The tax basis of best_price. Offers on the other basis are not compared. NULL: not stated.';
COMMENT ON COLUMN products.best_site IS 'The site with the best price.';
COMMENT ON COLUMN products.best_url IS 'Where the best price is offered.';
COMMENT ON COLUMN products.best_offer_id IS 'The offer with the best price.';
COMMENT ON COLUMN products.last_seen IS 'Latest observation of any of its offers, UTC.';
COMMENT ON COLUMN products.category IS 'One category across shops: the one that most of its shops give, once their names are brought together.';
COMMENT ON COLUMN products.unit_price IS 'best_price for one price_unit.';
COMMENT ON COLUMN products.price_unit IS 'The unit of unit_price, as in offers.';
COMMENT ON COLUMN products.wholesale_price IS 'Lowest price among the offers that would count for best_price, but have a minimum order above 1.';
COMMENT ON COLUMN products.wholesale_min_order IS 'The minimum order at wholesale_price.';
COMMENT ON COLUMN products.wholesale_offer_id IS 'The offer with wholesale_price.';
