-- The URLs to which URL rules are yet to be applied. Keys last while a site's rules do.
CREATE VIEW kept_keys AS FROM base_page_keys SEMI JOIN same_rule_sites USING (site);

CREATE VIEW unkeyed_urls AS
WITH raw_urls AS (
    SELECT site, url, canonical_url FROM all_observations SEMI JOIN sites_with_rules USING (site)
    UNION
    SELECT site, url, '' FROM fetches SEMI JOIN sites_with_rules USING (site) WHERE outcome = 'gone'
),

page_urls AS (
    SELECT site, unnest([own_url, claimed_url]) AS page_url
    FROM raw_urls
    JOIN parsed_urls USING (site, url, canonical_url)
    UNION
    SELECT site, detail FROM fetches SEMI JOIN sites_with_rules USING (site) WHERE outcome = 'redirect'
)

FROM page_urls WHERE page_url IS NOT NULL
EXCEPT
SELECT site, page_url FROM kept_keys;
