-- Imported rows that give one offer several prices at one time. Nothing says which is right.
CREATE TABLE conflicts AS
WITH priced AS NOT MATERIALIZED (
    SELECT
        "row", price, currency, observed_at, item_id, sku, url, name, gtin, mpn, variant, seller, condition,
        hash(observed_at, sku, url, lower(name), label_key(variant), label_key(seller)) AS item
    FROM raw
    WHERE $imported AND price > 0 AND fault IS NULL
),

-- Few rows share even this much with another, and only those are sorted.
contested AS (
    SELECT item FROM priced GROUP BY item HAVING count(*) > 1
)

SELECT
    "row",
    count(DISTINCT (price, currency)) OVER (
        PARTITION BY observed_at, item_id, sku, url, lower(name), gtin, mpn,
            qualifiers(variant, seller, condition)
    ) AS prices
FROM priced
SEMI JOIN contested USING (item)
QUALIFY prices > 1
