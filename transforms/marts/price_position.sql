-- scope: product
-- depends_on: sql/own/rival_offers, sql/own/week_ago
CREATE TABLE price_position AS
WITH market AS (
    SELECT
        own_offer_id AS offer_id,
        count(*) AS rival_count,
        count(*) FILTER (r.shipping IS NULL) AS shipping_unknown,
        count(*) FILTER (r.landed_price < own.landed_price) AS cheaper,
        min(r.landed_price) AS min_price,
        median(r.landed_price) AS median_price,
        max(r.landed_price) AS max_price,
        arg_min(r.offer_id, (r.landed_price, r.offer_id)) AS cheapest_offer_id,
        min(match_probability) AS weakest_match
    FROM rival_quotes r
    JOIN work.own_items own ON own.offer_id = own_offer_id
    GROUP BY own_offer_id
),

past AS (
    SELECT
        own_offer_id AS offer_id,
        min(own_price) AS own_price,
        median(p.landed_price) AS median_price,
        count(*) AS rivals,
        count(r.offer_id) AS stayed,
        median(p.landed_price) FILTER (r.offer_id IS NOT NULL) AS stayed_then,
        median(r.landed_price) AS stayed_now
    FROM past_quotes p
    LEFT JOIN rival_quotes r USING (own_offer_id, shop)
    GROUP BY own_offer_id
),

items AS (SELECT *, if(reason IS NULL, landed_price, NULL)::DOUBLE AS compared FROM work.own_items)

SELECT
    i.sku, i.name, i.variant, i.brand, i.category, i.price, i.currency, i.shipping, i.landed_price,
    i.availability, cost,
    round(1 - cost * tax_factor / i.price, 6) AS margin,
    "map", units_sold,
    coalesce(rival_count, 0) AS rival_count,
    min_price, m.median_price, max_price,
    r.site AS cheapest_site,
    r.url AS cheapest_url,
    r.price AS cheapest_item_price,
    r.shipping AS cheapest_shipping,
    if(compared IS NULL, NULL, 1 + cheaper) AS rank,
    round(100 * compared / m.median_price, 2) AS market_index,
    round(100 * p.own_price::DOUBLE / p.median_price, 2) AS market_index_week_ago,
    round(100 * (compared / stayed_now - p.own_price::DOUBLE / stayed_then), 2) AS index_change,
    coalesce(rival_count, 0) - stayed AS rivals_gained,
    rivals - stayed AS rivals_lost,
    coalesce(shipping_unknown, 0) AS shipping_unknown,
    weakest_match, i.reason, i.offer_id, product_id, cheapest_offer_id
FROM items i
LEFT JOIN market m USING (offer_id)
LEFT JOIN past p USING (offer_id)
LEFT JOIN rival_quotes r ON r.own_offer_id = i.offer_id AND r.offer_id = cheapest_offer_id
ORDER BY i.sku, i.offer_id;

COMMENT ON TABLE price_position IS 'One row per listed SKU of own_site, matched or not. Each rival counts with its cheapest offer that can be bought now, by landed price, in your currency and on your tax basis.';
COMMENT ON COLUMN price_position.sku IS 'Your SKU.';
COMMENT ON COLUMN price_position.name IS 'Your title.';
COMMENT ON COLUMN price_position.variant IS 'Your variant, such as a size.';
COMMENT ON COLUMN price_position.brand IS 'Your brand for it, or else the product''s.';
COMMENT ON COLUMN price_position.category IS 'Your category for it, or else the product''s.';
COMMENT ON COLUMN price_position.price IS 'Your price for the item, without shipping.';
COMMENT ON COLUMN price_position.currency IS 'Your currency, which every amount is in.';
COMMENT ON COLUMN price_position.shipping IS 'Your shipping, or NULL if it is unknown.';
COMMENT ON COLUMN price_position.landed_price IS 'Your price, plus your shipping if that is known.';
COMMENT ON COLUMN price_position.availability IS 'Your stock state, as in offers.';
COMMENT ON COLUMN price_position.cost IS 'What the item costs you, before tax. Private.';
COMMENT ON COLUMN price_position.margin IS 'The share of your price before tax that is left after cost, where 0.1 is 10%. A rule''s min_margin is a share of the cost instead. It is NULL if your price includes or may include tax at an unknown rate. Private.';
COMMENT ON COLUMN price_position."map" IS 'The minimum advertised price.';
COMMENT ON COLUMN price_position.units_sold IS 'How many you have sold, as last imported. Private.';
COMMENT ON COLUMN price_position.rival_count IS 'How many rivals have an offer that counts. A shop''s stores are one rival. comparison_gaps counts the other offers.';
COMMENT ON COLUMN price_position.min_price IS 'The lowest of the rivals'' landed prices. A rival whose shipping is unknown is taken to charge what you do.';
COMMENT ON COLUMN price_position.median_price IS 'The median of the rivals'' landed prices.';
COMMENT ON COLUMN price_position.max_price IS 'The highest of the rivals'' landed prices.';
COMMENT ON COLUMN price_position.cheapest_site IS 'The rival with min_price.';
COMMENT ON COLUMN price_position.cheapest_url IS 'Where min_price is offered.';
COMMENT ON COLUMN price_position.cheapest_item_price IS 'That offer''s price without shipping.';
COMMENT ON COLUMN price_position.cheapest_shipping IS 'That offer''s shipping, or NULL if it is unknown.';
COMMENT ON COLUMN price_position.rank IS 'Your place by landed price, where 1 is the cheapest or level with it. It is NULL without a rival.';
COMMENT ON COLUMN price_position.market_index IS 'Your landed price against median_price, where 100 is level and 110 is 10% dearer.';
COMMENT ON COLUMN price_position.market_index_week_ago IS 'The index at the end of the UTC day a week ago, against the rivals that counted then, with today''s shipping. It is NULL if your price of that day is unknown.';
COMMENT ON COLUMN price_position.index_change IS 'By how many points the index has moved in that week, against only the rivals that counted both then and now.';
COMMENT ON COLUMN price_position.rivals_gained IS 'How many rivals count now and did not a week ago, or NULL if that day has no index.';
COMMENT ON COLUMN price_position.rivals_lost IS 'How many rivals counted a week ago and do not now, or NULL if that day has no index.';
COMMENT ON COLUMN price_position.shipping_unknown IS 'For how many of the rivals the shipping is unknown.';
COMMENT ON COLUMN price_position.weakest_match IS 'The lowest match probability among the offers that count.';
COMMENT ON COLUMN price_position.reason IS 'Why your own price has no rank or index: it is no price, stale or flagged. Otherwise it is NULL.';
COMMENT ON COLUMN price_position.offer_id IS 'Your offer.';
COMMENT ON COLUMN price_position.product_id IS 'The product.';
COMMENT ON COLUMN price_position.cheapest_offer_id IS 'The offer with min_price.';
