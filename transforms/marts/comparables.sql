CREATE TABLE comparables AS
WITH linked AS (
    FROM matches WHERE decision = 'comparable'
),

-- The named shop's own price comes first, as an own brand is compared with a rival's.
sides AS (
    SELECT named.offer_id AS named_id, o.*, coalesce(c.counts AND NOT c.wholesale, false) AS counts
    FROM offers named
    JOIN offers o USING (product_id)
    LEFT JOIN work.comparable_offers c ON c.offer_id = o.offer_id
    WHERE named.offer_id IN (SELECT unnest([offer_id, other_offer_id]) FROM linked)
    QUALIFY row_number() OVER (
        PARTITION BY named.offer_id
        ORDER BY
            coalesce(c.counts AND NOT c.wholesale, false) DESC, o.site <> named.site, c.price,
            o.offer_id <> named.offer_id, o.offer_id
    ) = 1
),

pairs AS (
    SELECT
        if(other_site = getvariable('own_site'), [other_offer_id, offer_id], [offer_id, other_offer_id]) AS named
    FROM linked
    QUALIFY row_number() OVER (
        PARTITION BY list_sort([product_id, other_product_id])
        ORDER BY coalesce(getvariable('own_site') IN (site, other_site), false) DESC, offer_id, other_offer_id
    ) = 1
),

compared AS (
    SELECT
        a, b,
        CASE
            WHEN NOT a.counts THEN a.site || ' has no price that counts'
            WHEN NOT b.counts THEN b.site || ' has no price that counts'
            WHEN a.unit_price IS NULL THEN a.site || ' gives no pack size'
            WHEN b.unit_price IS NULL THEN b.site || ' gives no pack size'
            WHEN a.price_unit <> b.price_unit
                THEN format('one is priced per {} and the other per {}', a.price_unit, b.price_unit)
            WHEN a.tax_included <> b.tax_included THEN 'one price includes tax and the other does not'
            WHEN a.currency IS DISTINCT FROM b.currency AND a.base_price + b.base_price IS NULL
                THEN 'an exchange rate is missing'
        END AS reason,
        CASE
            WHEN reason IS NOT NULL THEN NULL
            WHEN a.currency = b.currency THEN [a.unit_price::DOUBLE, b.unit_price::DOUBLE]
            ELSE [a.unit_price::DOUBLE * a.base_price / a.price, b.unit_price::DOUBLE * b.base_price / b.price]
        END AS unit_prices
    FROM pairs
    JOIN sides a ON a.named_id = named[1]
    JOIN sides b ON b.named_id = named[2]
)

SELECT
    a.product_id, b.product_id AS other_product_id,
    as_money(unit_prices[1]) AS unit_price,
    as_money(unit_prices[2]) AS other_unit_price,
    if(reason IS NULL, if(a.currency = b.currency, a.currency, a.base_currency), NULL) AS currency,
    if(reason IS NULL, a.price_unit, NULL) AS price_unit,
    round(unit_prices[1] / unit_prices[2] - 1, 6) AS gap,
    reason,
    a.offer_id, a.site, a.sku, a.name, a.url,
    b.offer_id AS other_offer_id, b.site AS other_site, b.sku AS other_sku, b.name AS other_name,
    b.url AS other_url
FROM compared
ORDER BY 1, 2;

COMMENT ON TABLE comparables IS 'One row per two products that a user has linked as comparable. Each is priced by its cheapest offer at the shop that the user named or, if none counts there, by its best price.';
COMMENT ON COLUMN comparables.product_id IS 'One product: that of own_site, if the user named an offer of it.';
COMMENT ON COLUMN comparables.other_product_id IS 'The other product.';
COMMENT ON COLUMN comparables.unit_price IS 'The price of one price_unit of product_id, in currency.';
COMMENT ON COLUMN comparables.other_unit_price IS 'The price of one price_unit of other_product_id, in currency.';
COMMENT ON COLUMN comparables.currency IS 'The currency of both offers, or else the base currency.';
COMMENT ON COLUMN comparables.price_unit IS 'The unit of both unit prices, as in offers.';
COMMENT ON COLUMN comparables.gap IS 'How far unit_price is above other_unit_price, where 0.1 is 10% dearer.';
COMMENT ON COLUMN comparables.reason IS 'Why they cannot be compared now, or NULL. With a reason, the five columns before it are NULL.';
COMMENT ON COLUMN comparables.offer_id IS 'The offer that prices product_id.';
COMMENT ON COLUMN comparables.site IS 'The shop of offer_id.';
COMMENT ON COLUMN comparables.sku IS 'The SKU of offer_id.';
COMMENT ON COLUMN comparables.name IS 'The title of offer_id.';
COMMENT ON COLUMN comparables.url IS 'The URL of offer_id.';
COMMENT ON COLUMN comparables.other_offer_id IS 'The offer that prices other_product_id.';
COMMENT ON COLUMN comparables.other_site IS 'The shop of other_offer_id.';
COMMENT ON COLUMN comparables.other_sku IS 'The SKU of other_offer_id.';
COMMENT ON COLUMN comparables.other_name IS 'The title of other_offer_id.';
COMMENT ON COLUMN comparables.other_url IS 'The URL of other_offer_id.';
