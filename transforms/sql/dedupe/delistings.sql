-- One row per time that an offer left its shop: its page withdrew it, or a complete batch of the
-- scope that had listed it lacked it.
CREATE TABLE delistings AS
-- A crawl speaks only of what was last seen before it began; a file, as of its latest date.
WITH complete_batches AS (
    SELECT site, scope, batch, observed_to, if(kind = 'import', observed_to, observed_from) AS began
    FROM manifests
    WHERE complete AND batch_id IN (FROM batches_read)
),

-- Most offers are in every complete batch, and these are spared the search through time.
may_have_left AS (
    SELECT offer_id
    FROM assignments
    JOIN (SELECT site, count(*) AS due FROM complete_batches GROUP BY site) USING (site)
    LEFT JOIN (
        SELECT offer_id, count(DISTINCT batch) AS present
        FROM sightings
        JOIN complete_batches USING (batch)
        WHERE observed_at BETWEEN began AND observed_to
        GROUP BY offer_id
    ) USING (offer_id)
    WHERE present IS DISTINCT FROM due
    UNION
    SELECT offer_id FROM withdrawals
),

seen AS (
    SELECT
        *,
        lead(observed_at, 1, 'infinity') OVER (PARTITION BY offer_id ORDER BY observed_at, batch)
            AS next_seen
    FROM (
        SELECT offer_id, assignment, batch, observed_at FROM sightings
        UNION ALL
        SELECT s.offer_id, t.assignment, m.batch, s.last_seen
        FROM old_offer_states s
        JOIN manifests m USING (batch_id)
        JOIN assignments t ON t.attributes_id = s.attributes_id
            AND t.since <= s.last_seen AND s.last_seen < t.until
        WHERE s.status = 'listed'
    )
    SEMI JOIN may_have_left USING (offer_id)
),

-- The shop still showed these, though no offer came of them: rejected rows, and card sightings whose
-- page has several offers.
unused_sightings AS (
    SELECT
        o.batch,
        coalesce('url:' || j.page, 'url:' || u.own_url, 'sku:' || o.sku, 'name:' || o.name) AS lookup_key
    FROM rejected_rows o
    LEFT JOIN other_urls u USING (site, url, canonical_url)
    LEFT JOIN joined_urls j ON j.site = o.site AND j.page_url = u.own_url
    WHERE NOT is_doubtful
    UNION
    -- Only the price is in doubt, so the offer is known under another URL too.
    SELECT o.batch, unnest(['url:' || u.claimed_url, 'sku:' || o.sku])
    FROM rejected_rows o
    LEFT JOIN other_urls u USING (site, url, canonical_url)
    WHERE is_doubtful
    UNION
    SELECT f.batch, 'url:' || t.page_url
    FROM new_facts f
    JOIN new_assignments t ON t.attributes_id = f.attributes_id
        AND t.since <= f.observed_at AND f.observed_at < t.until
    WHERE t.offer_id IS NULL
),

-- Only a sighting that a complete batch followed before the next one can end in an absence.
followed AS (
    SELECT s.*, m.site, m.scope
    FROM seen s
    JOIN manifests m USING (batch)
    ASOF JOIN complete_batches c ON c.site = m.site AND c.scope = m.scope AND c.began > s.observed_at
    WHERE c.began < s.next_seen
),

absences AS (
    SELECT s.offer_id, s.observed_at AS last_seen, c.observed_to AS delisted_at
    FROM followed s
    JOIN complete_batches c
        ON c.site = s.site AND c.scope = s.scope AND c.batch <> s.batch
        AND c.began > s.observed_at AND c.observed_to < s.next_seen
    ANTI JOIN (SELECT assignment, batch FROM lookup_keys JOIN unused_sightings USING (lookup_key)) g
        ON g.assignment = s.assignment AND g.batch = c.batch
),

withdrawn AS (
    SELECT offer_id, observed_at AS last_seen, withdrawn_at AS delisted_at
    FROM withdrawals
    JOIN seen USING (offer_id)
    WHERE observed_at < withdrawn_at AND withdrawn_at < next_seen
)

SELECT offer_id, min(delisted_at) AS delisted_at
FROM (FROM absences UNION ALL FROM withdrawn)
GROUP BY offer_id, last_seen;
