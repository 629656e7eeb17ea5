-- scope: product
-- depends_on: sql/history/offer_labels, sql/history/promoted_spans
CREATE TABLE promotions AS
WITH spells AS (
    SELECT
        offer_id, price, currency,
        min(valid_from) AS started_at,
        arg_max_null(valid_to, valid_from) AS ended_at,
        max(price_seen) AS last_seen,
        bool_or(advertised) AS advertised,
        arg_max(list_price, valid_from) FILTER (advertised) AS list_price,
        arg_min_null(COLUMNS('^(old_price|prior_low)$'), valid_from)
    FROM promoted_spans
    GROUP BY offer_id, stretch, period, promotion, price, currency
    HAVING bool_or(on_sale)
)

SELECT
    l.*,
    started_at, ended_at, last_seen,
    ended_at IS NULL AND fresh AS ongoing,
    round(epoch(coalesce(ended_at, last_seen) - started_at) / 86400, 2) AS days,
    price, currency, advertised, list_price, old_price, prior_low,
    round(1 - price::DOUBLE / list_price::DOUBLE, 6) AS claimed_discount,
    round(1 - price::DOUBLE / prior_low::DOUBLE, 6) AS real_discount
FROM spells
JOIN offer_labels l USING (offer_id)
JOIN (SELECT offer_id, fresh FROM offers) USING (offer_id)
ORDER BY started_at, offer_id;

COMMENT ON TABLE promotions IS 'One row per spell in which an offer was promoted at one price: it was under its list price, or it was a cut of 5% or more that was at least half undone within 30 days.';
COMMENT ON COLUMN promotions.offer_id IS 'The offer.';
COMMENT ON COLUMN promotions.product_id IS 'The product that it sells.';
COMMENT ON COLUMN promotions.site IS 'The shop.';
COMMENT ON COLUMN promotions.own IS 'Whether the shop is own_site.';
COMMENT ON COLUMN promotions.own_sku IS 'Your SKU for the product, or the first of several. It is NULL if you do not list it.';
COMMENT ON COLUMN promotions.name IS 'The offer''s latest title.';
COMMENT ON COLUMN promotions.variant IS 'The offer''s size, colour or other option.';
COMMENT ON COLUMN promotions.seller IS 'Who sells it, where the site is a marketplace.';
COMMENT ON COLUMN promotions.brand IS 'The product''s brand.';
COMMENT ON COLUMN promotions.category IS 'The product''s category.';
COMMENT ON COLUMN promotions.url IS 'The URL of the offer''s page.';
COMMENT ON COLUMN promotions.started_at IS 'When the promotion was first seen, UTC.';
COMMENT ON COLUMN promotions.ended_at IS 'When it was first seen to be over, UTC, or NULL if it has not been.';
COMMENT ON COLUMN promotions.last_seen IS 'When its price was last seen, UTC.';
COMMENT ON COLUMN promotions.ongoing IS 'Whether it has not ended and the offer is fresh.';
COMMENT ON COLUMN promotions.days IS 'The days from started_at to ended_at, or else to last_seen.';
COMMENT ON COLUMN promotions.price IS 'The promotional price.';
COMMENT ON COLUMN promotions.currency IS 'The offer''s own currency, which all its prices are in.';
COMMENT ON COLUMN promotions.advertised IS 'Whether the shop showed a higher list price.';
COMMENT ON COLUMN promotions.list_price IS 'The last higher list price that it showed.';
COMMENT ON COLUMN promotions.old_price IS 'The price just before the promotion, or NULL if none was seen.';
COMMENT ON COLUMN promotions.prior_low IS 'The lowest price in the 30 days before started_at, or NULL if none was seen.';
COMMENT ON COLUMN promotions.claimed_discount IS 'How far price is below list_price, where 0.2 is 20% off.';
COMMENT ON COLUMN promotions.real_discount IS 'How far price is below prior_low. Only a value above 0 is a discount.';
