-- scope: product
-- layout: append
-- depends_on: sql/own/rival_offers, sql/prices/category_key

-- One row per own item that a rule fits, with the terms of the first that does.
CREATE TABLE work.ruled_items AS
WITH items AS MATERIALIZED (
    SELECT i.offer_id, i.sku, i.brand, i.category
    FROM work.own_items i
    WHERE EXISTS (FROM pricing_rules)
),

-- A brand goes by its own spelling, and by the one that the warehouse gives it.
brand_keys AS MATERIALIZED (
    SELECT DISTINCT value, unnest([code_of(value), code_of(b.brand)]) AS key
    FROM (SELECT brand AS value FROM items UNION SELECT value FROM rule_conditions WHERE field = 'brand')
    LEFT JOIN brand_spellings b ON b.spelling = code_of(value)
),

-- A category is also in each one above it, whether that is named by its path or alone.
category_keys AS (
    SELECT DISTINCT category, category_key(unnest([steps[n], array_to_string(steps[:n], ' ')])) AS key
    FROM (SELECT category, category_steps(category) AS steps FROM (SELECT DISTINCT category FROM items)),
        unnest(generate_series(1, len(steps))) AS numbers (n)
),

renamed_keys AS (
    SELECT category, category_key(ours) AS key FROM category_keys JOIN category_renames ON category_key(theirs) = key
),

facts AS (
    SELECT offer_id, 'sku' AS field, sku AS key FROM items
    UNION ALL
    SELECT offer_id, 'brand', key FROM items JOIN brand_keys ON value = brand
    UNION ALL
    SELECT offer_id, 'category', key FROM items JOIN (FROM category_keys UNION FROM renamed_keys) USING (category)
),

conditions AS (
    SELECT place, field, value AS key FROM rule_conditions WHERE field = 'sku'
    UNION
    SELECT place, field, key FROM rule_conditions JOIN brand_keys USING (value) WHERE field = 'brand'
    UNION
    SELECT place, field, nullif(category_key(value), '') FROM rule_conditions WHERE field = 'category'
),

fits AS (
    SELECT offer_id, place
    FROM facts
    JOIN conditions USING (field, key)
    JOIN pricing_rules USING (place)
    GROUP BY offer_id, place, fields
    HAVING count(DISTINCT field) = fields
    UNION ALL
    SELECT offer_id, (SELECT min(place) FROM pricing_rules WHERE fields = 0) FROM items
)

SELECT
    offer_id, r.* EXCLUDE (fields),
    price, cost, "map", currency, gtin,
    reason IS NULL AS is_price_sound,
    lacks_rate, stated_shipping, flat, free_over,
    tax_factor::DECIMAL(9, 6) AS tax_factor,
    coalesce(decimals, 2) AS decimals
FROM (SELECT offer_id, min(place) AS place FROM fits GROUP BY offer_id)
JOIN pricing_rules r USING (place)
JOIN work.own_items USING (offer_id)
JOIN (SELECT offer_id, gtin FROM own_offers) USING (offer_id)
LEFT JOIN currency_decimals USING (currency)
ORDER BY offer_id;

COMMENT ON COLUMN work.ruled_items.cost IS 'What the item costs you, before tax. Private.';

-- For the backtest: one row per such item and run of UTC days at whose end a rival's offer could be
-- bought at one price, in the rival's currency.
CREATE TABLE work.rival_runs AS
WITH states AS (
    SELECT
        offer_id, listed, price, price_max, currency, availability, min_order, flag,
        valid_from::DATE AS first_day,
        price_seen::DATE AS seen_day,
        least(expiry(site, price_seen), lead(valid_from::DATE) OVER in_time - 1) AS last_day
    FROM flagged_spans
    WHERE offer_id IN (SELECT offer_id FROM offers WHERE EXISTS (FROM work.ruled_items))
        AND is_rival(site)
    WINDOW in_time AS (PARTITION BY offer_id ORDER BY valid_from)
)

SELECT
    own.offer_id AS own_offer_id, o.offer_id, o.site, o.gtin, s.price, s.currency, o.shipping,
    first_day, last_day, seen_day,
    least(theirs.match_probability, ours.match_probability) AS match_probability
FROM (FROM work.own_items SEMI JOIN work.ruled_items USING (offer_id)) own
JOIN offers o ON o.product_id = own.product_id
JOIN states s ON s.offer_id = o.offer_id
JOIN work.match_probabilities theirs ON theirs.offer_id = o.offer_id
JOIN work.match_probabilities ours ON ours.offer_id = own.offer_id
WHERE s.listed AND first_day <= last_day AND not_comparable(o, own, s, true) IS NULL
ORDER BY own_offer_id, o.offer_id, first_day;
