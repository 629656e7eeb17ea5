-- replaces: batch_id NOT IN (SELECT batch_id FROM standing_batches)
-- depends_on: read_rejects
CREATE TEMP VIEW standing_batches AS FROM manifests WHERE NOT list_contains(getvariable('corrected'), batch_id);

CREATE TABLE quarantine AS
SELECT
    batch_id, m.site, "row" AS row_number, r.reason, o.source,
    make_timestamp(epoch_us(o.observed_at)) AS observed_at,
    o.name, o.url, o.sku,
    if(o.fault = getvariable('negative_price'), try_cast(o.raw ->> 'price' AS DECIMAL(18, 4)), o.price) AS price,
    o.currency,
    json_merge_patch('{}', to_json(struct_pack(*COLUMNS(o.* EXCLUDE (raw, unread, fault)))))::VARCHAR
        AS observation,
    -- A row from before the site was the own one has all of its cells, and so perhaps its cost.
    if(is_own(m.site) AND m.kind = 'import', NULL, o.raw) AS raw,
    if(o.fault = getvariable('doubtful_price'), candidates_in(o.raw), NULL) AS candidates,
    if(o.fault = getvariable('doubtful_price'), teach_command(m.site, o.source), NULL) AS command
FROM rejects r
JOIN raw_observations o USING (batch_id, "row")
JOIN standing_batches m USING (batch_id)
ORDER BY batch_id, row_number;

COMMENT ON TABLE quarantine IS 'One row per observation that validation rejected, less those of batches that a replay has corrected.';
COMMENT ON COLUMN quarantine.batch_id IS 'The batch that holds the row.';
COMMENT ON COLUMN quarantine.site IS 'The shop.';
COMMENT ON COLUMN quarantine.row_number IS 'Its place in the batch, from 0.';
COMMENT ON COLUMN quarantine.reason IS 'Why it was rejected.';
COMMENT ON COLUMN quarantine.source IS 'Where it was read: the URL fetched, or the file and line imported.';
COMMENT ON COLUMN quarantine.observed_at IS 'When it was observed, UTC.';
COMMENT ON COLUMN quarantine.name IS 'The name that was read.';
COMMENT ON COLUMN quarantine.url IS 'The URL that was read.';
COMMENT ON COLUMN quarantine.sku IS 'The SKU that was read.';
COMMENT ON COLUMN quarantine.price IS 'The price that was read, if it was a number.';
COMMENT ON COLUMN quarantine.currency IS 'The currency that was read.';
COMMENT ON COLUMN quarantine.observation IS 'Every field that was read, as JSON.';
COMMENT ON COLUMN quarantine.raw IS 'The source''s own values as JSON, where some could not be read. It is NULL for an import of own_site.';
COMMENT ON COLUMN quarantine.candidates IS 'For a doubtful price, each amount that it might be, with its confidence and where it stood. raw has them as JSON.';
COMMENT ON COLUMN quarantine.command IS 'For a doubtful price, the command that settles it, once the right price replaces AMOUNT.';
