-- depends_on: sql/review/questions
CREATE TABLE match_review AS
WITH weighed AS (
    SELECT
        q.offer_id, q.other_id, decision, method, score, error_chance,
        concat_ws(
            '; ', reasons, if(price_ratio IS NULL, NULL, format('one now costs {:.1f} times the other', price_ratio))
        ) AS reasons,
        -- A missed match only withholds a comparison, while a false one publishes a wrong price.
        round(coalesce(moved, 0) * if(accepted, 1, 0.25), 4) AS effect,
        round(error_chance * effect, 6) AS priority,
        m.other_site IS NOT DISTINCT FROM getvariable('own_site') AS own_is_other
    FROM questions q
    JOIN matches m ON m.offer_id = q.offer_id AND m.other_offer_id = q.other_id
    WHERE NOT accepted OR effect > 0 OR error_chance >= 0.1
),

own_products AS (SELECT product_id FROM offers WHERE site = getvariable('own_site'))

SELECT
    row_number() OVER (ORDER BY priority DESC, error_chance DESC, q.offer_id, q.other_id) AS rank,
    a.offer_id, b.offer_id AS other_offer_id,
    decision, method, score, reasons, error_chance, effect, priority,
    a.product_id IN (FROM own_products) OR b.product_id IN (FROM own_products) AS own,
    a.product_id, a.site, a.sku, a.name, a.variant, a.price, a.currency, a.url,
    b.product_id AS other_product_id, b.site AS other_site, b.sku AS other_sku, b.name AS other_name,
    b.variant AS other_variant, b.price AS other_price, b.currency AS other_currency, b.url AS other_url
FROM weighed q
JOIN offers a ON a.offer_id = if(own_is_other, q.other_id, q.offer_id)
JOIN offers b ON b.offer_id = if(own_is_other, q.offer_id, q.other_id)
ORDER BY rank;

COMMENT ON TABLE match_review IS 'One row per question that is worth a user''s time: a weak link that holds a product together, or two products that may be one. It leaves out what a user has decided.';
COMMENT ON COLUMN match_review.rank IS 'The place in the queue, by priority, where 1 is the first.';
COMMENT ON COLUMN match_review.offer_id IS 'The offer of own_site if the pair has one, or else the older.';
COMMENT ON COLUMN match_review.other_offer_id IS 'The other offer of the pair.';
COMMENT ON COLUMN match_review.decision IS 'It is matched if they are one product now, and otherwise doubtful or vetoed.';
COMMENT ON COLUMN match_review.method IS 'What paired them, as in matches.';
COMMENT ON COLUMN match_review.score IS 'The model''s score, as in matches.';
COMMENT ON COLUMN match_review.reasons IS 'The evidence, and any objection, in words.';
COMMENT ON COLUMN match_review.error_chance IS 'From 0 to 1, how likely it is that they are wrongly joined, or wrongly apart.';
COMMENT ON COLUMN match_review.effect IS 'How far the other answer would move best prices and own_site''s gap to its rivals, where 0.1 is 10%. A missed match counts a quarter.';
COMMENT ON COLUMN match_review.priority IS 'It is error_chance times effect.';
COMMENT ON COLUMN match_review.own IS 'Whether own_site has an offer of either product.';
COMMENT ON COLUMN match_review.product_id IS 'The product of offer_id.';
COMMENT ON COLUMN match_review.site IS 'The shop of offer_id.';
COMMENT ON COLUMN match_review.sku IS 'The SKU of offer_id.';
COMMENT ON COLUMN match_review.name IS 'The title of offer_id.';
COMMENT ON COLUMN match_review.variant IS 'The variant of offer_id.';
COMMENT ON COLUMN match_review.price IS 'The price of offer_id.';
COMMENT ON COLUMN match_review.currency IS 'The currency of offer_id.';
COMMENT ON COLUMN match_review.url IS 'The URL of offer_id.';
COMMENT ON COLUMN match_review.other_product_id IS 'The product of other_offer_id.';
COMMENT ON COLUMN match_review.other_site IS 'The shop of other_offer_id.';
COMMENT ON COLUMN match_review.other_sku IS 'The SKU of other_offer_id.';
COMMENT ON COLUMN match_review.other_name IS 'The title of other_offer_id.';
COMMENT ON COLUMN match_review.other_variant IS 'The variant of other_offer_id.';
COMMENT ON COLUMN match_review.other_price IS 'The price of other_offer_id.';
COMMENT ON COLUMN match_review.other_currency IS 'The currency of other_offer_id.';
COMMENT ON COLUMN match_review.other_url IS 'The URL of other_offer_id.';
