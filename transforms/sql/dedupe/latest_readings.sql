-- The new readings that have the last word on some field of their offer. `gives` has a bit for each
-- such field, and `age` counts from 1 for the offer's latest reading.
CREATE TABLE latest_readings AS
-- A card names its offer only by a title that is newer than the page's last reading. If that title has
-- a new number, the page's pack size no longer holds.
WITH new_titles AS (
    SELECT batch, "row", s.offer_id, read_at, name
    FROM card_sightings s
    JOIN assignments t USING (assignment)
    JOIN attributes USING (attributes_id)
    WHERE t.began > read_at
),

page_titles AS (
    SELECT offer_id, read_at, min(name) AS page_name
    FROM page_readings
    SEMI JOIN new_titles USING (offer_id, read_at)
    JOIN attributes USING (attributes_id)
    GROUP BY offer_id, read_at
),

retitled AS (
    SELECT
        batch, "row", true AS is_retitled,
        NOT list_has_all(regexp_extract_all(page_name, '\d+'), regexp_extract_all(name, '\d+')) AS is_repacked
    FROM new_titles
    LEFT JOIN page_titles USING (offer_id, read_at)
),

fields_read AS (
    SELECT
        offer_id, assignment, batch, "row", observed_at,
        CASE
            WHEN is_repacked THEN fields | $quantity | $unit
            WHEN is_card AND is_retitled IS NULL THEN fields & ~$name
            ELSE fields
        END | if(reads_price AND NOT is_card, $page_reading, 0) AS fields
    FROM readings
    LEFT JOIN retitled USING (batch, "row")
),

last_words AS (
    SELECT *, fields & ~coalesce(bit_or(fields) OVER later, 0) AS gives
    FROM fields_read
    WINDOW later AS (
        PARTITION BY offer_id ORDER BY observed_at DESC, batch DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    )
)

SELECT
    offer_id, assignment, batch, "row", gives,
    row_number() OVER (PARTITION BY offer_id ORDER BY observed_at DESC, batch DESC) AS age
FROM last_words
WHERE gives <> 0;
