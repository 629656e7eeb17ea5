-- The addresses to which URL rules are yet to be applied. Keys last while a site's rules do.
CREATE VIEW kept_keys AS
FROM base_page_keys WHERE site IN (SELECT site FROM ruled_sites WHERE kept);

CREATE VIEW unkeyed AS
WITH raw_urls AS (
    SELECT site, url, canonical_url FROM all_observations SEMI JOIN ruled_sites USING (site)
    UNION
    SELECT site, url, '' FROM fetches SEMI JOIN ruled_sites USING (site) WHERE outcome = 'gone'
),

addresses AS (
    SELECT site, unnest([own_address, claimed_address]) AS address
    FROM raw_urls
    JOIN parsed_urls USING (url, canonical_url)
    UNION
    SELECT site, detail FROM fetches SEMI JOIN ruled_sites USING (site) WHERE outcome = 'redirect'
)

FROM addresses WHERE address IS NOT NULL
EXCEPT
SELECT site, address FROM kept_keys;
