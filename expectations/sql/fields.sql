-- For each kind of row: how many offers have the field, and how many would if nothing had changed.
-- An offer seen before is expected to be as it last was, and a new one to be like the others.
WITH readable AS (
    SELECT is_new, kind, offer, pages, observed_at, has[$1]::INTEGER AS present
    FROM sightings
    WHERE present IS NOT NULL
),
keyed AS (
    SELECT *, unnest(join_keys(offer, pages), recursive := true) FROM readable
),
known AS (
    SELECT kind, rank, key, arg_max(present, (observed_at, present)) AS present
    FROM keyed
    WHERE NOT is_new
    GROUP BY ALL
),
usual AS (
    SELECT kind, avg(present) AS share FROM known WHERE rank = 0 GROUP BY kind
),
offers AS (
    SELECT kind, offer, max(keyed.present) AS present, arg_min(known.present, rank) AS was_present
    FROM keyed
    LEFT JOIN known USING (kind, rank, key)
    WHERE is_new
    GROUP BY ALL
)
SELECT kind, count(*), sum(present), sum(coalesce(was_present, share)) AS expected
FROM offers
JOIN usual USING (kind)
GROUP BY kind
HAVING expected > 0
ORDER BY kind
