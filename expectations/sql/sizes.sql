-- Distinct offers in each batch. A card stands for the offers that its page is known to show, so
-- that a crawl of listings is as large as a crawl of the same products' pages.
WITH page_offers AS (
    SELECT DISTINCT unnest(pages) AS page, offer FROM sightings WHERE kind = 'page'
),
cards AS (
    SELECT DISTINCT batch_id, offer, pages[1] AS page FROM sightings WHERE kind = 'card'
),
shown AS (
    SELECT batch_id, offer FROM sightings WHERE kind <> 'card'
    UNION ALL
    SELECT batch_id, coalesce(page_offers.offer, cards.offer) FROM cards LEFT JOIN page_offers USING (page)
)
SELECT batch_id, count(DISTINCT offer) FROM shown GROUP BY batch_id
