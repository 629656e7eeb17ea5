-- Distinct offers in each batch. A card stands for the offers that its page is known to show, so
-- that a crawl of listings is as large as a crawl of the same products' pages.
WITH page_offers AS (
    SELECT DISTINCT unnest(pages) AS page, offer FROM sightings WHERE kind = 'page'
),
shown AS (
    SELECT DISTINCT batch_id, offer, CASE kind WHEN 'card' THEN pages[1] END AS page
    FROM sightings
)
SELECT batch_id, count(DISTINCT coalesce(page_offers.offer, shown.offer))
FROM shown
LEFT JOIN page_offers USING (page)
GROUP BY batch_id
