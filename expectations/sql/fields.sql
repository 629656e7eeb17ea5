-- For each field and kind of row: how many offers have the field, and how many would if nothing had
-- changed. An offer seen before is expected to be as it last was, and a new one to be like the others.
-- A line that names FIELD is repeated for each field. Its value is 1, 0, or NULL if it could not show.
WITH keyed AS NOT MATERIALIZED (
    SELECT
        has.FIELD::INTEGER AS FIELD,
        is_new, kind, offer, observed_at, unnest(join_keys(offer, pages), recursive := true)
    FROM sightings
),
-- Here and below, the value is the lowest bit of what is compared, which is quicker than arg_max.
known AS (
    SELECT
        max(2 * epoch_us(observed_at) + FIELD) & 1 AS FIELD,
        kind, rank, key
    FROM keyed
    WHERE NOT is_new
    GROUP BY kind, rank, key
),
usual AS (
    SELECT
        avg(FIELD) AS FIELD,
        kind
    FROM known
    WHERE rank = 0
    GROUP BY kind
),
offers AS (
    SELECT
        max(keyed.FIELD) AS FIELD,
        min(if(keyed.FIELD IS NULL, NULL, 2 * rank + known.FIELD)) & 1 AS had_FIELD,
        kind
    FROM keyed
    LEFT JOIN known USING (kind, rank, key)
    WHERE is_new
    GROUP BY kind, offer
)
SELECT
    kind,
    (count(o.FIELD), sum(o.FIELD), sum(coalesce(had_FIELD, usual.FIELD)) FILTER (o.FIELD + usual.FIELD >= 0)),
FROM offers o
JOIN usual USING (kind)
GROUP BY kind
ORDER BY kind
