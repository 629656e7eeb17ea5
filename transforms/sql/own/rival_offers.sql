-- scope: product
-- layout: append
-- depends_on: sql/own/items, sql/review/paths

-- Why an offer in this state cannot be bought now on the own item's terms, or NULL if it can.
CREATE TEMP MACRO not_comparable(rival, own, state, is_fresh) AS CASE
    WHEN NOT is_on_sale(state.availability, rival.unlinked) THEN 'sold out'
    WHEN state.availability = 'preorder' THEN 'pre-order'
    WHEN state.price IS NULL THEN 'no price'
    WHEN NOT is_fresh THEN 'stale'
    WHEN state.flag IS NOT NULL THEN 'flagged'
    WHEN NOT (is_new(rival.condition) AND is_new(own.condition)) THEN 'used'
    WHEN is_wholesale(state.min_order) OR is_wholesale(own.min_order) THEN 'wholesale'
    WHEN state.price_max > state.price THEN 'price range'
END;

-- One row per own item and listed rival offer of its product, in the own item's currency and tax
-- basis. `reason` says why it does not count, if it does not. It may have a price all the same.
CREATE TABLE work.rival_offers AS
WITH converted AS (
    SELECT
        own.sku, own.offer_id AS own_offer_id, o.offer_id, o.site, o.seller, o.name, o.url,
        o.availability, o.last_seen,
        least(theirs.match_probability, ours.match_probability) AS match_probability,
        work.converted(o.price, factor) AS price,
        work.converted(work.shipping(o.price, o.shipping, c.flat, c.free_over), factor) AS shipping,
        own.shipping AS own_shipping,
        coalesce(not_comparable(o, own, o, o.fresh), c.reason) AS reason
    FROM work.own_items own
    JOIN offers o ON o.product_id = own.product_id AND is_rival(o.site) AND o.status = 'listed'
    JOIN work.match_probabilities theirs ON theirs.offer_id = o.offer_id
    JOIN work.match_probabilities ours ON ours.offer_id = own.offer_id
    LEFT JOIN work.conversions c
        ON c.site = o.site AND c.currency = o.currency AND c.own_currency = own.currency AND c.day = o.price_seen::DATE
)

SELECT
    * EXCLUDE (own_shipping, reason),
    work.landed(price, shipping, own_shipping) AS landed_price,
    -- Converted, a price may be too small or too large for the type of money.
    coalesce(reason, if(price > 0 AND landed_price > 0, NULL, 'no price')) AS reason
FROM converted
ORDER BY own_offer_id, offer_id;

-- Each site's cheapest offer that counts.
CREATE TEMP TABLE site_quotes AS
FROM work.rival_offers
SEMI JOIN (
    SELECT own_offer_id, arg_min(offer_id, (landed_price, offer_id)) AS offer_id
    FROM work.rival_offers
    WHERE reason IS NULL
    GROUP BY own_offer_id, site
) USING (own_offer_id, offer_id);

-- Each rival's, which for a shop with stores is that of its cheapest store.
CREATE TEMP TABLE rival_quotes AS
SELECT *, shop_of(site) AS shop
FROM site_quotes
QUALIFY row_number() OVER (PARTITION BY own_offer_id, shop ORDER BY landed_price, offer_id) = 1;
