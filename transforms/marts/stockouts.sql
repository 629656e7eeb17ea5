-- scope: product
-- depends_on: sql/history/offer_labels
CREATE TABLE stockouts AS
WITH changes AS (
    SELECT
        offer_id, valid_from,
        if(listed, coalesce(availability, 'unknown'), 'delisted') AS state,
        lag(last_seen) OVER in_time AS previous_seen,
        max(last_seen) OVER (PARTITION BY offer_id) AS latest_seen
    FROM spans
    WHERE offer_id IN (SELECT offer_id FROM spans WHERE availability = 'out_of_stock')
    WINDOW in_time AS (PARTITION BY offer_id ORDER BY valid_from)
    QUALIFY state IS DISTINCT FROM lag(state) OVER in_time
),

spells AS (
    SELECT
        offer_id,
        valid_from AS started_at,
        lead(valid_from) OVER in_time AS ended_at,
        lead(state) OVER in_time AS ended_by,
        if(lag(state) OVER in_time = 'delisted', NULL, previous_seen) AS previous_seen,
        lead(changes.previous_seen, 1, latest_seen) OVER in_time AS last_seen
    FROM changes
    WINDOW in_time AS (PARTITION BY offer_id ORDER BY valid_from)
    QUALIFY state = 'out_of_stock'
)

SELECT
    l.*,
    started_at, ended_at, ended_by, previous_seen, last_seen,
    ended_at IS NULL AND is_current(site, last_seen) AS ongoing,
    round(epoch(coalesce(ended_at, last_seen) - started_at) / 86400, 2) AS days
FROM spells
JOIN offer_labels l USING (offer_id)
ORDER BY started_at, offer_id;

COMMENT ON TABLE stockouts IS 'One row per spell in which a listed offer was out of stock.';
COMMENT ON COLUMN stockouts.offer_id IS 'The offer.';
COMMENT ON COLUMN stockouts.product_id IS 'The product that it sells.';
COMMENT ON COLUMN stockouts.site IS 'The shop.';
COMMENT ON COLUMN stockouts.own IS 'Whether the shop is own_site.';
COMMENT ON COLUMN stockouts.own_sku IS 'Your SKU for the product, or the first of several. It is NULL if you do not list it.';
COMMENT ON COLUMN stockouts.name IS 'The offer''s latest title.';
COMMENT ON COLUMN stockouts.variant IS 'The offer''s size, colour or other option.';
COMMENT ON COLUMN stockouts.seller IS 'Who sells it, where the site is a marketplace.';
COMMENT ON COLUMN stockouts.brand IS 'The product''s brand.';
COMMENT ON COLUMN stockouts.category IS 'The product''s category.';
COMMENT ON COLUMN stockouts.url IS 'The URL of the offer''s page.';
COMMENT ON COLUMN stockouts.started_at IS 'When it was first seen out of stock, UTC.';
COMMENT ON COLUMN stockouts.ended_at IS 'When it was first seen in another state, UTC, or NULL if it has not been.';
COMMENT ON COLUMN stockouts.ended_by IS 'That state: in_stock, preorder, delisted, or unknown if the shop no longer says.';
COMMENT ON COLUMN stockouts.previous_seen IS 'When it was last seen on sale before, UTC. It is NULL if it was listed sold out, so that the true start is unknown.';
COMMENT ON COLUMN stockouts.last_seen IS 'When the offer was last seen during the spell, UTC.';
COMMENT ON COLUMN stockouts.ongoing IS 'Whether it has not ended and the offer is still being seen, by the rule of offers.fresh.';
COMMENT ON COLUMN stockouts.days IS 'The days from started_at to ended_at, or else to last_seen.';
