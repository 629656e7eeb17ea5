-- What a file's costs are tied to offers by.
CREATE TEMP MACRO cost_key(sku, name) AS coalesce('sku:' || sku, 'name:' || lower(name));

-- One row per change of an item's cost, map or units_sold. A file without variants speaks for all
-- of an item's, so a row is dropped only if it repeats the one just before.
CREATE TEMP TABLE cost_changes AS
FROM (
    SELECT
        site, cost_key(sku, name) AS item, variant, field,
        make_timestamp(epoch_us(observed_at)) AS observed_at, batch_id, "row", value, currency
    FROM new_costs c
    JOIN (SELECT batch_id, site FROM manifests) USING (batch_id)
    -- A row in quarantine changes nothing. Its source ends in its line of the file.
    WHERE NOT EXISTS (
        FROM (FROM raw_observations SEMI JOIN rejects USING (batch_id, "row")) q
        WHERE q.batch_id = c.batch_id AND q.sku IS NOT DISTINCT FROM c.sku
            AND regexp_extract(q.source, '\d+$') = c."row"::VARCHAR
    )
    UNION ALL BY NAME
    FROM base_cost_changes WHERE site IN (FROM sites_carried)
)
QUALIFY (variant, value, currency) IS DISTINCT FROM lag((variant, value, currency)) OVER (
    PARTITION BY site, item, field ORDER BY observed_at, batch_id, "row"
);
