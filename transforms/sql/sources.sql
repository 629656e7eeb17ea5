-- The rows of the batches that a step reads. Times become plain UTC here.

CREATE OR REPLACE TEMP VIEW all_observations AS
SELECT
    o.* REPLACE (
        make_timestamp(epoch_us(o.observed_at)) AS observed_at,
        coalesce(o.canonical_url, '') AS canonical_url
    ),
    m.site,
    m.batch,
    r.reason IS NOT NULL AS rejected
FROM raw_observations o
JOIN manifests m USING (batch_id)
LEFT JOIN rejects r USING (batch_id, "row");

CREATE OR REPLACE TEMP VIEW observations AS
SELECT * EXCLUDE (rejected) FROM all_observations WHERE NOT rejected;

CREATE OR REPLACE TEMP VIEW fetches AS
SELECT
    m.site, m.batch, f.url, f.outcome, f.detail, f.referrer,
    make_timestamp(epoch_us(f.fetched_at)) AS fetched_at
FROM raw_fetches f
JOIN manifests m USING (batch_id);
