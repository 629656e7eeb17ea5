-- Each offer that has any link, with what clusters.py reads of it besides its row of `titles`.
CREATE TABLE linked_offers AS
-- Only prices that are several times apart matter here, so a currency's last rate will do.
WITH quotes AS (
    SELECT
        day, loaded_at, unnest([base, quote]) AS currency, unnest([quote, base]) AS common_currency,
        unnest([rate, 1 / rate]) AS rate
    FROM rates
),

last_rates AS (
    SELECT currency, common_currency, arg_max(rate, (day, loaded_at, rate)) AS rate
    FROM quotes
    WHERE common_currency = (SELECT currency FROM quotes GROUP BY currency ORDER BY count(*) DESC, currency LIMIT 1)
    GROUP BY currency, common_currency
),

tied AS (SELECT own_offer_id FROM tracked_states WHERE own_offer_id > 0 AND offer_id > 0),

-- The user's listed offers, if a tracked URL is tied to any.
own_items AS (
    SELECT offer_id, offer_id IN (FROM tied) AS is_tied
    FROM offer_states
    WHERE is_own(site) AND status = 'listed' AND EXISTS (FROM tied)
)

SELECT
    offer_id, component, veto_names, range_id, is_tied, gtin,
    -- Only barcodes are held against prices.
    if(gtin IS NULL, NULL, price * coalesce(rate, 1)) AS price,
    if(gtin IS NULL, NULL, coalesce(common_currency, currency)) AS currency,
    hash(digest, shop, since, until) AS facts
FROM titles
JOIN components ON node = offer_id
LEFT JOIN offer_brands USING (offer_id)
LEFT JOIN own_range_offers USING (offer_id)
LEFT JOIN own_items USING (offer_id)
LEFT JOIN last_rates USING (currency);

-- Where no rate is loaded, the usual ratio of the prices under shared barcodes stands in for it.
CREATE TABLE implied_rates AS
WITH prices AS MATERIALIZED (
    SELECT gtin, currency, min(price) AS price
    FROM linked_offers
    WHERE price > 0 AND (SELECT differs(currency) FROM linked_offers)
    GROUP BY gtin, currency
)

SELECT a.currency, b.currency AS other_currency, exp(median(ln(b.price / a.price))) AS rate
FROM prices a
JOIN prices b ON a.gtin = b.gtin AND a.currency <> b.currency
GROUP BY a.currency, b.currency
HAVING count(*) >= 5;

-- One row per component, with a digest of all that decides its outcomes.
CREATE TABLE component_digests AS
WITH members AS (
    SELECT
        component,
        count(*) AS size,
        digest_of(hash(facts, veto_names, range_id, is_tied, gtin, price, currency)) AS members,
        if(differs(currency), (SELECT digest_of(hash(currency, other_currency, rate)) FROM implied_rates), NULL) AS rates,
        if(count(range_id) > 1, (SELECT digest_of(hash(range_id, other_range_id)) FROM own_ranges), NULL) AS ranges
    FROM linked_offers
    GROUP BY component
),

-- Calibration moves many scores a little, and only their order and their side of each limit count.
scored AS (
    SELECT
        component,
        hash(
            offer_id, other_id, score::DOUBLE >= $match::DOUBLE, score::DOUBLE >= $strong::DOUBLE,
            row_number() OVER (PARTITION BY component ORDER BY score DESC, offer_id, other_id)
        ) AS link
    FROM scores
    JOIN components ON node = offer_id
),

others AS (
    SELECT offer_id, hash(offer_id, other_id, action, place) AS link FROM decided_links
    UNION ALL
    SELECT offer_id, hash(offer_id, step, code) FROM coded_offers
),

all_links AS (
    SELECT component, digest_of(link) AS links
    FROM (FROM scored UNION ALL SELECT component, link FROM others JOIN components ON node = offer_id)
    GROUP BY component
)

SELECT component, size, hash(members, rates, ranges, links) AS digest FROM members JOIN all_links USING (component);
