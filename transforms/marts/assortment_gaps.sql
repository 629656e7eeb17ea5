-- depends_on: sql/own/items
CREATE TABLE assortment_gaps AS
WITH own AS (
    SELECT product_id, min(sku) AS own_sku, bool_or(is_on_sale(availability, unlinked)) AS on_sale
    FROM work.own_items
    WHERE is_new(condition)
    GROUP BY product_id
),

own_range AS (SELECT DISTINCT brand, category FROM products SEMI JOIN work.own_items USING (product_id)),

sold AS (
    SELECT
        product_id,
        count(DISTINCT shop_of(site)) AS rival_count,
        array_to_string(list_sort(list(DISTINCT site)), ', ') AS rivals,
        min(first_seen) AS first_seen
    FROM offers
    ANTI JOIN (FROM own WHERE on_sale) USING (product_id)
    WHERE is_rival(site) AND EXISTS (FROM work.own_items)
        AND fresh AND is_buyable(availability, unlinked, condition) AND NOT is_wholesale(min_order)
    GROUP BY product_id
)

SELECT
    product_id, name, brand, category, gtin,
    if(own.product_id IS NULL, 'not listed', 'sold out') AS gap,
    own_sku, rival_count, rivals, best_price, currency, best_site, best_url, first_seen,
    coalesce(brand IN (SELECT brand FROM own_range), false) AS carries_brand,
    coalesce(category IN (SELECT category FROM own_range), false) AS carries_category
FROM sold
JOIN products USING (product_id)
LEFT JOIN own USING (product_id)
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
