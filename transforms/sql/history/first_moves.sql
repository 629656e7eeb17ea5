-- Who moves a price first, and what the other shops do then. docs/reference/price-moves.md gives the
-- method in words. A move was made at some time between `previous_seen` and `changed_at`.
CREATE TEMP TABLE listings AS
SELECT product_id, site, min(first_seen) AS first_seen, max(price_seen) AS price_seen
FROM offers
SEMI JOIN price_changes USING (product_id)
GROUP BY product_id, site
QUALIFY count(*) OVER (PARTITION BY product_id) > 1;

-- A shop's offers of one product that move on one day are one move.
CREATE TEMP TABLE moves AS
SELECT product_id, site, change > 0 AS is_rise, min(previous_seen) AS previous_seen, min(changed_at) AS changed_at
FROM price_changes
SEMI JOIN listings USING (product_id)
WHERE abs(change) >= 0.01 AND NOT interrupted AND changed_at <= previous_seen + INTERVAL 8 DAYS
    AND changed_at > (SELECT max(changed_at) FROM price_changes) - INTERVAL 210 DAYS
GROUP BY product_id, site, is_rise, changed_at::DATE;

-- No other move of that product and direction can have been made in the week before a first move was seen.
CREATE TEMP TABLE first_moves AS
SELECT product_id, site AS leader, is_rise, changed_at AS moved_at
FROM moves
WINDOW in_time AS (PARTITION BY product_id, is_rise ORDER BY previous_seen, changed_at, site)
QUALIFY coalesce(lead(previous_seen) OVER in_time >= changed_at, true)
    AND changed_at - INTERVAL 7 DAYS
        >= coalesce(max(changed_at) OVER (in_time ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), '-infinity')
    AND changed_at > max(changed_at) OVER () - INTERVAL 180 DAYS;

-- One row per first move and other shop that showed the product all through the next week. `chance` is
-- that of an answer in that week, were the shop's moves of four weeks either way made at random times.
CREATE TEMP TABLE answers AS
WITH nearby AS (
    SELECT
        product_id, is_rise, moved_at, site,
        count(*) AS moves,
        min(changed_at) FILTER (previous_seen >= moved_at AND previous_seen < moved_at + INTERVAL 7 DAYS) AS followed_at
    FROM first_moves
    JOIN moves USING (product_id, is_rise)
    WHERE site <> leader AND previous_seen BETWEEN moved_at - INTERVAL 28 DAYS AND moved_at + INTERVAL 28 DAYS
    GROUP BY product_id, is_rise, moved_at, site
)

SELECT
    leader, site AS follower, is_rise, moved_at, followed_at,
    (product_id, site) IN (SELECT (product_id, site) FROM moves) AS is_repriced,
    -- The week before a first move is left out, as nobody moved in it.
    least(epoch(price_seen - moved_at) / 604800, 4)
        + least(greatest(epoch(moved_at - first_seen) / 604800 - 1, 0), 3) AS weeks,
    1 - pow(1 - 1 / weeks, coalesce(moves, 0)) AS chance
FROM first_moves
JOIN listings USING (product_id)
LEFT JOIN nearby USING (product_id, is_rise, moved_at, site)
WHERE shop_of(site) <> shop_of(leader) AND first_seen <= moved_at AND price_seen >= moved_at + INTERVAL 7 DAYS;
