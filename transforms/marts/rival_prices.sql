-- scope: product
-- depends_on: sql/own/rival_offers
CREATE TABLE rival_prices AS
SELECT
    own.product_id, own.name, p.category,
    r.site AS rival,
    own.price AS own_price,
    r.price AS rival_price,
    own.currency,
    round(own.landed_price::DOUBLE / r.landed_price::DOUBLE - 1, 6) AS gap,
    s.rank AS own_rank,
    own_offer_id,
    r.offer_id AS rival_offer_id,
    match_probability, own.sku,
    r.name AS rival_name,
    r.url AS rival_url,
    r.availability AS rival_availability,
    r.last_seen AS rival_seen,
    own.shipping AS own_shipping,
    r.shipping AS rival_shipping,
    own.landed_price AS own_landed_price,
    r.landed_price AS rival_landed_price
FROM work.own_items own
JOIN site_quotes r ON r.own_offer_id = own.offer_id
JOIN price_position s ON s.offer_id = own.offer_id
JOIN products p ON p.product_id = own.product_id
WHERE own.reason IS NULL AND is_on_sale(own.availability, own.unlinked)
ORDER BY own.product_id, rival, own_offer_id;

COMMENT ON TABLE rival_prices IS 'One row per SKU that own_site has on sale and rival''s site that sells it, with that site''s cheapest offer as price_position counts it. It is empty until own_site is set.';
COMMENT ON COLUMN rival_prices.product_id IS 'The product.';
COMMENT ON COLUMN rival_prices.name IS 'Your title.';
COMMENT ON COLUMN rival_prices.category IS 'The product''s category.';
COMMENT ON COLUMN rival_prices.rival IS 'The other site.';
COMMENT ON COLUMN rival_prices.own_price IS 'Your price, without shipping.';
COMMENT ON COLUMN rival_prices.rival_price IS 'The rival''s price on your tax basis, without shipping.';
COMMENT ON COLUMN rival_prices.currency IS 'Your currency, which every amount is in.';
COMMENT ON COLUMN rival_prices.gap IS 'How far own_landed_price is above rival_landed_price, where 0.1 is 10% dearer.';
COMMENT ON COLUMN rival_prices.own_rank IS 'Your place among the shops that sell it by landed price, where 1 is the cheapest.';
COMMENT ON COLUMN rival_prices.own_offer_id IS 'The offer with own_price.';
COMMENT ON COLUMN rival_prices.rival_offer_id IS 'The offer with rival_price.';
COMMENT ON COLUMN rival_prices.match_probability IS 'How likely the two offers are one product: the weakest link of the surest chain between them. A user''s decision gives 1, and so does a shared code unless the prices are far apart.';
COMMENT ON COLUMN rival_prices.sku IS 'Your SKU.';
COMMENT ON COLUMN rival_prices.rival_name IS 'The rival''s title. Read it beside yours to spot a false match.';
COMMENT ON COLUMN rival_prices.rival_url IS 'Where the rival offers it.';
COMMENT ON COLUMN rival_prices.rival_availability IS 'It is in_stock, or NULL if the rival does not say.';
COMMENT ON COLUMN rival_prices.rival_seen IS 'When the rival''s offer was last seen, UTC.';
COMMENT ON COLUMN rival_prices.own_shipping IS 'Your shipping, or NULL if it is unknown.';
COMMENT ON COLUMN rival_prices.rival_shipping IS 'The rival''s shipping, or NULL if it is unknown.';
COMMENT ON COLUMN rival_prices.own_landed_price IS 'Your price, plus your shipping if that is known.';
COMMENT ON COLUMN rival_prices.rival_landed_price IS 'The rival''s price plus its shipping or, if that is unknown, yours.';
