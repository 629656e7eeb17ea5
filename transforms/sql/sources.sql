-- What every step reads: the rows of published batches. Times become plain UTC here.

CREATE TEMP VIEW all_observations AS
SELECT
    o.* REPLACE (make_timestamp(epoch_us(o.observed_at)) AS observed_at),
    m.site,
    m.scope,
    r.reason IS NOT NULL AS rejected
FROM raw_observations o
JOIN manifests m USING (batch_id)
LEFT JOIN rejects r USING (batch_id, "row");

CREATE TEMP VIEW observations AS
SELECT * EXCLUDE (rejected) FROM all_observations WHERE NOT rejected;

CREATE TEMP VIEW gone_pages AS
SELECT m.site, f.batch_id, f.url, make_timestamp(epoch_us(f.fetched_at)) AS fetched_at
FROM raw_fetches f
JOIN manifests m USING (batch_id)
WHERE f.outcome = 'gone';

-- Where each address that redirects last led.
CREATE TEMP VIEW redirects AS
SELECT m.site, f.url, arg_max(f.detail, f.fetched_at) AS target
FROM raw_fetches f
JOIN manifests m USING (batch_id)
WHERE f.outcome = 'redirect'
GROUP BY ALL;

-- Joins the parts of a key, so that no two lists of parts give the same text.
CREATE TEMP MACRO key_of(parts) AS
    array_to_string(list_transform(parts, lambda part: coalesce(part, '')), chr(31));

-- Whether a price seen at this time still holds on the build's day.
CREATE TEMP MACRO is_fresh(seen) AS
    seen::DATE + getvariable('carry_days') >= getvariable('as_of')::DATE;

CREATE TEMP MACRO is_buyable(availability, condition) AS
    availability IS DISTINCT FROM 'out_of_stock' AND coalesce(condition, 'new') = 'new';
