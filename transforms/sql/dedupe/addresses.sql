-- Old and new together, each look with the address that it stands for.
CREATE VIEW facts AS
SELECT look, moment, observed_at, price FROM new_facts
UNION ALL
SELECT look, moment, observed_at, price FROM old_witnesses;

CREATE TABLE placed_looks AS
WITH parsed AS (
    SELECT l.*, u.own_address, u.claimed_address, u.options
    FROM (FROM old_looks UNION ALL BY NAME FROM new_looks ANTI JOIN old_looks USING (look)) l
    LEFT JOIN parsed_urls u USING (url, canonical_url)
),

contested AS (
    FROM parsed
    WINDOW claim AS (PARTITION BY site, claimed_address)
    QUALIFY min(own_address) OVER claim <> max(own_address) OVER claim
),

-- A faulty template names one canonical page, such as the category, for different products.
false_claims AS (
    SELECT site, claimed_address
    FROM (
        SELECT site, claimed_address, batch, min(name) AS name
        FROM contested
        JOIN new_facts USING (look)
        GROUP BY site, claimed_address, batch, own_address
    )
    GROUP BY site, claimed_address, batch
    HAVING min(name) <> max(name)
    UNION
    SELECT site, claimed_address FROM parsed WHERE false_claim
)

SELECT
    l.* EXCLUDE (claimed_address) REPLACE (f.site IS NOT NULL AS false_claim),
    if(f.site IS NULL, l.claimed_address, l.own_address) AS address
FROM parsed l
LEFT JOIN false_claims f ON f.site = l.site AND f.claimed_address = l.claimed_address;

-- The addresses that URL rules join. Their key may be no address, so two real ones stand for it. The
-- oldest names the page, as it then keeps its id when the rule goes; the shortest is shown.
CREATE TABLE joined_addresses AS
WITH pages AS (
    SELECT
        site,
        page_key,
        arg_min(k.address, (kind = 'card', k.address <> l.address, since, k.address)) AS page,
        arg_min(k.address, (kind = 'card', k.address <> l.address, length(k.address), since, k.address))
            AS shortest
    FROM (SELECT *, unnest([address, own_address]) AS known_as FROM placed_looks) l
    JOIN page_keys k USING (site)
    WHERE k.address = l.known_as
    GROUP BY site, page_key
)

SELECT site, address, page, shortest FROM page_keys JOIN pages USING (site, page_key);

CREATE VIEW looks AS
SELECT
    l.* REPLACE (coalesce(j.shortest, l.address) AS address),
    coalesce(j.page, l.address) AS page,
    coalesce(own.page, l.own_address) AS own_page
FROM placed_looks l
LEFT JOIN joined_addresses j ON j.site = l.site AND j.address = l.address
LEFT JOIN joined_addresses own ON own.site = l.site AND own.address = l.own_address;

-- Where each address last redirected to.
CREATE TABLE redirects AS
SELECT site, url, arg_max(target, (fetched_at, target)) AS target, max(fetched_at) AS fetched_at
FROM (
    FROM old_redirects
    UNION ALL BY NAME
    SELECT site, url, detail AS target, fetched_at FROM fetches WHERE outcome = 'redirect'
)
GROUP BY site, url;
