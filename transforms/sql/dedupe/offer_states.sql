-- One row per offer: each field as it was last read. latest_fields.py fills in the fields.
CREATE TABLE offer_facts AS
WITH last_spans AS (
    FROM spans
    SEMI JOIN (SELECT offer_id, max(valid_from) AS valid_from FROM spans GROUP BY offer_id) USING (offer_id, valid_from)
),

other_prices AS (
    SELECT offer_id, max(s.valid_from) AS other_price_from
    FROM spans s
    JOIN last_spans l USING (offer_id)
    WHERE s.price IS DISTINCT FROM l.price OR s.currency IS DISTINCT FROM l.currency
    GROUP BY offer_id
),

firsts AS (
    SELECT offer_id, min(first_seen) AS first_seen
    FROM (SELECT offer_id, first_seen FROM old_offer_states UNION ALL SELECT offer_id, observed_at FROM readings)
    GROUP BY offer_id
),

links AS (
    SELECT offer_id, bool_and(g.url IS NOT NULL) AS unlinked
    FROM assignments t
    LEFT JOIN guessed_pages g ON link_of(g.site, 'url', g.url) = t.shown_on
    GROUP BY offer_id
)

SELECT offer_id, first_seen, unlinked, valid_from, price, currency, list_price, price_max, other_price_from, delisted_at
FROM firsts
JOIN links USING (offer_id)
LEFT JOIN last_spans USING (offer_id)
LEFT JOIN other_prices USING (offer_id)
LEFT JOIN (SELECT offer_id, max(delisted_at) AS delisted_at FROM delistings GROUP BY offer_id) USING (offer_id);

CREATE TABLE offer_states AS
WITH new_rows AS (
    SELECT
        o.* REPLACE (t.page_url AS url), s.offer_id, age, gives, t.attributes_id, 'listed' AS status,
        observed_at AS last_seen, observed_at AS price_seen, observed_at AS stock_seen,
        price_reading(o) AS page_reading
    FROM observations o
    JOIN (latest_readings s JOIN assignments t USING (assignment)) ON o.batch = s.batch AND o."row" = s."row"
),

read_whole AS (
    SELECT offer_id FROM latest_readings GROUP BY offer_id HAVING bit_or(gives) = $all_fields
),

latest AS (
    SELECT offer_id, $latest_fields
    FROM (FROM new_rows WHERE age = 1) r1
    $older_rows
    FULL JOIN (FROM old_offer_states ANTI JOIN read_whole USING (offer_id)) kept USING (offer_id)
),

-- A card has no room for all that its page says of a price. That holds until another price is seen.
standing AS (
    SELECT
        l.* REPLACE (
            if(delisted_at > last_seen, 'delisted', status) AS status,
            if(valid_from IS NULL, l.list_price, f.list_price) AS list_price,
            if(valid_from IS NULL, l.price_max, f.price_max) AS price_max
        ),
        first_seen, unlinked,
        f.price IS NOT DISTINCT FROM page_reading.price
            AND f.currency IS NOT DISTINCT FROM page_reading.currency AS is_page_price,
        if(if(is_page_price, other_price_from, valid_from) >= page_reading.seen, NULL, page_reading) AS page
    FROM latest l
    JOIN offer_facts f USING (offer_id)
)

SELECT s.* EXCLUDE (is_page_price, page) REPLACE (
    coalesce(s.conditional_price, page.conditional_price) AS conditional_price,
    CASE
        WHEN s.conditional_price IS NOT NULL THEN s.price_condition
        WHEN page.conditional_price IS NOT NULL THEN page.price_condition
    END AS price_condition,
    coalesce(page.confidence, s.confidence) AS confidence
)
FROM standing s;

-- An alias stands while its offer is not identified again.
CREATE VIEW offer_aliases AS
SELECT site, old_id, id FROM retired_ids JOIN offer_states ON offer_id = id
UNION ALL
FROM old_offer_aliases ANTI JOIN cluster_ids USING (id);
