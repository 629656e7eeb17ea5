-- The history after the crawl of crawl.sql, but for its rates: `asked` and `changed` are for them.
CREATE OR REPLACE TABLE touches AS
SELECT key, max(touched_at) AS touched_at, bool_or(requested) AS requested
FROM (
    SELECT key, days(fetched_at) AS touched_at, true AS requested FROM fetches JOIN keys USING (url)
    UNION ALL
    SELECT key, seen_at, false FROM read_cards
)
GROUP BY key;

CREATE OR REPLACE TABLE touched_pages AS FROM pages SEMI JOIN touches USING (key);

CREATE OR REPLACE TABLE met AS
WITH compared AS (
    SELECT
        key, touched_at, requested, o AS old, v AS visit, p AS page, c AS card,
        v.key IS NOT NULL AS answered,
        coalesce(p.offers, o.offers, 0) AS offer_count,
        CASE
            -- No card stands for a doubtful page, so every refresh reads the page again.
            WHEN p.is_doubtful THEN false
            -- Shops hide the card of what has sold out, so its return is news even if it shows no stock.
            WHEN c.key IS NULL AND o.agrees AND p.availability = 'out_of_stock' THEN false
            ELSE coalesce(c.agrees, o.agrees)
        END AS card_agrees,
        -- As `tells_price` in cards.py.
        coalesce(
            c.is_sound AND offer_count <= 1 AND coalesce(card_agrees, offer_count = 0)
            AND (
                (c.has_price AND c.price_max IS NULL)
                OR [c.price, c.price_max] IS NOT DISTINCT FROM [o.price, o.price_max]
                OR (p.key IS NOT NULL AND [c.price, c.price_max] IS NOT DISTINCT FROM [p.price, p.price_max])
            ),
            false
        ) AS card_prices,
        CASE
            WHEN NOT p.is_doubtful THEN {price: p.price, price_max: p.price_max, stock: coalesce(p.availability, c.availability), seen_at: p.seen_at}
            WHEN card_prices THEN {price: c.price, price_max: c.price_max, stock: c.availability, seen_at: c.seen_at}
        END AS shows,
        f.found_news
    FROM touches
    LEFT JOIN touched_pages o USING (key)
    LEFT JOIN visits v USING (key)
    LEFT JOIN read_pages p USING (key)
    LEFT JOIN read_cards c USING (key)
    LEFT JOIN finders f USING (key)
)

SELECT
    key,
    coalesce(visit.url, old.url, card.url) AS url,
    touched_at AS met_at,
    if(answered, visit.outcome, old.outcome) AS outcome,
    if(answered, visit.fetched_at, old.fetched_at) AS fetched_at,
    if(answered, visit.target, old.target) AS target,
    if(answered, visit.onward, old.onward) AS onward,
    if(answered, visit.reply_id, old.reply_id) AS reply_id,
    if(answered, visit.etag, old.etag) AS etag,
    if(answered, visit.last_modified, old.last_modified) AS last_modified,
    if(visit.status <> 304, visit.fetched_at, old.downloaded_at) AS downloaded_at,
    found_news IS NOT NULL OR coalesce(old.leads, false) AS leads,
    coalesce(page.item, old.item, hash(key) * (card.key = key)::UBIGINT) AS item,
    offer_count::INTEGER AS offers,
    if(NOT page.is_doubtful, page.digest, old.digest) AS digest,
    card_agrees AS agrees,
    if(shows IS NULL, old.price, shows.price) AS price,
    if(shows IS NULL, old.price_max, shows.price_max) AS price_max,
    coalesce(shows.stock, old.availability) AS availability,
    coalesce(shows.seen_at, old.priced_at) AS priced_at,
    coalesce(page.currency, old.currency) AS currency,
    CASE
        WHEN page.key IS NULL THEN coalesce(old.titles, card.titles)
        ELSE [page.title] || list_distinct(
            list_concat(card.titles, if(old.titles[1] = page.title, old.titles[2:6], []))
        )
    END AS titles,
    CASE
        WHEN page.category IS NOT NULL THEN hash(page.category)
        WHEN old.shelf IS NOT NULL OR card.key IS NULL THEN old.shelf
        ELSE card.shelf
    END AS shelf,
    coalesce(old.asked_at, touched_at) AS asked_at,
    old.missed, old.changes, old.watched, old.recent_changes, old.recent_watched, old.surge,
    -- A request that failed counts too, or a broken page would take the budget of every crawl.
    old.key IS NOT NULL AND (requested OR card_prices) AS asked,
    asked AND coalesce(CASE
        WHEN old.priced_at IS NULL THEN found_news
        WHEN visit.outcome = 'gone' THEN old.outcome IS DISTINCT FROM 'gone'
        WHEN shows IS NULL THEN false
        WHEN greatest(page.offers, old.offers) > 1 THEN page.digest <> old.digest
        ELSE [shows.price, shows.price_max] IS DISTINCT FROM [old.price, old.price_max]
            OR shows.stock <> old.availability
    END, false) AS changed,
    card_prices
FROM compared
WHERE coalesce(visit.url, old.url, card.url) IS NOT NULL;

CREATE OR REPLACE TABLE next_pages AS SELECT * EXCLUDE (card_prices) FROM met;

INSERT INTO next_pages BY NAME
SELECT * EXCLUDE (cohort), false AS asked, false AS changed
FROM pages
WHERE met_at >= getvariable('forget_before') AND key NOT IN (SELECT key FROM met);

-- To see a product at one of its URLs is to see it at all of them.
UPDATE next_pages p
SET asked = true, changed = changed OR i.any_changed, priced_at = greatest(priced_at, i.last_priced)
FROM (
    SELECT item, bool_or(changed) AS any_changed, max(priced_at) AS last_priced
    FROM met
    WHERE asked AND outcome IS DISTINCT FROM 'gone'
    GROUP BY item
) i
WHERE i.item = p.item;

-- A listing that is blank, gone or out of reach may come back, so its cards are kept for a month.
CREATE OR REPLACE VIEW next_cards AS
FROM cards
WHERE listing NOT IN (SELECT key FROM visits WHERE outcome = 'listing')
    AND (
        listing IN (SELECT key FROM next_pages WHERE outcome = 'listing')
        OR seen_at > (SELECT max(touched_at) - 30 FROM touches)
    )
UNION ALL
SELECT DISTINCT listing, key, card_prices, touched_at
FROM new_cards JOIN met USING (key) JOIN touches USING (key);
