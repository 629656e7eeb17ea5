-- Finds the page of each set of attributes, old or new, by canonical links and learned URL rules.
CREATE VIEW facts AS
SELECT attributes_id, moment, observed_at, price FROM new_facts
UNION ALL
SELECT attributes_id, moment, observed_at, price FROM old_evidence;

CREATE TABLE attributes_with_urls AS
WITH parsed AS (
    SELECT l.*, u.own_url, u.claimed_url, u.options
    FROM (
        FROM old_attributes
        UNION ALL BY NAME
        FROM new_attributes ANTI JOIN old_attributes USING (attributes_id)
    ) l
    LEFT JOIN parsed_urls u USING (site, url, canonical_url)
),

shared_claims AS (
    FROM parsed
    WINDOW claim AS (PARTITION BY site, claimed_url)
    QUALIFY min(own_url) OVER claim <> max(own_url) OVER claim
),

-- A faulty template names one canonical page, such as the category, for different products.
false_claims AS (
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
)

SELECT
    l.* EXCLUDE (claimed_url) REPLACE (f.site IS NOT NULL AS false_claim),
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

CREATE VIEW attributes AS
SELECT
    l.* REPLACE (coalesce(j.shortest, l.page_url) AS page_url),
    coalesce(j.page, l.page_url) AS page,
    coalesce(own.page, l.own_url) AS own_page
FROM attributes_with_urls l
LEFT JOIN joined_urls j ON j.site = l.site AND j.page_url = l.page_url
LEFT JOIN joined_urls own ON own.site = l.site AND own.page_url = l.own_url;

-- Where each URL last redirected to.
CREATE TABLE redirects AS
SELECT site, url, arg_max(target, (fetched_at, target)) AS target, max(fetched_at) AS fetched_at
FROM (
    FROM old_redirects
    UNION ALL BY NAME
    SELECT site, url, detail AS target, fetched_at FROM fetches WHERE outcome = 'redirect'
)
GROUP BY site, url;
