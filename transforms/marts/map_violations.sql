-- scope: product
-- depends_on: sql/own/under_map, sql/review/paths
CREATE TABLE map_violations AS
WITH spells AS (
    SELECT
        own_offer_id, offer_id, ended_at,
        min(since) AS first_seen,
        max(seen) AS last_seen,
        min(price) AS lowest_price,
        arg_max(COLUMNS('^(map|stated_at|price|own_currency|shop_price|shop_currency)$'), since)
    FROM work.under_map
    GROUP BY own_offer_id, offer_id, spell, ended_at
)

SELECT
    own.sku, own.name, o.site, o.seller, s."map", s.price, lowest_price,
    own_currency AS currency,
    round(1 - s.price::DOUBLE / s."map"::DOUBLE, 6) AS under_by,
    s.first_seen, s.last_seen, ended_at,
    ended_at IS NULL AND o.fresh AND o.flag IS NULL AND (o.price, o.currency) = (shop_price, shop_currency) AS ongoing,
    o.availability,
    least(theirs.match_probability, ours.match_probability) AS match_probability,
    o.name AS rival_name, o.url, shop_price, shop_currency,
    stated_at AS map_since,
    s.offer_id, own_offer_id, o.product_id
FROM spells s
JOIN offers o ON o.offer_id = s.offer_id
JOIN offers own ON own.offer_id = own_offer_id
JOIN work.match_probabilities theirs ON theirs.offer_id = s.offer_id
JOIN work.match_probabilities ours ON ours.offer_id = own_offer_id
ORDER BY own_offer_id, s.offer_id, s.first_seen;

COMMENT ON TABLE map_violations IS 'One row per own SKU, rival''s offer and spell in which its advertised price was under your minimum advertised price (MAP). Sold-out offers count.';
COMMENT ON COLUMN map_violations.sku IS 'Your SKU.';
COMMENT ON COLUMN map_violations.name IS 'Your title for it.';
COMMENT ON COLUMN map_violations.site IS 'The rival.';
COMMENT ON COLUMN map_violations.seller IS 'Who sells it, where the site is a marketplace.';
COMMENT ON COLUMN map_violations.map IS 'The MAP that held at last_seen.';
COMMENT ON COLUMN map_violations.price IS 'The spell''s latest price, without shipping, in your currency and on your tax basis.';
COMMENT ON COLUMN map_violations.lowest_price IS 'The spell''s lowest price, on the same terms.';
COMMENT ON COLUMN map_violations.currency IS 'The currency of map, price and lowest_price.';
COMMENT ON COLUMN map_violations.under_by IS 'How far price is under map, where 0.1 is 10%.';
COMMENT ON COLUMN map_violations.first_seen IS 'When the price was first seen under MAP, or when a higher MAP or a new exchange rate put it there, UTC.';
COMMENT ON COLUMN map_violations.last_seen IS 'The latest time at which it is known to have been under MAP, UTC.';
COMMENT ON COLUMN map_violations.ended_at IS 'When a rise, a delisting or a lower MAP ended the spell, UTC, or NULL if none has been seen.';
COMMENT ON COLUMN map_violations.ongoing IS 'Whether it is still going on: it has not ended, and its price is fresh and not flagged.';
COMMENT ON COLUMN map_violations.availability IS 'The offer''s latest stock state.';
COMMENT ON COLUMN map_violations.match_probability IS 'How likely the two offers are one product. Check a weak match before you accuse anyone.';
COMMENT ON COLUMN map_violations.rival_name IS 'The title, as the rival writes it.';
COMMENT ON COLUMN map_violations.url IS 'The rival''s page.';
COMMENT ON COLUMN map_violations.shop_price IS 'The latest price as the shop showed it.';
COMMENT ON COLUMN map_violations.shop_currency IS 'The currency of shop_price.';
COMMENT ON COLUMN map_violations.map_since IS 'When your catalogue first gave this MAP, UTC. An item''s first MAP is taken to have held before that too.';
COMMENT ON COLUMN map_violations.offer_id IS 'The rival''s offer, which `pricelake evidence` takes.';
COMMENT ON COLUMN map_violations.own_offer_id IS 'Your offer.';
COMMENT ON COLUMN map_violations.product_id IS 'The product.';
