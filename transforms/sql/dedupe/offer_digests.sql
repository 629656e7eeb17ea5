-- One row per offer, which changes with its state or any of its spans. So the marts can tell what
-- has changed without reading either. A struct of NULLs would have the hash of NULL.
CREATE VIEW offer_digests AS
SELECT site, offer_id, hash(sum(hash(digest))) AS digest
FROM (
    SELECT site, offer_id, hash(page_reading IS NULL, $offer_states) AS digest FROM offer_states
    UNION ALL
    SELECT site, offer_id, hash(last_card IS NULL, $spans) FROM spans
)
GROUP BY site, offer_id;
