-- scope: product
-- layout: append

-- A product's prices are compared in one currency and on one tax basis. The currency is the base one,
-- unless no offer that counts can be had in it. A site that states no tax basis fits either.
CREATE TABLE work.comparable_offers AS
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
        fresh AND is_buyable(availability, unlinked, condition) AND flag IS NULL AS counts
    FROM offers
    JOIN quotes q USING (offer_id)
    JOIN (VALUES (true), (false)) AS bases (basis) ON coalesce(tax_included, basis) = basis
),

by_site AS (
    SELECT
        product_id, currency, basis, bool_or(counts AND NOT wholesale) AS retails, bool_or(counts) AS sells,
        min(offer_id) AS oldest
    FROM candidates
    GROUP BY product_id, currency, basis, site
),

choices AS (
    SELECT
        product_id, currency, basis,
        currency = getvariable('base_currency') AS in_base,
        count(*) FILTER (retails) AS retailers,
        count(*) FILTER (sells) AS sellers,
        count(*) AS sites
    FROM by_site
    GROUP BY product_id, currency, basis
    QUALIFY row_number() OVER (
        PARTITION BY product_id
        ORDER BY
            retailers > 0 DESC, sellers > 0 DESC, in_base DESC, retailers DESC, sellers DESC,
            sites DESC, min(oldest), basis DESC
    ) = 1
)

SELECT candidates.* FROM candidates JOIN choices USING (product_id, currency, basis)
ORDER BY product_id, offer_id;
