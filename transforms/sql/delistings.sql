-- One row per time that an offer left its shop: its page was gone, or a complete batch of the scope
-- that had listed it lacked it.
CREATE TABLE delistings AS
WITH seen AS (
    SELECT
        offer_id, site, scope, batch_id, url, sku, name, observed_at,
        lead(observed_at, 1, 'infinity') OVER (
            PARTITION BY offer_id ORDER BY observed_at, batch_id
        ) AS next_seen
    FROM offer_observations
),

-- A crawl speaks only of what was last seen before it began; a file, as of its latest date.
censuses AS (
    SELECT site, scope, batch_id, observed_to, if(kind = 'import', observed_to, observed_from) AS began
    FROM manifests
    WHERE status = 'published' AND complete
),

-- The shop still showed these, though no offer came of the row: it was rejected, or an unclear card.
glimpses AS (
    SELECT DISTINCT o.batch_id, coalesce('url:' || a.address, 'sku:' || o.sku, 'name:' || o.name) AS sign
    FROM all_observations o
    ANTI JOIN offer_keys USING (batch_id, "row")
    LEFT JOIN addresses a ON a.url = o.url AND a.canonical_url = coalesce(o.canonical_url, '')
),

-- Only observations that a census followed before the next sighting can end in an absence.
followed AS (
    SELECT s.*
    FROM seen s
    ASOF JOIN censuses c ON c.site = s.site AND c.scope = s.scope AND c.began > s.observed_at
    WHERE c.observed_to < s.next_seen
),

absences AS (
    SELECT s.offer_id, s.observed_at AS last_seen, c.batch_id, c.observed_to AS delisted_at
    FROM followed s
    JOIN censuses c
        ON c.site = s.site AND c.scope = s.scope AND c.batch_id <> s.batch_id
        AND c.began > s.observed_at AND c.observed_to < s.next_seen
    ANTI JOIN glimpses g ON g.batch_id = c.batch_id AND g.sign = 'url:' || s.url
    ANTI JOIN glimpses h ON h.batch_id = c.batch_id AND h.sign = 'sku:' || s.sku
    ANTI JOIN glimpses i ON i.batch_id = c.batch_id AND i.sign = 'name:' || s.name
),

-- A page that is gone takes the variants at its ?variant= addresses with it.
places AS (
    SELECT DISTINCT c.id AS offer_id, k.site, k.batch_id, place
    FROM offer_keys k
    JOIN cluster_ids c ON c.cluster = k.offer_key,
    unnest([
        k.address, k.own_address, replace(k.own_address, '?' || nullif(k.options, ''), '')
    ]) AS places (place)
    WHERE k.site IN (SELECT site FROM gone_pages)
),

losses AS (
    SELECT s.offer_id, s.observed_at AS last_seen, g.batch_id, g.fetched_at AS delisted_at
    FROM gone_pages g
    JOIN addresses a ON a.url = g.url AND a.canonical_url = ''
    JOIN places p ON p.site = g.site AND p.place = a.own_address
    JOIN seen s
        ON s.offer_id = p.offer_id AND s.batch_id = p.batch_id
        AND s.observed_at < g.fetched_at AND g.fetched_at < s.next_seen
    -- One dead address delists nothing while another shows the offer.
    ANTI JOIN chosen c ON c.offer_id = p.offer_id AND c.batch_id = g.batch_id
)

SELECT offer_id, min(delisted_at) AS delisted_at, arg_min(batch_id, delisted_at) AS batch_id
FROM (FROM absences UNION ALL FROM losses)
GROUP BY offer_id, last_seen;
