CREATE TABLE assortment_gaps AS
WITH own_range AS (SELECT DISTINCT brand, category FROM products SEMI JOIN work.own_items USING (product_id))

SELECT
    product_id, name, brand, category, gtin, gap,
    own_sku, rival_count, rivals, best_price, currency, best_site, best_url, first_seen,
    coalesce(brand IN (SELECT brand FROM own_range), false) AS carries_brand,
    coalesce(category IN (SELECT category FROM own_range), false) AS carries_category
FROM work.gaps
JOIN products USING (product_id)
WHERE EXISTS (FROM work.own_items)
ORDER BY rival_count DESC, product_id;

COMMENT ON TABLE assortment_gaps IS 'One row per product that a rival sells new and by the piece now, and own_site does not. It is empty without own_site.';
COMMENT ON COLUMN assortment_gaps.product_id IS 'The product.';
COMMENT ON COLUMN assortment_gaps.name IS 'Its name.';
COMMENT ON COLUMN assortment_gaps.brand IS 'Its brand.';
COMMENT ON COLUMN assortment_gaps.category IS 'Its category.';
COMMENT ON COLUMN assortment_gaps.gtin IS 'Its barcode, as a GTIN-14.';
COMMENT ON COLUMN assortment_gaps.gap IS 'It is sold out if yours is, and not listed if no offer of yours is matched to it.';
COMMENT ON COLUMN assortment_gaps.own_sku IS 'Your sold-out SKU, or the first of several.';
COMMENT ON COLUMN assortment_gaps.rival_count IS 'How many rivals have a fresh offer that is not sold out.';
COMMENT ON COLUMN assortment_gaps.rivals IS 'Their names, with commas between them.';
COMMENT ON COLUMN assortment_gaps.best_price IS 'The lowest price, as in products.';
COMMENT ON COLUMN assortment_gaps.currency IS 'The currency of best_price.';
COMMENT ON COLUMN assortment_gaps.best_site IS 'The shop with that price.';
COMMENT ON COLUMN assortment_gaps.best_url IS 'The URL of its page.';
COMMENT ON COLUMN assortment_gaps.first_seen IS 'When the first of the rivals'' offers was first seen, UTC.';
COMMENT ON COLUMN assortment_gaps.carries_brand IS 'Whether you list any product of this brand.';
COMMENT ON COLUMN assortment_gaps.carries_category IS 'Whether you list any product in this category.';
