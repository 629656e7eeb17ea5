-- depends_on: sql/prices/comparable_offers, sql/review/weights

CREATE TEMP TABLE accepted_links AS FROM weighed_links WHERE accepted;

-- The offer from which a product's links are followed: the one with the own site's price, or else
-- the best linked.
CREATE TEMP TABLE anchors AS
WITH linked AS (
    SELECT offer_id, sum(exact(probability)) AS support, max(probability) AS probability
    FROM (SELECT unnest([offer_id, other_id]) AS offer_id, probability FROM accepted_links)
    GROUP BY offer_id
),

own_prices AS (
    SELECT offer_id, price FROM work.comparable_offers
    WHERE site = getvariable('own_site') AND counts AND NOT wholesale
)

SELECT offer_id, probability
FROM linked
JOIN offers USING (offer_id)
LEFT JOIN own_prices own USING (offer_id)
QUALIFY row_number() OVER (
    PARTITION BY product_id
    ORDER BY site IS DISTINCT FROM getvariable('own_site'), own.price, if(own.price IS NULL, -support, 0), offer_id
) = 1;
