-- scope: product
-- layout: append
CREATE TABLE matches AS
-- A pair that was both given a code and scored is shown once, by what joined it or else by its code.
WITH pairs AS (
    FROM match_outcomes
    QUALIFY row_number() OVER (
        PARTITION BY offer_id, other_id
        ORDER BY method <> 'user', decision <> 'matched', method = 'similarity', method
    ) = 1
)

SELECT
    m.offer_id,
    m.other_id AS other_offer_id,
    -- Other links may since have joined what this one could not.
    if(m.decision = 'doubtful' AND a.product_id = m.other_product_id, 'matched', m.decision) AS decision,
    m.method,
    if(m.method = 'similarity', round(m.score::DOUBLE, 3), NULL) AS score,
    concat_ws(
        '; ',
        CASE m.method
            WHEN 'user' THEN 'a user decided'
            WHEN 'barcode' THEN 'same barcode'
            WHEN 'listing' THEN if(
                a.site = m.other_site, 'same listing, from another seller or in another condition',
                'same listing, at another of the shop''s stores'
            )
            WHEN 'relisting' THEN 'same title, listed anew after the other was delisted'
            WHEN 'model number' THEN 'same brand and model number'
            ELSE concat_ws(
                '; ',
                format('titles {:.0f}% alike', 100 * m.likeness),
                if(m.code > 0, 'a model number is in both', NULL),
                if(m.lead > 0, 'each is the closest to the other', 'another offer is as close'),
                if(isfinite(m.price_ratio), format('prices were {:.0f}% apart', 100 * (1 - m.price_ratio)), NULL)
            )
        END,
        if(a.product_id = m.other_product_id, NULL, 'but ' || m.objection)
    ) AS reasons,
    a.product_id, a.site, a.name,
    m.other_product_id, m.other_site, m.other_name
FROM pairs m
JOIN offers a ON a.offer_id = m.offer_id
ORDER BY m.offer_id, other_offer_id;

COMMENT ON TABLE matches IS 'One row per pair of offers that matching joined, doubted or kept apart, with why. Offers that share a code are each paired with the first of them.';
COMMENT ON COLUMN matches.offer_id IS 'The older offer of the pair.';
COMMENT ON COLUMN matches.other_offer_id IS 'The newer offer of the pair.';
COMMENT ON COLUMN matches.decision IS 'It is matched, doubtful or vetoed, or a user''s confirmed, split or comparable. Only matched and confirmed join the offers.';
COMMENT ON COLUMN matches.method IS 'What paired them: barcode, model number, listing, relisting, similarity or user.';
COMMENT ON COLUMN matches.score IS 'The probability that they are one product if no veto applies, or NULL if a code or a user decided. A match needs 0.5.';
COMMENT ON COLUMN matches.reasons IS 'The evidence, and any objection, in words.';
COMMENT ON COLUMN matches.product_id IS 'The product of offer_id.';
COMMENT ON COLUMN matches.site IS 'The shop of offer_id.';
COMMENT ON COLUMN matches.name IS 'The title of offer_id.';
COMMENT ON COLUMN matches.other_product_id IS 'The product of other_offer_id.';
COMMENT ON COLUMN matches.other_site IS 'The shop of other_offer_id.';
COMMENT ON COLUMN matches.other_name IS 'The title of other_offer_id.';
