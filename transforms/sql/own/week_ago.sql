-- depends_on: sql/own/rival_offers

-- The own prices and rival_quotes as they stood at the end of the UTC day a week before the build's.
-- Shipping and matches are today's.
SET VARIABLE week_ago = getvariable('as_of')::DATE - 7;

CREATE TEMP TABLE past_states AS
SELECT
    offer_id, site, price, price_max, currency, availability, min_order, flag, price_seen,
    expiry(site, price_seen) >= getvariable('week_ago') AS is_fresh
FROM flagged_spans
SEMI JOIN (
    SELECT offer_id, max(valid_from) AS valid_from
    FROM spans
    WHERE valid_from < getvariable('week_ago') + 1 AND getvariable('own_site') IS NOT NULL
    GROUP BY offer_id
) USING (offer_id, valid_from)
WHERE listed;

CREATE TEMP TABLE past_quotes AS
WITH own_prices AS (
    SELECT
        i.offer_id, product_id, i.currency, condition, s.min_order, s.price,
        work.shipping(s.price, stated_shipping, flat, free_over) AS shipping
    FROM work.own_items i
    JOIN past_states s ON s.offer_id = i.offer_id AND s.currency = i.currency
    WHERE s.is_fresh AND s.flag IS NULL
)

SELECT
    own.offer_id AS own_offer_id, shop_of(o.site) AS shop,
    min(work.landed(own.price, own.shipping, NULL)) AS own_price,
    min(work.landed(
        work.converted(s.price, factor),
        work.converted(work.shipping(s.price, o.shipping, c.flat, c.free_over), factor),
        own.shipping
    )) AS landed_price
FROM own_prices own
JOIN offers o ON o.product_id = own.product_id AND is_rival(o.site)
JOIN past_states s ON s.offer_id = o.offer_id
JOIN work.conversions c ON c.site = o.site AND c.currency = s.currency AND c.own_currency = own.currency
    AND c.day = least(s.price_seen::DATE, getvariable('week_ago'))
WHERE not_comparable(o, own, s, s.is_fresh) IS NULL AND work.converted(s.price, factor) > 0
GROUP BY own.offer_id, shop_of(o.site);
