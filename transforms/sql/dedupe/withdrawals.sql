-- One row per offer and moment at which it was read from more than a card. An offer that only cards
-- have shown has one row, before all time.
CREATE TABLE full_readings AS
WITH readings AS (
    SELECT offer_id, max(observed_at) AS read_at, min(name) AS name, list(DISTINCT assignment) AS assignments
    FROM facts
    JOIN assignments USING (attributes_id)
    WHERE kind <> 'card'
    GROUP BY offer_id, moment
    UNION ALL
    SELECT offer_id, '-infinity'::TIMESTAMP, NULL, list(assignment)
    FROM assignments
    GROUP BY offer_id
    HAVING bool_and(kind = 'card')
)

SELECT offer_id, read_at, min(name) AS name, flatten(list(assignments)) AS assignments,
    lead(read_at, 1, 'infinity') OVER (PARTITION BY offer_id ORDER BY read_at) AS next_read
FROM readings
WHERE offer_id IS NOT NULL
GROUP BY offer_id, read_at;

-- Each new card, with the full reading before it.
CREATE TABLE card_sightings AS
SELECT s.*, coalesce(r.read_at, '-infinity') AS read_at, r.name AS page_name
FROM (FROM sightings WHERE is_card) s
ASOF LEFT JOIN full_readings r ON r.offer_id = s.offer_id AND r.read_at <= s.observed_at;

-- A page stands for the variants at its ?variant= URLs too.
CREATE TABLE lookup_keys AS
SELECT assignment, site, unnest(list_distinct([
    'url:' || page_url, 'url:' || own_url, 'url:' || page, 'url:' || own_page,
    'sku:' || sku, 'name:' || name, 'url:' || without_options(own_url, options)
])) AS lookup_key
FROM assignments;

-- One row per full reading after which the offer's page withdrew it: the page was gone, or was read
-- without it, or redirected to a page that was.
CREATE TABLE withdrawals AS
WITH gone AS (
    SELECT assignment, batch, fetched_at
    FROM fetches f
    JOIN parsed_urls u ON u.site = f.site AND u.url = f.url AND u.canonical_url = ''
    LEFT JOIN joined_urls j ON j.site = f.site AND j.page_url = u.own_url
    JOIN lookup_keys p ON p.site = f.site AND p.lookup_key = 'url:' || coalesce(j.page, u.own_url)
    WHERE f.outcome = 'gone'
),

-- A page with a rejected row may have shown the offer in it.
sound_pages AS (
    SELECT batch, source AS url FROM all_observations WHERE kind = 'page' GROUP BY ALL HAVING NOT bool_or(rejected)
),

reread AS (
    SELECT assignment, f.batch, fetched_at
    FROM fetches f
    SEMI JOIN sound_pages p ON p.batch = f.batch AND p.url = if(outcome = 'redirect', detail, f.url)
    JOIN assignments t ON t.site = f.site AND t.shown_on = f.url
    WHERE outcome IN ('product', 'redirect')
),

-- Most pages are read with their offers, and these are spared the search through time.
answers AS (
    SELECT a.*, offer_id, page_url
    FROM (FROM gone UNION ALL FROM reread) a
    JOIN assignments t USING (assignment)
    ANTI JOIN (FROM sightings WHERE NOT is_card) USING (offer_id, batch)
),

card_links AS (
    SELECT offer_id, batch, assignment, page_url, read_at FROM card_sightings JOIN assignments USING (assignment, offer_id)
),

withdrawn AS (
    SELECT a.offer_id, read_at, a.batch, fetched_at
    FROM answers a
    JOIN assignments t USING (assignment)
    JOIN full_readings r ON r.offer_id = a.offer_id AND read_at < fetched_at AND fetched_at < next_read
    -- One dead URL withdraws nothing while a card leads to another.
    ANTI JOIN card_links c ON c.offer_id = a.offer_id AND c.batch = a.batch AND c.page_url <> a.page_url
    WHERE list_contains(r.assignments, a.assignment) AND t.began < fetched_at
    UNION ALL
    SELECT offer_id, read_at, batch, fetched_at FROM answers JOIN card_links USING (offer_id, batch, assignment)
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
