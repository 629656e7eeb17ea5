-- One row per time that an offer left its shop: its page was gone, or a complete batch of the scope
-- that had listed it lacked it.
CREATE TABLE delistings AS
WITH seen AS (
    SELECT
        *,
        lead(observed_at, 1, 'infinity') OVER (PARTITION BY offer_id ORDER BY observed_at, batch)
            AS next_seen
    FROM (
        SELECT offer_id, target, batch, observed_at FROM sightings
        UNION ALL
        SELECT s.offer_id, t.target, m.batch, s.last_seen
        FROM old_offer_states s
        JOIN manifests m USING (batch_id)
        JOIN targets t ON t.look = s.look AND t.since <= s.last_seen AND s.last_seen < t.until
        WHERE s.status = 'listed'
    )
),

-- A crawl speaks only of what was last seen before it began; a file, as of its latest date.
censuses AS (
    SELECT site, scope, batch, observed_to, if(kind = 'import', observed_to, observed_from) AS began
    FROM manifests
    WHERE complete AND batch_id IN (FROM batches_read)
),

-- The shop still showed these, though no offer came of the row: it was rejected, or an unclear card.
glimpses AS (
    SELECT
        o.batch,
        coalesce('url:' || j.page, 'url:' || u.own_address, 'sku:' || o.sku, 'name:' || lower(o.name))
            AS sign
    FROM all_observations o
    LEFT JOIN parsed_urls u USING (url, canonical_url)
    LEFT JOIN joined_addresses j ON j.site = o.site AND j.address = u.own_address
    WHERE rejected
    UNION
    SELECT f.batch, 'url:' || t.address
    FROM new_facts f
    JOIN targets t ON t.look = f.look AND t.since <= f.observed_at AND f.observed_at < t.until
    WHERE t.offer_id IS NULL
),

-- Only a sighting that a census followed before the next one can end in an absence.
followed AS (
    SELECT s.*, m.site, m.scope
    FROM seen s
    JOIN manifests m USING (batch)
    ASOF JOIN censuses c ON c.site = m.site AND c.scope = m.scope AND c.began > s.observed_at
    WHERE c.began < s.next_seen
),

-- A page stands for the variants at its ?variant= addresses too.
signs AS (
    SELECT target, site, unnest(list_distinct([
        'url:' || address, 'url:' || own_address, 'url:' || page, 'url:' || own_page,
        'sku:' || sku, 'name:' || name,
        'url:' || replace(own_address, '?' || nullif(options, ''), '')
    ])) AS sign
    FROM targets
),

absences AS (
    SELECT s.offer_id, s.observed_at AS last_seen, c.observed_to AS delisted_at
    FROM followed s
    JOIN censuses c
        ON c.site = s.site AND c.scope = s.scope AND c.batch <> s.batch
        AND c.began > s.observed_at AND c.observed_to < s.next_seen
    ANTI JOIN (SELECT target, batch FROM signs JOIN glimpses USING (sign)) g
        ON g.target = s.target AND g.batch = c.batch
),

losses AS (
    SELECT s.offer_id, s.observed_at AS last_seen, f.fetched_at AS delisted_at
    FROM fetches f
    JOIN parsed_urls u ON u.url = f.url AND u.canonical_url = ''
    LEFT JOIN joined_addresses j ON j.site = f.site AND j.address = u.own_address
    JOIN signs p ON p.site = f.site AND p.sign = 'url:' || coalesce(j.page, u.own_address)
    JOIN seen s ON s.target = p.target AND s.observed_at < f.fetched_at AND f.fetched_at < s.next_seen
    -- One dead address delists nothing while another shows the offer.
    ANTI JOIN sightings o ON o.offer_id = s.offer_id AND o.batch = f.batch
    WHERE f.outcome = 'gone'
)

SELECT offer_id, min(delisted_at) AS delisted_at
FROM (FROM absences UNION ALL FROM losses)
GROUP BY offer_id, last_seen;
