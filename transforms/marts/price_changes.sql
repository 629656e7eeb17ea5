-- scope: product
-- depends_on: sql/history/offer_labels, sql/history/priced_spans
CREATE TABLE price_changes AS
SELECT
    l.*,
    valid_from AS changed_at, previous_seen, old_price, price AS new_price, currency,
    round(price::DOUBLE / old_price::DOUBLE - 1, 6) AS change,
    list_price, availability, interrupted, batch_id, reply_id
FROM priced_spans
JOIN offer_labels l USING (offer_id)
WHERE price <> old_price
ORDER BY changed_at, offer_id;

COMMENT ON TABLE price_changes IS 'One row per change of one offer''s price, from the last unflagged price that it showed. A first price and a new currency are no changes.';
COMMENT ON COLUMN price_changes.offer_id IS 'The offer.';
COMMENT ON COLUMN price_changes.product_id IS 'The product that it sells.';
COMMENT ON COLUMN price_changes.site IS 'The shop.';
COMMENT ON COLUMN price_changes.own IS 'Whether the shop is own_site.';
COMMENT ON COLUMN price_changes.own_sku IS 'Your SKU for the product, or the first of several. It is NULL if you do not list it.';
COMMENT ON COLUMN price_changes.name IS 'The offer''s latest title.';
COMMENT ON COLUMN price_changes.variant IS 'The offer''s size, colour or other option.';
COMMENT ON COLUMN price_changes.seller IS 'Who sells it, where the site is a marketplace.';
COMMENT ON COLUMN price_changes.brand IS 'The product''s brand.';
COMMENT ON COLUMN price_changes.category IS 'The product''s category.';
COMMENT ON COLUMN price_changes.url IS 'The URL of the offer''s page.';
COMMENT ON COLUMN price_changes.changed_at IS 'When the new price was first seen, UTC.';
COMMENT ON COLUMN price_changes.previous_seen IS 'When the old price was last seen, UTC. The shop made the change between then and changed_at.';
COMMENT ON COLUMN price_changes.old_price IS 'The price before.';
COMMENT ON COLUMN price_changes.new_price IS 'The price after.';
COMMENT ON COLUMN price_changes.currency IS 'The offer''s own currency, which both prices are in.';
COMMENT ON COLUMN price_changes.change IS 'How far the price moved, where -0.1 is a cut of 10%.';
COMMENT ON COLUMN price_changes.list_price IS 'The list price that was shown with the new price.';
COMMENT ON COLUMN price_changes.availability IS 'The stock state that was shown with the new price, as in offers.';
COMMENT ON COLUMN price_changes.interrupted IS 'Whether the offer was sold out at either sighting, or was sold out, delisted or without a believed price between them.';
COMMENT ON COLUMN price_changes.batch_id IS 'The batch that first showed the new price.';
COMMENT ON COLUMN price_changes.reply_id IS 'The stored reply that showed it, or NULL for an import.';
