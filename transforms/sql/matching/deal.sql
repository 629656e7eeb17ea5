-- A block that would swell its slice is broken up.
DELETE FROM components WHERE component IN (SELECT component FROM components GROUP BY component HAVING count(*) > 10000);

-- One row per pair and part. An offer is at home in the slice of its block. A pair whose offers have
-- two homes goes to both, so that each offer meets all its candidates.
CREATE TABLE dealt_pairs AS
WITH wanted AS NOT MATERIALIZED (
    FROM pairs JOIN (FROM dealt_shops WHERE slice = 0) USING (site_number, other_number)
),

taken AS (
    FROM wanted WHERE is_new OR shared IS NOT NULL
    UNION ALL
    -- Of earlier matches, as many as habits are learned from.
    FROM wanted
    WHERE NOT is_new AND shared IS NULL AND score >= $match
    QUALIFY row_number() OVER (PARTITION BY site_number, other_number ORDER BY hash(offer_id, other_id)) <= $taught * slices
),

homed AS (
    SELECT
        offer_id, other_id, shared, score, site_number, other_number,
        hash(coalesce(a.component, offer_id)) % slices AS home,
        hash(coalesce(b.component, other_id)) % slices AS other_home
    FROM taken
    LEFT JOIN components a ON a.node = node(offer_id, site_number, other_number)
    LEFT JOIN components b ON b.node = node(other_id, site_number, other_number)
)

SELECT
    part, offer_id, other_id, score,
    shared IS NOT NULL AS is_candidate,
    slice = home AS is_home,
    slice = other_home AS other_is_home
FROM (SELECT *, unnest(if(home = other_home, [home], [home, other_home]))::BIGINT AS slice FROM homed)
JOIN dealt_shops USING (site_number, other_number, slice)
ORDER BY part;

DROP TABLE pairs;
