-- depends_on: marts/exchange_rates, read_costs

-- Each time that a file spoke of an own offer. The variant matters only where offers share a SKU.
CREATE TEMP TABLE own_costs AS
WITH keyed AS (
    SELECT
        offer_id, variant,
        cost_key(sku, name) AS item,
        count(*) FILTER (status = 'listed') OVER (PARTITION BY item) > 1 AS is_shared
    FROM (FROM offer_states WHERE site = getvariable('own_site'))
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
SELECT offer_id, coalesce(o.currency, c."map".currency, c.cost.currency, getvariable('base_currency')) AS currency
FROM (FROM offer_states WHERE site = getvariable('own_site')) o
LEFT JOIN latest_costs c USING (offer_id);
