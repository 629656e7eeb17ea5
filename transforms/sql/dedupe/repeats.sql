-- The new sightings, each with all of its fact. Of a run of the same reading, the ends are enough.
CREATE MACRO has_expired(priced, seen) AS seen::DATE > priced::DATE + getvariable('carry_days') + 1;

-- Of two batches that speak of the same instant the later one holds, so neither is taken for a repeat.
CREATE MACRO carries_on(before, seen, after) AS before < seen AND seen < after AND NOT has_expired(before, seen);

CREATE TABLE readings AS
WITH marked AS (
    SELECT
        offer_id, assignment, is_card, batch, "row",
        coalesce(
            lag(reading) OVER in_time = reading
            AND carries_on(lag(observed_at) OVER in_time, observed_at, lead(observed_at, 1, 'infinity') OVER in_time),
            false
        ) AS is_repeat,
        lead(reading) OVER in_time = reading AND carries_on(
            observed_at, lead(observed_at) OVER in_time, lead(observed_at, 2, 'infinity') OVER in_time
        ) AS is_repeated
    FROM (
        -- A delisting may fall anywhere within a run.
        SELECT s.* REPLACE (if(d.offer_id IS NULL, reading, NULL) AS reading)
        FROM sightings s
        LEFT JOIN (SELECT DISTINCT offer_id FROM delistings) d USING (offer_id)
    )
    WINDOW in_time AS (PARTITION BY offer_id ORDER BY observed_at, batch)
)

SELECT offer_id, assignment, is_card, is_repeat, currency, f.* EXCLUDE (attributes_id, moment)
FROM new_facts f
JOIN (FROM marked WHERE (is_repeat AND is_repeated) IS NOT true) USING (batch, "row")
JOIN (SELECT assignment, currency FROM assignments) USING (assignment);
