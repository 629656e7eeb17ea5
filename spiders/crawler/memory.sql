-- One row per address that has shown an offer or been a card's link, as it was last seen.
-- `keys` gives each URL the key of the page that it ends at.
WITH sightings AS (
    SELECT k.key, k.url AS address, o.*
    FROM observations o
    JOIN keys k ON k.url = if(o.kind = 'card', o.url, o.source)
    WHERE o.kind = 'card' OR o.source IN (SELECT url FROM fetches WHERE outcome = 'product')
),

pages AS (
    SELECT
        key,
        batch_id,
        max(observed_at) AS read_at,
        count(DISTINCT (item_id, sku, name, variant, seller, condition, price)) AS offers,
        arg_min(
            {
                price: price, currency: currency, list_price: list_price,
                availability: availability,
                item: concat_ws(
                    ' ', coalesce(item_id, sku, canonical_url, key), name, variant, price
                )
            },
            "row"
        ) AS main
    FROM sightings
    WHERE kind = 'page'
    GROUP BY key, batch_id
),

last_pages AS (
    SELECT key, arg_max(offers, read_at) AS offers, arg_max(main.item, read_at) AS item
    FROM pages
    GROUP BY key
),

-- Cards beside the page that was read in the same crawl. A card must not change or erase
-- what the page tells.
comparisons AS (
    SELECT
        key,
        p.read_at,
        bool_and(
            (
                c.price IS NOT DISTINCT FROM main.price
                OR (c.price IS NULL AND list_contains(c.unread, 'price'))
            )
            AND coalesce(c.currency = main.currency, true)
            AND (
                main.list_price IS NULL OR c.list_price IS NOT NULL
                OR list_contains(c.unread, 'list_price')
            )
            AND coalesce(c.availability = main.availability, true)
        ) AS agrees
    FROM sightings c
    JOIN pages p USING (key, batch_id)
    WHERE c.kind = 'card'
    GROUP BY ALL
),

last_comparisons AS (
    SELECT key, arg_max(agrees, read_at) AS agrees FROM comparisons GROUP BY key
),

latest AS (
    SELECT
        key,
        arg_max(address, observed_at) AS url,
        epoch(max(observed_at)) AS seen_at,
        arg_max([price, price_max], (observed_at, -"row"))
            FILTER (NOT list_contains(unread, 'price')) AS prices,
        arg_max(availability, (observed_at, -"row")) AS availability
    FROM sightings
    GROUP BY key
)

SELECT
    key,
    url,
    coalesce(item, key) AS item,
    coalesce(offers, 0) AS offers,
    coalesce(agrees, offers IS NULL) AS card_agrees,
    prices[1] AS price,
    prices[2] AS price_max,
    availability
FROM latest
LEFT JOIN last_pages USING (key)
LEFT JOIN last_comparisons USING (key)
ORDER BY seen_at, key
