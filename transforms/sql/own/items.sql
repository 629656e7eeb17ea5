-- scope: product
-- layout: append

CREATE TEMP VIEW own_offers AS FROM offers WHERE site = getvariable('own_site');

-- These are stored, for whatever works out a past day's position. `factor`, `flat` and `free_over`
-- are those of work.conversions. Shipping is NULL where it is unknown.
CREATE MACRO work.converted(amount, factor) AS
    CASE WHEN factor = 1 THEN amount ELSE TRY_CAST(amount * factor AS DECIMAL(18, 4)) END;
-- A rival whose shipping is unknown is taken to charge what you do, so only the items' prices count.
CREATE MACRO work.landed(price, shipping, own_shipping) AS
    TRY_CAST(price::DECIMAL(19, 4) + coalesce(shipping, own_shipping, 0) AS DECIMAL(18, 4));

-- A cost or MAP in another currency than the price is converted at the rate of the day on which it changed.
CREATE TEMP TABLE converted_costs AS
WITH rated AS (
    SELECT currency, day, rate FROM day_rates
    UNION ALL
    SELECT DISTINCT getvariable('base_currency'), observed_at::DATE, 1 FROM own_costs
)

SELECT
    offer_id, observed_at, o.currency,
    if(cost IS NULL, NULL, {
        value: work.converted(cost.value, if(coalesce(cost.currency, o.currency) = o.currency, 1, a.rate / ours.rate)),
        is_stated: cost.value IS NOT NULL
    }) AS cost,
    if("map" IS NULL, NULL, {
        value: work.converted("map".value, if(coalesce("map".currency, o.currency) = o.currency, 1, b.rate / ours.rate)),
        is_stated: "map".value IS NOT NULL
    }) AS "map",
    units_sold
FROM own_costs
JOIN own_currencies o USING (offer_id)
LEFT JOIN rated ours ON ours.currency = o.currency AND ours.day = observed_at::DATE
LEFT JOIN rated a ON a.currency = cost.currency AND a.day = observed_at::DATE
LEFT JOIN rated b ON b.currency = "map".currency AND b.day = observed_at::DATE;

-- One row per listed own offer. `reason` says why its price is not compared, if it is not. A cost is
-- before tax, and `tax_factor` times a net amount is on the basis of `price`.
CREATE TABLE work.own_items AS
WITH costs AS (
    SELECT offer_id, arg_max(COLUMNS('^(cost|map|units_sold)$'), observed_at) FROM converted_costs GROUP BY offer_id
)

SELECT
    offer_id, product_id, sku, o.name, variant, url,
    coalesce(o.brand, p.brand) AS brand,
    coalesce(o.category, p.category) AS category,
    price, m.currency, availability, condition, min_order, unlinked,
    c.cost.value AS cost,
    c."map".value AS "map",
    c.units_sold.value AS units_sold,
    work.shipping(price, o.shipping, flat, free_over) AS shipping,
    o.shipping AS stated_shipping, flat, free_over,
    work.landed(price, work.shipping(price, o.shipping, flat, free_over), NULL) AS landed_price,
    CASE
        WHEN o.tax_included THEN 1 + tax_rate::DOUBLE / 100
        WHEN NOT o.tax_included OR NOT getvariable('has_tax') THEN 1
    END AS tax_factor,
    CASE
        WHEN price IS NULL THEN 'no price'
        WHEN NOT fresh THEN 'stale'
        WHEN flag IS NOT NULL THEN 'flagged'
    END AS reason,
    coalesce(c.cost.is_stated AND c.cost.value IS NULL OR c."map".is_stated AND c."map".value IS NULL, false)
        AS lacks_rate,
    batch_id
FROM own_offers o
JOIN own_currencies m USING (offer_id)
JOIN products p USING (product_id)
LEFT JOIN costs c USING (offer_id)
LEFT JOIN (SELECT site, tax_rate FROM site_terms) USING (site)
LEFT JOIN shipping_rules s ON s.site = o.site AND s.currency = m.currency
WHERE status = 'listed'
ORDER BY offer_id;

-- One row per spell in which a listed own offer kept its price, cost and MAP.
CREATE TABLE work.own_history AS
WITH events AS (
    SELECT offer_id, valid_from, any_value(COLUMNS('^(state|cost|map)$'))
    FROM (
        SELECT offer_id, valid_from, {listed: listed, price: price, currency: currency} AS state
        FROM spans
        WHERE site = getvariable('own_site')
        UNION ALL BY NAME
        SELECT offer_id, observed_at AS valid_from, cost, "map" FROM converted_costs
    )
    GROUP BY offer_id, valid_from
),

carried AS (
    SELECT offer_id, valid_from, last_value(COLUMNS('^(state|cost|map)$') IGNORE NULLS) OVER in_time
    FROM events
    WINDOW in_time AS (PARTITION BY offer_id ORDER BY valid_from ROWS UNBOUNDED PRECEDING)
),

changes AS (
    FROM carried
    QUALIFY (state, cost.value, "map".value)
        IS DISTINCT FROM lag((state, cost.value, "map".value)) OVER (PARTITION BY offer_id ORDER BY valid_from)
)

SELECT
    offer_id, sku, valid_from,
    lead(valid_from) OVER (PARTITION BY offer_id ORDER BY valid_from) AS valid_to,
    c.state.price AS price,
    coalesce(c.state.currency, m.currency) AS currency,
    if(coalesce(c.state.currency, m.currency) = m.currency, c.cost.value, NULL) AS cost,
    if(coalesce(c.state.currency, m.currency) = m.currency, c."map".value, NULL) AS "map"
FROM changes c
JOIN own_currencies m USING (offer_id)
JOIN (SELECT offer_id, sku FROM own_offers) USING (offer_id)
QUALIFY c.state.listed
ORDER BY offer_id, valid_from;

COMMENT ON COLUMN work.own_items.cost IS 'What the item costs you, before tax. Private.';
COMMENT ON COLUMN work.own_items.units_sold IS 'How many you have sold. Private.';
COMMENT ON COLUMN work.own_history.cost IS 'What the item cost you, before tax. Private.';
