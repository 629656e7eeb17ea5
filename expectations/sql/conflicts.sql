-- Imported rows that give one offer several prices at one time. Nothing says which is right.
CREATE TABLE conflicts AS
SELECT
    "row",
    count(DISTINCT (price, currency)) OVER (
        PARTITION BY observed_at, item_id, sku, url, lower(name), gtin, mpn,
            qualifiers(variant, seller, condition)
    ) AS prices
FROM raw
WHERE $imported AND price > 0 AND fault IS NULL
QUALIFY prices > 1
