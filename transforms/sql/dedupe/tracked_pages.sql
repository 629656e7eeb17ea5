-- What the pages of the sites with tracked URLs have answered. One row per URL and kind of answer.
CREATE TABLE page_answers AS
WITH answers AS (
    SELECT
        f.site, url, outcome, if(outcome = 'redirect', detail, NULL) AS target,
        fetched_at AS first_at, fetched_at AS last_at, observed_from AS began,
        if(outcome IN ('product', 'listing', 'other'), NULL, detail) AS detail
    FROM fetches f
    JOIN manifests USING (batch)
    WHERE f.site IN (FROM tracked_sites) AND target IS DISTINCT FROM url
    UNION ALL BY NAME
    FROM old_page_answers
)

SELECT
    site, url, outcome, target, min(first_at) AS first_at,
    unnest(max({last_at: last_at, began: began, detail: detail}))
FROM answers
GROUP BY site, url, outcome, target;

-- One row per product page of those sites and offer that it has shown.
CREATE TABLE page_offers AS
SELECT
    t.site, a.shown_on AS url, offer_id,
    arg_max(a.url, (observed_at, a.url)) AS offer_url,
    min(observed_at) AS first_seen,
    max(observed_at) AS last_seen
FROM (FROM assignments WHERE site IN (FROM tracked_sites) AND shown_on IS NOT NULL AND offer_id IS NOT NULL) t
JOIN attributes a USING (attributes_id)
JOIN facts USING (attributes_id)
GROUP BY t.site, a.shown_on, offer_id;
