CREATE TABLE comparison_gaps AS
WITH own AS (
    SELECT
        getvariable('own_site') AS site,
        offer_id,
        unnest([
            i.reason,
            if(offer_id IN (SELECT own_offer_id FROM work.rival_offers), NULL, 'no match'),
            if(lacks_rate, 'no exchange rate for cost or MAP', NULL),
            if(cost IS NOT NULL AND tax_factor IS NULL, 'no tax rate for margin', NULL),
            if(i.shipping IS NULL AND rival_count > 0, 'shipping unknown', NULL)
        ]) AS reason
    FROM work.own_items i
    JOIN (SELECT offer_id, rival_count FROM price_position) USING (offer_id)
),

gaps AS (
    SELECT site, offer_id, coalesce(reason, if(shipping IS NULL, 'shipping unknown', NULL)) AS reason
    FROM work.rival_offers
    UNION ALL
    FROM own
)

SELECT
    site, reason,
    count(DISTINCT offer_id) AS offers,
    reason NOT IN ('shipping unknown', 'no tax rate for margin', 'no exchange rate for cost or MAP') AS left_out,
    site = getvariable('own_site') AS own
FROM gaps
WHERE reason IS NOT NULL
GROUP BY site, reason
ORDER BY site, reason;

COMMENT ON TABLE comparison_gaps IS 'One row per site and reason why some of its offers are not compared in full with own_site. Of a rival, only the listed offers of your products count.';
COMMENT ON COLUMN comparison_gaps.site IS 'A rival, or own_site.';
COMMENT ON COLUMN comparison_gaps.reason IS 'For a rival''s offer, the first of: sold out, pre-order, no price, stale, flagged, used, wholesale, price range, bad site file, no tax basis, no tax rate, no exchange rate, shipping unknown. For yours, each of: no match, no price, stale, flagged, shipping unknown, no tax rate for margin, no exchange rate for cost or MAP.';
COMMENT ON COLUMN comparison_gaps.offers IS 'How many offers that is.';
COMMENT ON COLUMN comparison_gaps.left_out IS 'Whether their prices are left out of the comparison. If not, they are compared without what is unknown.';
COMMENT ON COLUMN comparison_gaps.own IS 'Whether the site is own_site.';
