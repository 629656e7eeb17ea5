-- scope: product
-- layout: append
-- depends_on: sql/prices/flags, sql/prices/named_packs

-- An offer's own charge, or else its site's rule. It is stored, as work.landed is.
CREATE MACRO work.shipping(price, stated, flat, free_over) AS
    coalesce(stated, CASE WHEN price >= free_over THEN 0 ELSE flat END);

CREATE TABLE offers AS
WITH units (spellings, per, size) AS (
    VALUES
    (['kg', 'kgm', 'kilo', 'kilogram'], 'kg', 1), (['g', 'gr', 'grm', 'gram'], 'kg', 0.001),
    (['mg'], 'kg', 0.000001), (['lb', 'pound'], 'kg', 0.45359237), (['oz', 'ounce'], 'kg', 0.028349523),
    (['l', 'ltr', 'litre', 'liter'], 'l', 1), (['cl'], 'l', 0.01), (['ml', 'mlt'], 'l', 0.001),
    (['gal', 'gallon'], 'l', 3.785411784), (['qt', 'quart'], 'l', 0.946352946),
    (['fl oz', 'floz'], 'l', 0.02957353), (['m', 'metre', 'meter'], 'm', 1), (['cm'], 'm', 0.01),
    (['item', 'piece', 'pc', 'ct', 'count', 'each', 'ea', 'unit'], 'piece', 1)
),

stated_packs AS (
    SELECT offer_id, quantity, lower(unit) AS unit FROM offer_states WHERE quantity > 0 AND unit IS NOT NULL
    UNION ALL
    SELECT offer_id, quantity, unit FROM work.named_packs WHERE quantity > 0
),

packs AS (
    SELECT offer_id, quantity::DOUBLE * coalesce(size, 1) AS amount, coalesce(per, unit) AS per
    FROM stated_packs
    LEFT JOIN (SELECT unnest(spellings) AS spelling, per, size FROM units)
        ON spelling = regexp_replace(unit, 's?\.?$', '')
)

SELECT
    o.offer_id, product_id, site, name, url, sku, price, price_max, list_price, o.currency,
    availability, condition, gtin, mpn, brand, category, description, variant, seller, shipping,
    min_order, quantity, unit, image_url, rating, tax_included, status,
    status = 'listed' AND price IS NOT NULL AND is_current(site, price_seen) AS fresh,
    first_seen, last_seen, price_seen, batch_id,
    if(o.currency = getvariable('base_currency'), price, as_money(price * rate)) AS base_price,
    getvariable('base_currency')::VARCHAR AS base_currency,
    as_money(price / amount) AS unit_price,
    per AS price_unit,
    if(price IS NULL, NULL, flag) AS flag,
    conditional_price, price_condition, confidence,
    if(availability IS NULL, NULL, stock_seen) AS stock_seen,
    unlinked,
    work.shipping(price::DOUBLE * coalesce(min_order, 1), shipping, flat, free_over) AS shipping_cost
FROM offer_states o
JOIN offer_products USING (offer_id)
JOIN tax_bases USING (site)
LEFT JOIN shipping_rules USING (site, currency)
LEFT JOIN packs USING (offer_id)
LEFT JOIN (SELECT offer_id, flag FROM flagged_periods WHERE replaced = 'infinity') USING (offer_id)
LEFT JOIN day_rates r ON r.currency = o.currency AND r.day = price_seen::DATE
ORDER BY product_id, o.offer_id;

