-- One row per card's look and stretch of time: the offer on the page that it led to then.
CREATE TABLE card_pages AS
WITH RECURSIVE handles AS (
    SELECT DISTINCT site, handle, look, offer_key, address, since
    FROM offer_keys,
    unnest([
        'id:' || item_id, 'sku:' || sku, 'url:' || address, 'url:' || own_address,
        'url:' || own_page, 'url:' || page
    ]) AS h (handle)
    WHERE kind <> 'card' AND handle IS NOT NULL
        AND site IN (SELECT site FROM offer_keys WHERE kind = 'card')
),

-- A card's link is followed through redirects, until it comes to a page that was read.
links (look, site, url, hops) AS (
    SELECT look, site, own_address, 0 FROM offer_keys WHERE kind = 'card'
    UNION ALL
    SELECT l.look, l.site, r.target, hops + 1
    FROM links l
    JOIN redirects r USING (site, url)
    ANTI JOIN handles h ON h.site = l.site AND h.handle = 'url:' || l.url
    WHERE hops < 10
),

-- A link that was spared by a URL rule leads to the page that was read in its place.
cards AS (
    SELECT k.look, k.site, k.stated_item, 'url:' || coalesce(j.page, l.url) AS link
    FROM offer_keys k
    JOIN (SELECT look, arg_max_null(url, hops) AS url FROM links GROUP BY look) l USING (look)
    LEFT JOIN joined_addresses j ON j.site = k.site AND j.address = l.url
),

steady AS (
    SELECT site, handle, min(offer_key) AS offer_key, arg_max(address, (since, address)) AS address
    FROM handles
    GROUP BY site, handle
    HAVING min(offer_key) = max(offer_key)
),

-- What each way of naming a page led to, from each moment on. NULL: to several offers.
moments AS (
    SELECT
        site,
        handle,
        if(min(offer_key) = max(offer_key), min(offer_key), NULL) AS offer_key,
        min(address) AS address,
        min(observed_at) AS seen
    FROM handles
    ANTI JOIN steady USING (site, handle)
    JOIN facts USING (look)
    GROUP BY site, handle, moment
),

pages AS (
    SELECT *, '-infinity'::TIMESTAMP AS since FROM steady
    UNION ALL
    SELECT site, handle, offer_key, address, if(row_number() OVER in_time = 1, '-infinity', seen)
    FROM (FROM moments QUALIFY row_number() OVER (PARTITION BY site, handle, seen ORDER BY offer_key, address) = 1)
    WINDOW in_time AS (PARTITION BY site, handle ORDER BY seen)
    QUALIFY (offer_key, address) IS DISTINCT FROM lag((offer_key, address)) OVER in_time
),

turns AS (
    SELECT c.*, p.since FROM cards c JOIN pages p ON p.site = c.site AND p.handle = c.stated_item
    UNION
    SELECT c.*, p.since FROM cards c JOIN pages p ON p.site = c.site AND p.handle = c.link
)

SELECT
    t.look,
    t.since,
    lead(t.since, 1, 'infinity') OVER (PARTITION BY t.look ORDER BY t.since) AS until,
    -- NULL: a card for a page of several offers does not say whose price it shows.
    coalesce(by_item.offer_key, by_link.offer_key) AS offer_key,
    if(by_item.offer_key <> by_link.offer_key, NULL, by_link.address) AS address
FROM turns t
ASOF LEFT JOIN pages by_item
    ON by_item.site = t.site AND by_item.handle = t.stated_item AND by_item.since <= t.since
ASOF LEFT JOIN pages by_link
    ON by_link.site = t.site AND by_link.handle = t.link AND by_link.since <= t.since;

-- The names by which the ledger knows an offer. Any one of them carries its id, so the id outlasts
-- a change of key: a SKU that appears, a corrected reading, a new URL rule.
CREATE TABLE offer_members AS
WITH firsts AS (
    SELECT
        offer_key, site, stated_item, qualifiers, own_address,
        arg_min(url, (since, url)) AS url,
        arg_min(name, (since, name)) AS name,
        min(since) AS since
    FROM offer_keys
    ANTI JOIN card_pages USING (look)
    GROUP BY ALL
)

SELECT md5(member) AS member, min(offer_key) AS cluster, min(since) AS since
FROM firsts, unnest([
    'key:' || offer_key,
    'named:' || key_of([site, stated_item, qualifiers, name]),
    'at:' || key_of([site, qualifiers, '']) || url,
    'page:' || key_of([site, '']) || url,
    'page:' || key_of([site, '']) || own_address
]) AS members (member)
WHERE member IS NOT NULL
GROUP BY member
HAVING min(offer_key) = max(offer_key);
