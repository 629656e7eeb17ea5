-- depends_on: sql/review/weights

-- One row per question whether two products should be joined.
CREATE TEMP TABLE joins AS
WITH links AS (
    SELECT l.*, a.product_id, b.product_id AS other_product_id
    FROM weighed_links l
    JOIN offer_products a ON a.offer_id = l.offer_id
    JOIN offer_products b ON b.offer_id = l.other_id
    WHERE NOT accepted AND probability < 1
),

kept_apart AS (
    SELECT list_sort([product_id, other_product_id]) AS products
    FROM matches
    WHERE decision IN ('split', 'comparable')
)

FROM links
ANTI JOIN kept_apart ON products = list_sort([product_id, other_product_id])
WHERE product_id <> other_product_id
QUALIFY row_number() OVER (
    PARTITION BY list_sort([product_id, other_product_id]) ORDER BY probability DESC, offer_id, other_id
) = 1;

CREATE TEMP VIEW join_sides AS
SELECT offer_id, other_id, c.*, c.product_id = q.product_id AS side
FROM (SELECT *, unnest([product_id, other_product_id]) AS either FROM joins) q
JOIN counting_prices c ON c.product_id = either;

CREATE TEMP TABLE questions AS
SELECT *, round(if(accepted, 1 - probability, probability), 3) AS error_chance
FROM (
    FROM work.cuts
    UNION ALL BY NAME
    FROM joins LEFT JOIN question_effects('join_sides') USING (offer_id, other_id)
);
