-- Finds the page of each new set of attributes, and of its neighbours, by canonical links and learned URL rules.
CREATE VIEW facts AS
SELECT attributes_id, moment, observed_at, price FROM new_facts
UNION ALL
SELECT attributes_id, moment, observed_at, price FROM old_evidence;

CREATE TABLE parsed AS
SELECT *, false AS false_claim FROM arrivals WHERE attributes_id IS NOT NULL
UNION ALL BY NAME
FROM old_attributes
JOIN (
    SELECT attributes_id, false_claim, links
    FROM old_assignments
    WHERE since = '-infinity' AND attributes_id IN (FROM neighbours)
) USING (attributes_id)
LEFT JOIN parsed_urls USING (site, url, canonical_url);

-- Those of rejected rows and gone pages.
CREATE TABLE other_urls AS
SELECT DISTINCT site, url, canonical_url, own_url, claimed_url FROM arrivals WHERE attributes_id IS NULL;

DROP TABLE arrivals;

CREATE TABLE shared_claims AS
SELECT attributes_id, site, claimed_url, own_url, name
FROM parsed
SEMI JOIN (FROM parsed WHERE claimed_url <> own_url) USING (site, claimed_url)
WINDOW claim AS (PARTITION BY site, claimed_url)
QUALIFY min(own_url) OVER claim <> max(own_url) OVER claim;

-- A faulty template names one canonical page, such as the category, for different products.
CREATE TABLE false_claims AS (
    SELECT site, claimed_url
    FROM (
        SELECT site, claimed_url, batch, min(name) AS name
        FROM shared_claims
        JOIN new_facts USING (attributes_id)
        GROUP BY site, claimed_url, batch, own_url
    )
    GROUP BY site, claimed_url, batch
    HAVING min(name) <> max(name)
    UNION
    SELECT site, claimed_url FROM parsed WHERE false_claim
);

CREATE VIEW attributes_with_urls AS
SELECT
    l.* EXCLUDE (claimed_url, links) REPLACE (f.site IS NOT NULL AS false_claim),
    if(f.site IS NULL, l.claimed_url, l.own_url) AS page_url
FROM parsed l
LEFT JOIN false_claims f ON f.site = l.site AND f.claimed_url = l.claimed_url;

-- The URLs that rules join. Their key may not be a real URL, so two real ones stand for it. The oldest
-- names the page, as the offer then keeps its id when the rule goes. The shortest is shown.
CREATE TABLE joined_urls AS
WITH pages AS (
    SELECT
        site,
        page_key,
        arg_min(k.page_url, (kind = 'card', k.page_url <> l.page_url, since, k.page_url)) AS page,
        arg_min(k.page_url, (kind = 'card', k.page_url <> l.page_url, length(k.page_url), since, k.page_url))
            AS shortest
    FROM (SELECT *, unnest([page_url, own_url]) AS known_as FROM attributes_with_urls) l
    JOIN page_keys k USING (site)
    WHERE k.page_url = l.known_as
    GROUP BY site, page_key
)

SELECT site, page_url, page, shortest FROM page_keys JOIN pages USING (site, page_key);

CREATE VIEW attributes_with_pages AS
SELECT
    l.* REPLACE (coalesce(j.shortest, l.page_url) AS page_url),
    coalesce(j.page, l.page_url) AS page,
    coalesce(own.page, l.own_url) AS own_page
FROM attributes_with_urls l
LEFT JOIN joined_urls j ON j.site = l.site AND j.page_url = l.page_url
LEFT JOIN joined_urls own ON own.site = l.site AND own.page_url = l.own_url;
