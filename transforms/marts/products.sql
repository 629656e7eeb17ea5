-- Prices are compared in one currency and on one tax basis: those that most of the product's shops
-- use. A site that states no tax basis fits either.
CREATE TEMP TABLE comparable_offers AS
WITH candidates AS (
    SELECT
        offer_id, product_id, site, currency, basis, tax_included,
        fresh AND is_buyable(availability, condition) AS counts
    FROM offers, (VALUES (true), (false)) AS bases (basis)
    WHERE currency IS NOT NULL AND coalesce(tax_included, basis) = basis
),

bases AS (
    SELECT product_id, currency, basis
    FROM candidates
    GROUP BY product_id, currency, basis
    QUALIFY row_number() OVER (
        PARTITION BY product_id
        ORDER BY
            count(DISTINCT site) FILTER (counts) DESC, count(DISTINCT site) DESC, min(offer_id),
            basis DESC
    ) = 1
)

SELECT candidates.* FROM candidates JOIN bases USING (product_id, currency, basis);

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
        c.product_id,
        min(c.currency) AS currency,
        min(c.tax_included) AS tax_included,
        arg_min(offer_id, (o.price, offer_id)) FILTER (c.counts) AS best_offer_id
    FROM comparable_offers c
    JOIN offers o USING (offer_id)
    GROUP BY c.product_id
)

SELECT
    d.product_id, d.name, d.brand, d.gtin, d.mpn, d.image_url, d.site_count, d.offer_count,
    best.price AS best_price, c.currency, c.tax_included, best.site AS best_site,
    best.url AS best_url, c.best_offer_id, d.last_seen
FROM described d
LEFT JOIN compared c USING (product_id)
LEFT JOIN offers best ON best.offer_id = c.best_offer_id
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
COMMENT ON COLUMN products.best_price IS 'Lowest price among fresh offers not known to be sold out, used or refurbished. NULL if there is none.';
COMMENT ON COLUMN products.currency IS 'The currency that most of its shops use. Offers in another are not compared.';
COMMENT ON COLUMN products.tax_included IS 'The tax basis of best_price. Offers on the other basis are not compared. NULL: not stated.';
COMMENT ON COLUMN products.best_site IS 'The site with the best price.';
COMMENT ON COLUMN products.best_url IS 'Where the best price is offered.';
COMMENT ON COLUMN products.best_offer_id IS 'The offer with the best price.';
COMMENT ON COLUMN products.last_seen IS 'Latest observation of any of its offers, UTC.';