COMMENT ON TABLE offers IS 'One row per offer, in its latest state. An offer is a site, an item, and its variant, seller and condition.';
COMMENT ON COLUMN offers.offer_id IS 'The offer''s permanent id. id_aliases resolves a merged one.';
COMMENT ON COLUMN offers.product_id IS 'The product that this offer sells.';
COMMENT ON COLUMN offers.site IS 'The shop, as its site file or import names it.';
COMMENT ON COLUMN offers.name IS 'The title, as the shop writes it.';
COMMENT ON COLUMN offers.url IS 'The normalised or canonical URL of the offer''s page.';
COMMENT ON COLUMN offers.sku IS 'The shop''s own code for the item, or a marketplace''s item id.';
COMMENT ON COLUMN offers.price IS 'What a buyer pays, or the low end of a range. A missing price is NULL, never 0.';
COMMENT ON COLUMN offers.price_max IS 'The high end, where the price is a range.';
COMMENT ON COLUMN offers.list_price IS 'The former or recommended price that the shop shows beside its own.';
COMMENT ON COLUMN offers.currency IS 'The currency of price, price_max, list_price, conditional_price, shipping and shipping_cost.';
COMMENT ON COLUMN offers.availability IS 'It is in_stock, out_of_stock or preorder, or NULL if the shop does not say.';
COMMENT ON COLUMN offers.condition IS 'It is new, used or refurbished, or NULL if the shop does not say.';
COMMENT ON COLUMN offers.gtin IS 'The barcode, as a valid GTIN-14.';
COMMENT ON COLUMN offers.mpn IS 'The maker''s model or part number.';
COMMENT ON COLUMN offers.brand IS 'The brand, as the shop writes it.';
COMMENT ON COLUMN offers.category IS 'The category, as the shop writes it.';
COMMENT ON COLUMN offers.description IS 'The shop''s description, as plain text.';
COMMENT ON COLUMN offers.variant IS 'Which size, colour or other option of the item this is.';
COMMENT ON COLUMN offers.seller IS 'Who sells it, where the site is a marketplace.';
COMMENT ON COLUMN offers.shipping IS 'The shipping cost, where 0 is free and NULL is unknown.';
COMMENT ON COLUMN offers.min_order IS 'The fewest units that can be ordered.';
COMMENT ON COLUMN offers.quantity IS 'How much the pack holds, in unit.';
COMMENT ON COLUMN offers.unit IS 'The unit of quantity.';
COMMENT ON COLUMN offers.image_url IS 'The main image''s URL.';
COMMENT ON COLUMN offers.rating IS 'The customers'' rating that the shop shows.';
COMMENT ON COLUMN offers.tax_included IS 'Whether prices include tax, or NULL if the site file does not say.';
COMMENT ON COLUMN offers.status IS 'It is listed, or delisted once its page is gone or is read without it, or a complete crawl lacks it.';
COMMENT ON COLUMN offers.fresh IS 'Whether it is listed and its price was seen within carry_days of the build, or was imported for own_site. No offer of a crawled site that has lost its site file is fresh.';
COMMENT ON COLUMN offers.first_seen IS 'Its first observation, UTC.';
COMMENT ON COLUMN offers.last_seen IS 'Its latest observation, UTC.';
COMMENT ON COLUMN offers.price_seen IS 'When the price was last read, UTC.';
COMMENT ON COLUMN offers.batch_id IS 'The batch of the latest observation.';
COMMENT ON COLUMN offers.base_price IS 'The price in the base currency on the day of price_seen, or NULL if that day has no rate.';
COMMENT ON COLUMN offers.base_currency IS 'The base_currency setting, or else the currency of most offers.';
COMMENT ON COLUMN offers.unit_price IS 'The price of one price_unit, in currency. It comes from quantity and unit, or else the pack size in the variant or name.';
COMMENT ON COLUMN offers.price_unit IS 'It is kg, l, m or piece, or else the shop''s own unit.';
COMMENT ON COLUMN offers.flag IS 'It is outlier, excluded (by a user) or NULL. Best prices, trends, deals and indices ignore a flagged price.';
COMMENT ON COLUMN offers.conditional_price IS 'A price that not everyone pays for one item. No other table counts it.';
COMMENT ON COLUMN offers.price_condition IS 'Who pays conditional_price: it is app, subscription, member, coupon, quantity or bid.';
COMMENT ON COLUMN offers.confidence IS 'From 0 to 1, how likely the price was read right. It is NULL where nothing estimated that, as for an import.';
COMMENT ON COLUMN offers.stock_seen IS 'When availability was last read, UTC. It can be older than price_seen, as many cards show no stock.';
COMMENT ON COLUMN offers.unlinked IS 'Whether only counting through numbered URLs has found it. Best prices, trends, deals and alerts then count it only while it is in stock.';
COMMENT ON COLUMN offers.shipping_cost IS 'What its smallest order costs to ship: shipping or, without that, the site file''s rule. It is NULL if neither says.';
