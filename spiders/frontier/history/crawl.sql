-- What one crawl, in `fetches` and `observations`, says of each page.
-- The steps are small and aggregate no text, so that DuckDB can spill each of them.
CREATE OR REPLACE MACRO days(moment) AS epoch(moment) / 86400;
-- As `is_retitled` in cards.py.
CREATE OR REPLACE MACRO title_digest(name) AS ('0x' || md5(name)[:15])::BIGINT;

CREATE OR REPLACE TABLE keys AS
SELECT url, page_key(url) AS key
FROM (
    SELECT url FROM fetches
    UNION SELECT referrer FROM fetches
    UNION SELECT unnest(string_split(detail, ' ')) FROM fetches WHERE outcome IN ('redirect', 'listing')
    UNION SELECT url FROM observations WHERE kind = 'card'
    UNION SELECT source FROM observations
)
WHERE url <> '';

-- A URL that redirects to another spelling of itself says nothing, nor does a failure.
CREATE OR REPLACE TABLE answers AS
SELECT k.key, f.url, outcome, status, detail, etag, last_modified, t.key AS target,
    days(fetched_at) AS fetched_at
FROM fetches f
JOIN keys k USING (url)
LEFT JOIN (FROM keys SEMI JOIN fetches ON outcome = 'redirect' AND detail = keys.url) t
    ON t.url = if(outcome = 'redirect', detail, NULL)
WHERE outcome NOT IN ('failed', 'blocked') AND t.key IS DISTINCT FROM k.key;

DELETE FROM answers
WHERE rowid NOT IN (SELECT arg_max(rowid, fetched_at) FROM answers GROUP BY key);

CREATE OR REPLACE TABLE next_keys AS
SELECT a.key, list(k.key ORDER BY k.key) AS onward
FROM (SELECT key, unnest(string_split(detail, ' ')) AS url FROM answers WHERE outcome = 'listing') a
JOIN keys k USING (url)
GROUP BY a.key;

CREATE OR REPLACE TABLE stored AS
SELECT source AS url, reply_id
FROM observations
WHERE "row" IN (SELECT max("row") FROM observations GROUP BY source);

CREATE OR REPLACE TABLE visits AS
SELECT * EXCLUDE (detail) FROM answers LEFT JOIN next_keys USING (key) LEFT JOIN stored USING (url);

CREATE OR REPLACE TABLE new_cards AS
WITH redirects AS (
    SELECT key, target FROM visits WHERE target IS NOT NULL
    UNION ALL
    SELECT key, target FROM pages ANTI JOIN visits USING (key) WHERE target IS NOT NULL
)

SELECT
    s.key AS listing, coalesce(r.target, k.key) AS key, o.url, "row", days(observed_at) AS seen_at,
    price, price_max, list_price, currency, availability, title_digest(name) AS title,
    NOT list_contains(unread, 'price') AS has_price,
    list_price IS NOT NULL OR list_contains(unread, 'list_price') AS keeps_list_price,
    fault IS NULL AS is_sound
FROM observations o
JOIN keys k ON k.url = o.url
JOIN keys s ON s.url = o.source
LEFT JOIN redirects r ON r.key = k.key
WHERE kind = 'card';

CREATE OR REPLACE TABLE page_offers AS
SELECT
    key, "row", price, price_max, list_price, currency, availability, category,
    title_digest(name) AS title,
    days(observed_at) AS seen_at,
    fault IS NOT DISTINCT FROM getvariable('doubtful_price') AS is_withheld,
    -- Offers that share a key may still differ in name or price.
    hash(offer_key(item_id, sku, NULL, name, variant, seller, condition), name, price) AS offer,
    hash(offer, item_key(item_id, sku, coalesce(canonical_url, key), NULL)) AS item
FROM observations o
JOIN keys k ON k.url = o.source
WHERE kind = 'page' AND hash(source) IN (SELECT hash(url) FROM fetches WHERE outcome = 'product');

CREATE OR REPLACE TABLE page_totals AS
SELECT min("row") AS "row", count(*) AS offers, bit_xor(state) AS digest, bool_or(is_withheld) AS is_doubtful
FROM (
    SELECT hash(key) AS page, min(hash(offer, availability)) AS state, min("row") AS "row",
        bool_or(is_withheld) AS is_withheld
    FROM page_offers
    GROUP BY page, offer
)
GROUP BY page;

CREATE OR REPLACE TABLE read_pages AS FROM page_totals JOIN page_offers USING ("row");

CREATE OR REPLACE TABLE card_totals AS
SELECT
    max(c."row") AS "row",
    list_distinct([min(c.title), max(c.title), arg_min(c.title, c."row")]) AS titles,
    -- A card must not change or erase what the page tells. One whose price was withheld proves nothing.
    bool_and(
        c.price IS NOT DISTINCT FROM p.price
        AND coalesce(c.currency = p.currency, true)
        AND (p.list_price IS NULL OR keeps_list_price)
        AND coalesce(c.availability = p.availability, true)
    ) FILTER (p.offers > 0) AS agrees
FROM new_cards c
LEFT JOIN read_pages p USING (key)
GROUP BY hash(key);

CREATE OR REPLACE TABLE shelves AS
SELECT listing, hash(without_page_numbers(listing)) AS shelf
FROM (SELECT DISTINCT listing FROM new_cards);

CREATE OR REPLACE TABLE read_cards AS
FROM card_totals JOIN new_cards USING ("row") JOIN shelves USING (listing);

-- The pages by which a product or listing was found, and whether the history lacked it.
CREATE OR REPLACE TABLE finders AS
WITH finds AS (
    SELECT r.key AS finder, k.key
    FROM fetches f
    JOIN keys k USING (url)
    JOIN keys r ON r.url = f.referrer
    WHERE outcome IN ('product', 'listing', 'redirect')
    UNION ALL
    SELECT listing, key FROM new_cards
)

SELECT finder AS key, bool_or(p.key IS NULL) AS found_news
FROM finds
LEFT JOIN pages p USING (key)
GROUP BY finder;
