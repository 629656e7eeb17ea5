-- One row per set of attributes: its item, and its qualifiers (variant, seller, condition).
CREATE TABLE items AS
WITH stated AS (
    SELECT
        a.* EXCLUDE (canonical_url)
            REPLACE (coalesce(c.seller, a.seller) AS seller, coalesce(c.condition, a.condition) AS condition),
        item_key(item_id, sku, page, name) AS stated_item
    FROM attributes_with_pages a
    LEFT JOIN corrections c USING (attributes_id)
),

-- A file without these columns means the item's only variant, seller or condition, if it has one.
sole_qualifiers AS (
    SELECT site, stated_item, sole(variant) AS variant, sole(seller) AS seller, sole(condition) AS condition
    FROM stated
    SEMI JOIN (FROM stated WHERE variant IS NULL OR seller IS NULL OR condition IS NULL) USING (site, stated_item)
    GROUP BY site, stated_item
),

qualified AS (
    SELECT
        s.* EXCLUDE (variant, seller, condition),
        key_of(
            label_key(coalesce(s.variant, q.variant)),
            label_key(coalesce(s.seller, q.seller)),
            condition_key(coalesce(s.condition, q.condition))
        ) AS qualifiers
    FROM stated s
    LEFT JOIN sole_qualifiers q USING (site, stated_item)
    WHERE stated_item IS NOT NULL
),

-- A reading that lacks the platform's id, or the SKU too, borrows it where only one is possible.
id_of_sku AS (
    SELECT site, sku, qualifiers, sole(item_id) AS item_id
    FROM qualified
    WHERE item_id IS NOT NULL
    GROUP BY site, sku, qualifiers
),

-- Once a page's real SKU is taught, the code that was taken for it is the item's id.
former_skus AS (
    SELECT DISTINCT site, page_url, item_id AS sku, item_id FROM qualified WHERE item_id <> sku
),

identified AS (
    SELECT s.*, item_key(coalesce(s.item_id, i.item_id, f.item_id), s.sku, NULL, NULL) AS item
    FROM qualified s
    LEFT JOIN id_of_sku i USING (site, sku, qualifiers)
    LEFT JOIN former_skus f USING (site, page_url, sku)
),

item_at_url AS (
    SELECT site, page_url, qualifiers, sole(item) AS item
    FROM identified
    SEMI JOIN (FROM identified WHERE item IS NULL) USING (site, page_url)
    WHERE kind <> 'card'
    GROUP BY site, page_url, qualifiers
)

SELECT s.* REPLACE (coalesce(s.item, a.item, s.stated_item) AS item)
FROM identified s
LEFT JOIN item_at_url a USING (site, page_url, qualifiers);
