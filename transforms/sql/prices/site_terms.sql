-- A site's rule is in the currency of most of its prices, and says nothing of any other, unless it is "free".
CREATE TEMP TABLE shipping_rules AS
SELECT site, currency, flat, free_over
FROM (
    SELECT site, currency, count(*) FILTER (status = 'listed') AS listed
    FROM offer_states
    WHERE currency IS NOT NULL
    GROUP BY site, currency
)
JOIN site_terms USING (site)
QUALIFY flat = 0 OR count(*) OVER (PARTITION BY site ORDER BY listed DESC) = 1;

CREATE TEMP TABLE tax_bases AS
SELECT site, coalesce(arg_max(m.tax_included, batch_id), min(t.tax_included)) AS tax_included
FROM manifests m
LEFT JOIN site_terms t USING (site)
WHERE status = 'published'
GROUP BY site;
