-- One row per look and stretch of time: its offer, or NULL for a card that is of no use.
CREATE TABLE targets AS
SELECT
    row_number() OVER () AS target,
    k.look, k.site, k.kind, k.currency, k.sku, k.name, k.own_address, k.own_page, k.page, k.options,
    coalesce(p.since, '-infinity') AS since,
    coalesce(p.until, 'infinity') AS until,
    coalesce(p.address, k.address) AS address,
    c.id AS offer_id,
    -- Changes whenever anything about where this look belongs does.
    hash(key_of([k.offer_key, p.offer_key, k.address, p.address, c.id::VARCHAR])) AS outcome
FROM offer_keys k
LEFT JOIN card_pages p USING (look)
LEFT JOIN cluster_ids c ON c.cluster = if(p.look IS NULL, k.offer_key, p.offer_key);

-- One new fact per offer and moment, however many cards and addresses showed it.
CREATE TABLE sightings AS
SELECT t.offer_id, t.target, f.* EXCLUDE (look, moment)
FROM new_facts f
JOIN targets t ON t.look = f.look AND t.since <= f.observed_at AND f.observed_at < t.until
WHERE t.offer_id IS NOT NULL
QUALIFY row_number() OVER (
    PARTITION BY t.offer_id, f.moment ORDER BY t.kind = 'card', f.observed_at DESC, f."row"
) = 1;

-- The facts that the next build needs to come to the same keys: each look's first and last, and
-- those of looks seen together.
CREATE TABLE witnesses AS
WITH ends AS (
    SELECT look, unnest([min(fact), max(fact)], recursive := true)
    FROM (SELECT look, {observed_at: observed_at, moment: moment, price: price} AS fact FROM facts)
    GROUP BY look
)

SELECT t.site, f.*, t.outcome
FROM (FROM ends UNION BY NAME FROM seen_together) f
JOIN targets t ON t.look = f.look AND t.since <= f.observed_at AND f.observed_at < t.until;

-- Sites whose new batches change what their old ones meant, or reach back into their time.
CREATE TABLE unsettled_sites AS
SELECT w.site
FROM old_witnesses w
JOIN targets t ON t.look = w.look AND t.since <= w.observed_at AND w.observed_at < t.until
WHERE t.outcome <> w.outcome
UNION
SELECT site
FROM (SELECT site, max(observed_at) AS latest FROM old_witnesses GROUP BY site)
JOIN (SELECT site, min(since) AS earliest FROM new_looks GROUP BY site) USING (site)
WHERE earliest <= latest;
