-- One row per sighting that belongs to an offer, with that offer's key.
--
-- Variants may share a SKU, and different items a name. Sightings of one item that disagree at the
-- same moment are told apart by what they disagree on. They must do so at least half of the time,
-- or one edit in the middle of a crawl would split an offer for good.
CREATE TABLE offer_keys AS
WITH descriptions AS (
    SELECT
        site, item, qualifiers,
        coalesce(min(name) <> max(name), false) AS by_name,
        coalesce(min(gtin) <> max(gtin), false) AS by_gtin,
        coalesce(min(mpn) <> max(mpn), false) AS by_mpn,
        coalesce(min(currency) <> max(currency), false) AS by_currency,
        coalesce(min(nullif(options, '')) <> max(options), false) AS by_options
    FROM sightings
    WHERE kind <> 'card'
    GROUP BY site, item, qualifiers, moment
    HAVING count(*) > 1
),

clashes AS (
    SELECT site, item, qualifiers, avg(COLUMNS('^by_')::INTEGER) >= 0.5
    FROM descriptions
    GROUP BY site, item, qualifiers
),

described AS (
    SELECT
        s.*,
        key_of([
            site, item, qualifiers, if(by_name, name, NULL), if(by_gtin, gtin, NULL),
            if(by_mpn, mpn, NULL), if(by_currency, currency, NULL), if(by_options, options, NULL)
        ]) AS description
    FROM sightings s
    LEFT JOIN clashes USING (site, item, qualifiers)
),

-- Alike in all but price and address: variants that only the address tells apart.
priced_by_address AS (
    SELECT description
    FROM (
        SELECT description, coalesce(min(price) <> max(price), false) AS differs
        FROM described
        WHERE kind <> 'card'
        GROUP BY description, moment
        HAVING min(own_address) <> max(own_address)
    )
    GROUP BY description
    HAVING avg(differs::INTEGER) >= 0.5
),

keyed AS (
    SELECT
        s.* EXCLUDE (description) REPLACE (
            if(p.description IS NULL, s.address, s.own_address) AS address
        ),
        key_of([s.description, if(p.description IS NULL, NULL, s.own_address)]) AS offer_key
    FROM described s
    LEFT JOIN priced_by_address p USING (description)
),

-- What each way of naming a page led to, from each moment on. NULL: to several offers.
pages AS (
    SELECT
        site,
        handle,
        if(min(offer_key) = max(offer_key), min(offer_key), NULL) AS offer_key,
        min(address) AS address,
        min(min(observed_at)) OVER (PARTITION BY site, handle) AS first_read,
        if(min(observed_at) = first_read, '-infinity', min(observed_at)) AS since
    FROM keyed, unnest([
        'id:' || item_id, 'sku:' || sku, 'url:' || address, 'url:' || own_address
    ]) AS handles (handle)
    WHERE kind <> 'card' AND handle IS NOT NULL
    GROUP BY site, handle, moment
),

-- A card's link may redirect to its page, after the crawler has tidied it. A link where a page was
-- once read stays with that page: shops also send a withdrawn product's link to its successor.
linked_cards AS (
    SELECT c.*, 'url:' || coalesce(further.target, r.target, c.own_address) AS link
    FROM keyed c
    LEFT JOIN (
        FROM redirects ANTI JOIN pages ON pages.site = redirects.site AND handle = 'url:' || url
    ) r ON r.site = c.site AND r.url = c.own_address
    LEFT JOIN redirects further ON further.site = c.site AND further.url = r.target
    WHERE c.kind = 'card'
),

cards AS (
    SELECT
        c.* EXCLUDE (link) REPLACE (
            coalesce(by_item.offer_key, by_url.offer_key, c.offer_key) AS offer_key,
            coalesce(if(by_item.offer_key IS NULL, by_url.address, by_item.address), c.address)
                AS address
        )
    FROM linked_cards c
    ASOF LEFT JOIN pages by_item
        ON by_item.site = c.site AND by_item.handle = c.stated_item
        AND by_item.since <= c.observed_at
    ASOF LEFT JOIN pages by_url
        ON by_url.site = c.site AND by_url.handle = c.link
        AND by_url.since <= c.observed_at
    -- A card for a page of several offers does not say whose price it shows.
    WHERE coalesce(by_item.offer_key, by_url.offer_key) IS NOT NULL
        OR coalesce(by_item.handle, by_url.handle) IS NULL
)

FROM keyed WHERE kind <> 'card'
UNION ALL BY NAME
FROM cards;

-- The names by which the ledger knows an offer. Any one of them carries its id, so the id outlasts
-- a change of key: a SKU that appears, a corrected reading, a new URL rule.
CREATE TABLE offer_members AS
WITH firsts AS (
    SELECT
        offer_key, site, stated_item, qualifiers,
        arg_min(url, (observed_at, batch_id, "row")) AS url,
        arg_min(name, (observed_at, batch_id, "row")) AS name,
        min(observed_at) AS since
    FROM offer_keys
    GROUP BY offer_key, site, stated_item, qualifiers, own_address
)

SELECT md5(member) AS member, min(offer_key) AS cluster, min(since) AS since
FROM firsts, unnest([
    'key:' || offer_key,
    'named:' || key_of([site, stated_item, qualifiers, name]),
    'at:' || key_of([site, qualifiers, '']) || url,
    'page:' || key_of([site, '']) || url
]) AS members (member)
WHERE member IS NOT NULL
GROUP BY member
HAVING min(offer_key) = max(offer_key);
