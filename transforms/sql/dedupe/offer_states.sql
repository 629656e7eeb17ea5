-- One row per offer: each field as it was last read. dedupe.py fills in latest_fields.
CREATE TABLE offer_states AS
WITH latest_sightings AS (
    SELECT
        offer_id,
        min(observed_at) AS first_seen,
        unnest(max({observed_at: observed_at, batch: batch, "row": "row", assignment: assignment}))
    FROM sightings
    GROUP BY offer_id, unread_set
),

readings AS (
    SELECT
        o.* EXCLUDE (observed_at) REPLACE (t.page_url AS url),
        s.offer_id, t.attributes_id, s.first_seen,
        s.observed_at AS last_seen,
        if(list_contains(o.unread, 'price'), NULL, s.observed_at) AS price_seen,
        'listed' AS status
    FROM latest_sightings s
    JOIN assignments t USING (assignment)
    JOIN observations o ON o.batch = s.batch AND o."row" = s."row"
    UNION ALL BY NAME
    SELECT *, []::VARCHAR[] AS unread FROM old_offer_states
),

latest AS (
    SELECT
        offer_id, site, $latest_fields,
        min(first_seen) AS first_seen,
        max(last_seen) AS last_seen,
        max(price_seen) AS price_seen,
        arg_max(COLUMNS('^(batch_id|attributes_id|status)$'), (last_seen, batch_id))
    FROM readings
    GROUP BY offer_id, site
)

SELECT l.* REPLACE (if(d.offer_id IS NULL, l.status, 'delisted') AS status)
FROM latest l
LEFT JOIN delistings d ON d.offer_id = l.offer_id AND d.delisted_at > l.last_seen;

CREATE VIEW offer_aliases AS SELECT site, old_id, id FROM retired_ids JOIN offer_states ON offer_id = id;
