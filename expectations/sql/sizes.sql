-- Distinct offers in each batch. A card stands for the offers that its page is known to show, so
-- that a crawl of listings is as large as a crawl of the same products' pages.
WITH pages AS (
    SELECT DISTINCT unnest(addresses) AS address, offer FROM sightings WHERE kind = 'page'
),
shown AS (
    SELECT DISTINCT batch_id, offer, CASE kind WHEN 'card' THEN addresses[1] END AS address
    FROM sightings
)
SELECT batch_id, count(DISTINCT coalesce(pages.offer, shown.offer))
FROM shown
LEFT JOIN pages USING (address)
GROUP BY batch_id
