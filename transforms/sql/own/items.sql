-- depends_on: marts/quarantine, read_costs
CREATE TEMP VIEW own_offers AS FROM offers WHERE site = getvariable('own_site');

-- Each time that a file spoke of an own offer. The variant matters only where offers share a SKU.
CREATE TEMP TABLE own_costs AS
WITH keyed AS (
    SELECT
        offer_id, variant,
        cost_key(sku, name) AS item,
        count(*) FILTER (status = 'listed') OVER (PARTITION BY item) > 1 AS is_shared
    FROM own_offers
)

SELECT
    offer_id, observed_at,
    arg_max({value: value, currency: currency}, (batch_id, "row")) FILTER (field = 'cost') AS cost,
    arg_max({value: value, currency: currency}, (batch_id, "row")) FILTER (field = 'map') AS "map",
    arg_max({value: value}, (batch_id, "row")) FILTER (field = 'units_sold') AS units_sold
FROM keyed k
JOIN (FROM cost_changes WHERE site = getvariable('own_site')) c USING (item)
WHERE NOT is_shared OR c.variant IS NULL OR lower(c.variant) = lower(k.variant)
GROUP BY offer_id, observed_at;

CREATE TEMP TABLE latest_costs AS
SELECT offer_id, arg_max(COLUMNS('^(cost|map|units_sold)$'), observed_at) FROM own_costs GROUP BY offer_id;

-- The currencies that the own catalogue is or was priced in. An item without a price takes that of its MAP.
CREATE TEMP TABLE own_currencies AS
SELECT offer_id, coalesce(o.currency, c."map".currency, c.cost.currency, base_currency) AS currency
FROM own_offers o
LEFT JOIN latest_costs c USING (offer_id);

-- To say nothing is mostly to include tax, so that is no match for a net price, and gives no margin. Only
-- where no site includes tax or has a rate, as in the United States, is a silent catalogue taken to be net.
SET VARIABLE has_tax = (
    SELECT count(*) > 0
    FROM (SELECT DISTINCT site, tax_included FROM offers) o
    LEFT JOIN site_terms USING (site)
    WHERE o.tax_included OR tax_rate IS NOT NULL
);

-- One row per site, pair of currencies and UTC day: what turns a price into the own catalogue's
-- currency and tax basis, or the reason why nothing does. The own site has rows too.
CREATE TABLE work.conversions AS
WITH sites AS (
    SELECT site, tax_included, tax_rate, coalesce(is_readable, true) AS is_readable
    FROM (SELECT DISTINCT site, tax_included FROM offers WHERE getvariable('own_site') IS NOT NULL)
    LEFT JOIN (SELECT * EXCLUDE (tax_included) FROM site_terms) USING (site)
),

taxed AS (
    SELECT
        r.site,
        (r.tax_included IS false) <> (own.tax_included IS false)
            AND (own.tax_included IS NOT NULL OR getvariable('has_tax')) AS differs,
        1 + if(r.tax_included, coalesce(r.tax_rate, own.tax_rate), coalesce(own.tax_rate, r.tax_rate))::DOUBLE / 100
            AS gross,
        CASE
            WHEN NOT (r.is_readable AND own.is_readable) THEN 'bad site file'
            WHEN differs AND (r.tax_included IS NULL OR own.tax_included IS NULL) THEN 'no tax basis'
            WHEN differs AND gross IS NULL THEN 'no tax rate'
        END AS reason,
        CASE WHEN NOT differs THEN 1 WHEN r.tax_included THEN 1 / gross ELSE gross END AS tax
    FROM sites r
    JOIN sites own ON own.site = getvariable('own_site')
),

quoted AS (
    SELECT site, currency, min(valid_from)::DATE AS first_day
    FROM spans
    WHERE currency IS NOT NULL AND getvariable('own_site') IS NOT NULL
    GROUP BY site, currency
),

days AS (
    SELECT site, currency, own_currency, first_day + n::INTEGER AS day
    FROM
        quoted,
        (
            SELECT currency FROM own_currencies
            UNION SELECT currency FROM quoted WHERE site = getvariable('own_site')
        ) AS own (own_currency),
        unnest(range(getvariable('as_of')::DATE - first_day + 1)) AS numbers (n)
),

exchanged AS (
    SELECT
        d.*,
        if(
            d.currency = own_currency,
            1,
            if(d.currency = getvariable('base_currency'), 1, theirs.rate)
                / if(own_currency = getvariable('base_currency'), 1, ours.rate)
        ) AS exchange
    FROM days d
    LEFT JOIN day_rates theirs ON theirs.currency = d.currency AND theirs.day = d.day
    LEFT JOIN day_rates ours ON ours.currency = own_currency AND ours.day = d.day
)

SELECT
    site, currency, own_currency, day,
    if(t.reason IS NULL, tax * exchange, NULL) AS factor,
    coalesce(t.reason, if(exchange IS NULL, 'no exchange rate', NULL)) AS reason,
    flat, free_over
FROM exchanged
JOIN taxed t USING (site)
LEFT JOIN shipping_rules USING (site, currency)
ORDER BY ALL;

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
