-- One row per stretch in which an offer kept its state and its price did not expire. What an
-- observation did not read keeps its value.
CREATE VIEW open_spans AS
FROM old_spans
SEMI JOIN (SELECT offer_id, max(valid_from) AS valid_from FROM old_spans GROUP BY offer_id) USING (offer_id, valid_from);

-- Most offers are seen again as they were, and their last span only grows.
CREATE TABLE grown_spans AS
SELECT
    offer_id, valid_from,
    max(observed_at) AS last_seen,
    max(observed_at) FILTER (reads_price) AS price_seen,
    bool_or(is_card AND reads_price AND reads_list_price) AS has_card
FROM readings s
JOIN open_spans p USING (offer_id)
ANTI JOIN delistings USING (offer_id)
GROUP BY offer_id, valid_from
HAVING bool_and(coalesce(
    listed
    AND (NOT reads_price OR (
        s.price IS NOT DISTINCT FROM p.price AND s.price_max IS NOT DISTINCT FROM p.price_max
        AND if(s.price IS NULL, NULL, s.currency) IS NOT DISTINCT FROM p.currency
        AND (is_repeat OR NOT has_expired(p.price_seen, observed_at))
    ))
    AND (NOT reads_list_price OR s.list_price IS NOT DISTINCT FROM p.list_price)
    AND (NOT reads_stock OR s.availability IS NOT DISTINCT FROM p.availability)
    AND (NOT reads_min_order OR s.min_order IS NOT DISTINCT FROM p.min_order),
    false
));

CREATE TABLE changed_offers AS
SELECT offer_id FROM readings ANTI JOIN grown_spans USING (offer_id) UNION SELECT offer_id FROM delistings;

CREATE TABLE spans AS
WITH reopened AS (FROM open_spans SEMI JOIN changed_offers USING (offer_id)),

events AS (
    SELECT
        offer_id, observed_at, batch, "row", is_repeat,
        true AS listed,
        if(reads_price, {price: price, currency: if(price IS NULL, NULL, currency), seen: observed_at}, NULL)
            AS pricing,
        if(reads_stock, {availability: availability}, NULL) AS stock,
        if(reads_list_price, {list_price: list_price}, NULL) AS claim,
        if(is_card AND reads_price AND reads_list_price, {price: price, list_price: list_price}, NULL) AS card,
        if(reads_price, {price_max: price_max}, NULL) AS price_range,
        if(reads_price AND NOT is_card, {price: price, price_max: price_max}, NULL) AS page,
        if(reads_min_order, {min_order: min_order}, NULL) AS terms
    FROM readings
    SEMI JOIN changed_offers USING (offer_id)
    UNION ALL BY NAME
    SELECT offer_id, delisted_at AS observed_at, false AS listed FROM delistings
    UNION ALL BY NAME
    SELECT
        offer_id, last_seen AS observed_at, listed,
        {price: price, currency: currency, seen: price_seen} AS pricing,
        {availability: availability} AS stock,
        {list_price: list_price} AS claim,
        last_card AS card,
        {price_max: price_max} AS price_range,
        {price: page_reading.price, price_max: page_reading.price_max} AS page,
        {min_order: min_order} AS terms
    FROM reopened
    LEFT JOIN (SELECT offer_id, page_reading FROM old_offer_states) USING (offer_id)
    UNION ALL BY NAME
    SELECT offer_id, last_seen AS observed_at, {list_price: list_price} AS claim, {min_order: min_order} AS terms
    FROM old_offer_states
    SEMI JOIN changed_offers USING (offer_id)
    ANTI JOIN reopened USING (offer_id)
),

-- Many cards leave out the list price of their page, or show another. So while the price holds, a card
-- speaks of it only by differing from the card before. No list price outlasts its currency. Whether
-- a price is the low end of a range, the page that showed that price knows better than a card.
weighed AS (
    SELECT
        * EXCLUDE (before, card_before, page, last_page) REPLACE (
            if(pricing.price = last_page.price, {price_max: last_page.price_max}, price_range) AS price_range,
            coalesce(pricing, before) AS pricing,
            CASE
                WHEN pricing.currency <> before.currency THEN {list_price: claim.list_price}
                WHEN card.price = before.price AND card.list_price
                    IS NOT DISTINCT FROM if(card_before.price = card.price, card_before.list_price, NULL) THEN NULL
                ELSE claim
            END AS claim,
            coalesce(card, card_before) AS card
        )
    FROM (
        SELECT
            *,
            last_value(pricing IGNORE NULLS) OVER earlier AS before,
            last_value(card IGNORE NULLS) OVER earlier AS card_before,
            coalesce(page, last_value(page IGNORE NULLS) OVER earlier) AS last_page
        FROM events
        WINDOW earlier AS (
            PARTITION BY offer_id ORDER BY observed_at, batch ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        )
    )
),

