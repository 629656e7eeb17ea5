-- scope: product
-- layout: append
-- depends_on: sql/own/items

-- One row per product that a rival sells, and the own site does not.
CREATE TABLE work.gaps AS
WITH own AS (
    SELECT product_id, min(sku) AS own_sku, bool_or(is_on_sale(availability, unlinked)) AS on_sale
    FROM work.own_items
    WHERE is_new(condition)
    GROUP BY product_id
),

sold AS (
    SELECT
        product_id,
        count(DISTINCT shop_of(site)) AS rival_count,
        array_to_string(list_sort(list(DISTINCT site)), ', ') AS rivals,
        min(first_seen) AS first_seen
    FROM offers
    ANTI JOIN (FROM own WHERE on_sale) USING (product_id)
    WHERE is_rival(site) AND fresh AND is_buyable(availability, unlinked, condition) AND NOT is_wholesale(min_order)
    GROUP BY product_id
)

SELECT sold.*, if(own.product_id IS NULL, 'not listed', 'sold out') AS gap, own_sku
FROM sold
LEFT JOIN own USING (product_id)
ORDER BY product_id;
