-- A page stands for the variants at its ?variant= URLs too.
CREATE VIEW lookup_keys AS
SELECT assignment, t.site, unnest([
    'url:' || t.page_url, 'url:' || own_url, 'url:' || page, 'url:' || own_page,
    'sku:' || sku, 'name:' || name, 'url:' || without_options(own_url, options)
]) AS lookup_key
FROM new_assignments t
JOIN stated_keys USING (attributes_id);

-- The answers of pages that were gone, or did not show an offer that they once had.
CREATE TABLE missed_offers AS
WITH gone AS (
    SELECT DISTINCT assignment, batch, fetched_at
    FROM fetches f
    JOIN other_urls u ON u.site = f.site AND u.url = f.url AND u.canonical_url = ''
    LEFT JOIN joined_urls j ON j.site = f.site AND j.page_url = u.own_url
    JOIN lookup_keys p ON p.site = f.site AND p.lookup_key = 'url:' || coalesce(j.page, u.own_url)
    WHERE f.outcome = 'gone'
),

reread AS (
    SELECT assignment, batch, fetched_at, link_of(f.site, 'url', if(outcome = 'redirect', detail, url)) AS read_page
    FROM fetches f
    JOIN assignments t ON t.shown_on = link_of(f.site, 'url', url)
    WHERE outcome = 'product' OR (outcome = 'redirect' AND detail IS NOT NULL)
),

unseen AS MATERIALIZED (
    SELECT a.*, offer_id, page_url
    FROM (FROM gone UNION ALL BY NAME FROM reread) a
    JOIN assignments t USING (assignment)
    ANTI JOIN (FROM sightings WHERE NOT is_card) USING (offer_id, batch)
),

-- A page with a rejected row may have shown the offer in it.
sound_pages AS (
    SELECT batch, read_page
    FROM (SELECT batch, link_of(site, 'url', source) AS read_page, rejected FROM all_observations WHERE kind = 'page')
    SEMI JOIN unseen USING (batch, read_page)
    GROUP BY ALL
    HAVING NOT bool_or(rejected)
)

FROM unseen WHERE read_page IS NULL
UNION ALL
FROM unseen SEMI JOIN sound_pages USING (batch, read_page);

-- When each of those offers, and each that has a new card, was read from more than a card, and from
-- which sets of attributes. An offer that only cards have shown was read before all time.
CREATE TABLE page_readings AS
WITH wanted AS (
    SELECT offer_id, assignment, attributes_id, kind
    FROM assignments
    WHERE offer_id IN (SELECT offer_id FROM missed_offers UNION SELECT offer_id FROM sightings WHERE is_card)
)

SELECT DISTINCT offer_id, assignment, attributes_id, max(observed_at) OVER (PARTITION BY offer_id, moment) AS read_at
FROM facts
JOIN wanted USING (attributes_id)
WHERE kind <> 'card'
UNION ALL
SELECT offer_id, assignment, NULL, '-infinity'::TIMESTAMP
FROM wanted
ANTI JOIN (FROM wanted WHERE kind IS DISTINCT FROM 'card') USING (offer_id);

CREATE TABLE full_readings AS
SELECT *, lead(read_at, 1, 'infinity') OVER (PARTITION BY offer_id ORDER BY read_at) AS next_read
FROM (SELECT DISTINCT offer_id, read_at FROM page_readings);

-- Each new card, with the full reading before it.
CREATE TABLE card_sightings AS
SELECT s.offer_id, assignment, batch, "row", observed_at, coalesce(r.read_at, '-infinity') AS read_at
FROM (FROM sightings WHERE is_card) s
ASOF LEFT JOIN full_readings r ON r.offer_id = s.offer_id AND r.read_at <= s.observed_at;

-- One row per full reading after which the offer's page withdrew it: the page was gone, or was read
-- without it, or redirected to a page that was.
CREATE TABLE withdrawals AS
WITH card_links AS (
    SELECT offer_id, batch, assignment, page_url, read_at FROM card_sightings JOIN assignments USING (assignment, offer_id)
),

withdrawn AS (
    SELECT a.offer_id, read_at, a.batch, fetched_at
    FROM missed_offers a
    JOIN assignments t USING (assignment)
    JOIN full_readings r ON r.offer_id = a.offer_id AND read_at < fetched_at AND fetched_at < next_read
    -- One dead URL withdraws nothing while a card leads to another.
    ANTI JOIN card_links c ON c.offer_id = a.offer_id AND c.batch = a.batch AND c.page_url <> a.page_url
    SEMI JOIN page_readings p ON p.assignment = a.assignment AND p.read_at = r.read_at
    WHERE t.began < fetched_at
    UNION ALL
    SELECT offer_id, read_at, batch, fetched_at FROM missed_offers JOIN card_links USING (offer_id, batch, assignment)
)

SELECT site, offer_id, read_at, min(began) AS began, min(withdrawn_at) AS withdrawn_at
FROM (
    SELECT site, offer_id, read_at, least(observed_from, fetched_at) AS began, fetched_at AS withdrawn_at
    FROM withdrawn
    JOIN manifests USING (batch)
    UNION ALL BY NAME
    FROM old_withdrawals
)
GROUP BY site, offer_id, read_at;

-- The page wins over its card, whichever the crawl read first. Only the page can relist the offer.
DELETE FROM sightings s
USING card_sightings c JOIN withdrawals w USING (offer_id, read_at)
WHERE s.batch = c.batch AND s."row" = c."row" AND c.observed_at >= w.began;
