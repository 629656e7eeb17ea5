-- For each field and kind of row: how many offers have the field, and how many would if nothing had
-- changed. An offer seen before is expected to be as it last was, and a new one to be like the others.
-- A line that names FIELD is repeated for each field. Its value is 1, 0, or NULL if it could not show.
WITH flagged AS NOT MATERIALIZED (
    SELECT
        has.FIELD::INTEGER AS FIELD,
        is_new, kind, offer, pages, 2 * epoch_us(observed_at) AS moment
    FROM sightings
),
-- The latest value is the lowest bit of what is compared, which is quicker than arg_max.
offers AS (
    SELECT
        max(if(is_new, FIELD, NULL))::TINYINT AS FIELD,
        (max(if(is_new, NULL, moment + FIELD)) & 1)::TINYINT AS had_FIELD,
        kind, offer
    FROM flagged
    GROUP BY kind, offer
),
usual AS (
    SELECT
        avg(had_FIELD) AS FIELD,
        kind
    FROM offers
    GROUP BY kind
),
-- What is not known of an offer itself may be known of its page.
unknown AS (
    SELECT * EXCLUDE (pages), unnest(pages) AS page
    FROM flagged
    SEMI JOIN (
        FROM offers
        WHERE false
            OR FIELD IS NOT NULL AND had_FIELD IS NULL
    ) USING (kind, offer)
    WHERE is_new
),
pages AS (
    SELECT
        max(moment + FIELD) & 1 AS FIELD,
        kind, page
    FROM (SELECT * EXCLUDE (pages), unnest(pages) AS page FROM flagged WHERE NOT is_new)
    SEMI JOIN unknown USING (kind, page)
    GROUP BY kind, page
),
by_page AS (
    SELECT
        min(if(unknown.FIELD IS NULL, NULL, pages.FIELD)) AS FIELD,
        kind, offer
    FROM unknown
    JOIN pages USING (kind, page)
    GROUP BY kind, offer
)
SELECT
    kind,
    (count(o.FIELD), sum(o.FIELD), sum(if(o.FIELD + usual.FIELD >= 0, coalesce(had_FIELD, by_page.FIELD, usual.FIELD), NULL))),
FROM offers o
JOIN usual USING (kind)
LEFT JOIN by_page USING (kind, offer)
GROUP BY kind
ORDER BY kind
