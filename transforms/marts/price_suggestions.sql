-- scope: product
-- depends_on: sql/repricing/items, sql/repricing/rule
CREATE TEMP VIEW counting_rivals AS
FROM work.rival_offers JOIN (SELECT offer_id, gtin FROM offers) USING (offer_id) WHERE reason IS NULL;

CREATE TABLE price_suggestions AS
SELECT
    own.sku, own.name, own.price, suggested_price, own.currency,
    round(suggested_price / own.price - 1, 6) AS change,
    rule, target, target_price, limited_by, s.reason, note,
    r.site AS rival_site,
    r.url AS rival_url,
    r.price AS rival_price,
    r.shipping AS rival_shipping,
    r.match_probability, s.offer_id, rival_offer_id
FROM work.apply_rules('work.ruled_items', 'counting_rivals') s
JOIN work.ruled_items USING (offer_id)
JOIN work.own_items own USING (offer_id)
LEFT JOIN counting_rivals r ON r.own_offer_id = s.offer_id AND r.offer_id = rival_offer_id
ORDER BY own.sku, s.offer_id;

COMMENT ON TABLE price_suggestions IS 'One row per SKU of own_site that a rule of pricing.yaml fits. It is empty while that file has a mistake. Private.';
COMMENT ON COLUMN price_suggestions.sku IS 'Your SKU.';
COMMENT ON COLUMN price_suggestions.name IS 'Your title.';
COMMENT ON COLUMN price_suggestions.price IS 'Your price now, without shipping.';
COMMENT ON COLUMN price_suggestions.suggested_price IS 'What the rule would charge in its place, or NULL if reason says why not. Private.';
COMMENT ON COLUMN price_suggestions.currency IS 'Your currency. Every amount is in it, and on your tax basis.';
COMMENT ON COLUMN price_suggestions.change IS 'How far suggested_price is above price, where -0.1 is a cut of 10%. Private.';
COMMENT ON COLUMN price_suggestions.rule IS 'The name of the first rule that fits.';
COMMENT ON COLUMN price_suggestions.target IS 'What the rule follows: cheapest, median or a rival''s site.';
COMMENT ON COLUMN price_suggestions.target_price IS 'The price that would be level with the target once shipping is counted, before the rule''s offset and limits.';
COMMENT ON COLUMN price_suggestions.limited_by IS 'The limit that decided the price: min_margin, map or max_step, or NULL if none did. Private.';
COMMENT ON COLUMN price_suggestions.reason IS 'Why there is no suggestion: no rival price, only doubtful matches, no cost, no tax rate for margin, no exchange rate for cost or MAP, no own price to step from, or out of range.';
COMMENT ON COLUMN price_suggestions.note IS 'Whether a cheaper doubtful match or the ending was left out, or a floor alone set the price, in words. Private.';
COMMENT ON COLUMN price_suggestions.rival_site IS 'The rival that set the target. For a median between two rivals, it is the cheaper one.';
COMMENT ON COLUMN price_suggestions.rival_url IS 'Where that rival offers it.';
COMMENT ON COLUMN price_suggestions.rival_price IS 'That offer''s price, without shipping.';
COMMENT ON COLUMN price_suggestions.rival_shipping IS 'That offer''s shipping, or NULL if it is unknown.';
COMMENT ON COLUMN price_suggestions.match_probability IS 'How likely that offer is your product.';
COMMENT ON COLUMN price_suggestions.offer_id IS 'Your offer.';
COMMENT ON COLUMN price_suggestions.rival_offer_id IS 'The rival''s offer.';
