-- One row per card's attributes and period: the offer on the page that it led to then.
INSERT INTO card_pages
WITH RECURSIVE lookup_keys AS (
    SELECT DISTINCT site, lookup_key, attributes_id, offer_key, page_url, since
    FROM offer_keys,
    unnest([
        'id:' || item_id, 'sku:' || sku, 'url:' || page_url, 'url:' || own_url,
        'url:' || own_page, 'url:' || page
    ]) AS h (lookup_key)
    WHERE kind <> 'card' AND lookup_key IS NOT NULL
        AND site IN (SELECT site FROM offer_keys WHERE kind = 'card')
),

-- A card's link is followed through redirects, until it comes to a page that was read.
links (attributes_id, site, url, hops) AS (
    SELECT attributes_id, site, own_url, 0 FROM offer_keys WHERE kind = 'card'
    UNION ALL
    SELECT l.attributes_id, l.site, r.target, hops + 1
    FROM links l
    JOIN redirects r USING (site, url)
    ANTI JOIN lookup_keys h ON h.site = l.site AND h.lookup_key = 'url:' || l.url
    WHERE hops < 10
),

-- A link that a URL rule skipped leads to the page that was read in its place.
linked_cards AS (
    SELECT k.attributes_id, k.site, k.stated_item, k.name, k.began, 'url:' || coalesce(j.page, l.url) AS link
    FROM offer_keys k
    JOIN (SELECT attributes_id, arg_max_null(url, hops) AS url FROM links GROUP BY ALL) l USING (attributes_id)
    LEFT JOIN joined_urls j ON j.site = k.site AND j.page_url = l.url
),

left_pages AS (
    SELECT site, own_url, list(DISTINCT name) AS names, max(observed_at) AS last_shown
    FROM offer_keys
    JOIN facts USING (attributes_id)
    WHERE site IN (SELECT site FROM linked_cards)
    GROUP BY site, own_url
    HAVING bool_or(kind = 'page')
),

-- Until a page is read at its new URL, its card leads to the URL that it left: one that bore the same
-- name, that redirects there or ends alike, and that has not been shown since.
moves AS (
    SELECT attributes_id, 'url:' || sole(own_url) AS former_link
    FROM (
        SELECT c.*, unnest([link[5:], url_ending(link)]) AS place
        FROM linked_cards c
        ANTI JOIN lookup_keys h ON h.site = c.site AND h.lookup_key = c.link
    )
    JOIN (
        SELECT p.*, unnest([r.target, url_ending(own_url)]) AS place
        FROM left_pages p
        LEFT JOIN redirects r ON r.site = p.site AND r.url = p.own_url
    ) USING (site, place)
    WHERE last_shown < began AND list_contains(names, name)
    GROUP BY attributes_id
),

cards AS (
    SELECT c.* REPLACE (coalesce(former_link, link) AS link), former_link IS NOT NULL AS has_moved
    FROM linked_cards c
    LEFT JOIN moves USING (attributes_id)
),

constant_pages AS (
    SELECT site, lookup_key, min(offer_key) AS offer_key, arg_max(page_url, (since, page_url)) AS page_url
    FROM lookup_keys
    GROUP BY site, lookup_key
    HAVING min(offer_key) = max(offer_key)
),

-- What each way of naming a page led to, from each moment on. NULL: to several offers.
moments AS (
    SELECT site, lookup_key, sole(offer_key) AS offer_key, min(page_url) AS page_url, min(observed_at) AS seen
    FROM lookup_keys
    ANTI JOIN constant_pages USING (site, lookup_key)
    JOIN facts USING (attributes_id)
    GROUP BY site, lookup_key, moment
),

pages AS (
    SELECT *, '-infinity'::TIMESTAMP AS since, false AS may_change FROM constant_pages
    UNION ALL
    SELECT site, lookup_key, offer_key, page_url, if(row_number() OVER in_time = 1, '-infinity', seen), true
    FROM (
        FROM moments
        QUALIFY row_number() OVER (PARTITION BY site, lookup_key, seen ORDER BY offer_key, page_url) = 1
    )
    WINDOW in_time AS (PARTITION BY site, lookup_key ORDER BY seen)
    QUALIFY (offer_key, page_url) IS DISTINCT FROM lag((offer_key, page_url)) OVER in_time
),

card_changes AS (
    SELECT c.*, p.since FROM cards c JOIN pages p ON p.site = c.site AND p.lookup_key = c.stated_item
    UNION
    SELECT c.*, p.since FROM cards c JOIN pages p ON p.site = c.site AND p.lookup_key = c.link
),

page_titles AS (
    SELECT offer_key, list(DISTINCT name) AS names, max(last_read) AS last_read
    FROM offer_keys
    JOIN (SELECT attributes_id, max(observed_at) AS last_read FROM facts GROUP BY ALL) USING (attributes_id)
    WHERE kind <> 'card'
    GROUP BY offer_key
),

periods AS (
    SELECT
        t.attributes_id, t.since,
        -- NULL: a card for a page of several offers does not say whose price it shows.
        coalesce(by_item.offer_key, by_link.offer_key) AS offer_key,
        if(by_item.offer_key <> by_link.offer_key, NULL, by_link.page_url) AS page_url,
        t.stated_item NOT LIKE 'url:%' AND by_item.offer_key IS NOT NULL AS by_code,
        t.name, t.began,
        has_moved OR coalesce(by_item.may_change, false) OR coalesce(by_link.may_change, false) AS may_change
    FROM card_changes t
    ASOF LEFT JOIN pages by_item
        ON by_item.site = t.site AND by_item.lookup_key = t.stated_item AND by_item.since <= t.since
    ASOF LEFT JOIN pages by_link
        ON by_link.site = t.site AND by_link.lookup_key = t.link AND by_link.since <= t.since
),

compared AS (
    SELECT
        *,
        CASE
            WHEN by_code OR list_contains(names, name) THEN true
            ELSE list_bool_or(list_transform(names, lambda other: names_fit(name, other)))
        END AS fits
    FROM periods
    LEFT JOIN page_titles USING (offer_key)
)

-- A card with another title than its page's may be for another product. It counts once the page has
-- been read since, unless it fits what the page sold at another time.
SELECT
    attributes_id, since,
    lead(since, 1, 'infinity') OVER (one_card ORDER BY since) AS until,
    if(fits IS NOT false OR (last_read >= began AND NOT bool_or(fits) OVER one_card), offer_key, NULL)
        AS offer_key,
    page_url,
    may_change OR fits IS false AS may_change
FROM compared
WINDOW one_card AS (PARTITION BY attributes_id);
