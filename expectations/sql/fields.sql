-- For each kind of row: how many offers have the field, and how many would if nothing had changed.
-- An offer seen before is expected to be as it last was, and a new one to be like the others.
WITH readable AS (
    SELECT is_new, kind, offer, addresses, observed_at, has[$field]::INTEGER AS present
    FROM sightings
    WHERE present IS NOT NULL
),
handled AS (
    SELECT *, unnest(handles(offer, addresses), recursive := true) FROM readable
),
known AS (
    SELECT kind, rank, key, arg_max(present, (observed_at, present)) AS present
    FROM handled
    WHERE NOT is_new
    GROUP BY ALL
),
usual AS (
    SELECT kind, avg(present) AS share FROM known WHERE rank = 0 GROUP BY kind
),
offers AS (
    SELECT kind, offer, max(handled.present) AS present, arg_min(known.present, rank) AS was_present
    FROM handled
    LEFT JOIN known USING (kind, rank, key)
    WHERE is_new
    GROUP BY ALL
)
SELECT kind, count(*), sum(present), sum(coalesce(was_present, share))
FROM offers
JOIN usual USING (kind)
GROUP BY kind
ORDER BY kind