carried AS (
    SELECT
        * REPLACE (
            last_value(claim IGNORE NULLS) OVER in_time AS claim,
            last_value(price_range IGNORE NULLS) OVER in_time AS price_range,
            last_value(terms IGNORE NULLS) OVER in_time AS terms,
            last_value(stock IGNORE NULLS) OVER in_time AS stock
        )
    FROM weighed
    WINDOW in_time AS (PARTITION BY offer_id ORDER BY observed_at, batch ROWS UNBOUNDED PRECEDING)
    -- Of two batches that speak of the same instant, the later one holds.
    QUALIFY lead(observed_at) OVER in_time IS DISTINCT FROM observed_at
),

states AS (
    SELECT
        offer_id, observed_at, batch, "row", is_repeat, listed, pricing.price, pricing.currency,
        stock.availability, pricing.seen AS price_seen, claim.list_price, card, price_range.price_max, terms.min_order
    FROM carried
    WHERE pricing IS NOT NULL OR stock IS NOT NULL
),

openings AS (
    SELECT
        *,
        lag(observed_at) OVER in_time AS seen_before,
        lag(price_seen) OVER in_time AS priced_before,
        last_value(observed_at) OVER whole AS seen_last,
        last_value(price_seen) OVER whole AS priced_last,
        last_value(card) OVER whole AS card_last
    FROM states
    WINDOW
        in_time AS (PARTITION BY offer_id ORDER BY observed_at),
        whole AS (in_time ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
    QUALIFY (listed, price, price_max, list_price, currency, availability, min_order)
            IS DISTINCT FROM lag((listed, price, price_max, list_price, currency, availability, min_order)) OVER in_time
        OR (is_repeat IS NOT true AND has_expired(priced_before, price_seen))
),

closed AS (
    SELECT
        offer_id, observed_at, batch, "row", listed, price, price_max, list_price, currency, availability, min_order,
        lead(seen_before, 1, seen_last) OVER in_time AS last_seen,
        lead(priced_before, 1, priced_last) OVER in_time AS price_seen,
        if(lead(observed_at) OVER in_time IS NULL, card_last, NULL) AS last_card
    FROM openings
    WINDOW in_time AS (PARTITION BY offer_id ORDER BY observed_at)
)

SELECT
    site_of.site,
    c.offer_id,
    coalesce(p.valid_from, c.observed_at) AS valid_from,
    c.last_seen, c.price_seen, c.listed, c.price, c.currency, c.availability,
    coalesce(p.batch_id, o.batch_id) AS batch_id,
    coalesce(p.source, o.source) AS source,
    coalesce(p.extractor, o.extractor) AS extractor,
    coalesce(p.reply_id, o.reply_id) AS reply_id,
    coalesce(p.confidence, o.confidence) AS confidence,
    c.list_price, c.last_card, c.price_max, c.min_order
FROM closed c
JOIN (SELECT DISTINCT offer_id, site FROM assignments) site_of ON site_of.offer_id = c.offer_id
LEFT JOIN reopened p ON p.offer_id = c.offer_id AND p.last_seen = c.observed_at
LEFT JOIN observations o ON o.batch = c.batch AND o."row" = c."row"
UNION ALL BY NAME
SELECT p.* REPLACE (
    coalesce(g.last_seen, p.last_seen) AS last_seen,
    coalesce(g.price_seen, p.price_seen) AS price_seen,
    if(has_card, {price: price, list_price: list_price}, last_card) AS last_card
)
FROM old_spans p
ANTI JOIN reopened USING (offer_id, valid_from)
LEFT JOIN grown_spans g USING (offer_id, valid_from);
