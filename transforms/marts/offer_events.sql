-- scope: product
CREATE TABLE offer_events AS
WITH steps AS (
    SELECT
        offer_id, listed, availability, valid_from, baseline,
        lag(listed) OVER in_time AS was_listed,
        lag(availability IGNORE NULLS) OVER in_time AS availability_before
    FROM spans
    WINDOW in_time AS (PARTITION BY offer_id ORDER BY valid_from)
),

events AS (
    SELECT
        offer_id,
        valid_from AS observed_at,
        CASE
            WHEN was_listed IS NULL THEN if(valid_from > baseline, 'new', NULL)
            WHEN was_listed <> listed THEN if(listed, 'relisted', 'delisted')
            WHEN availability = availability_before THEN NULL
            WHEN availability = 'out_of_stock' THEN 'out_of_stock'
            WHEN availability = 'in_stock' AND availability_before = 'out_of_stock' THEN 'back_in_stock'
        END AS event
    FROM steps
)

SELECT observed_at, event, offer_id, product_id, site, name
FROM events
JOIN offers USING (offer_id)
WHERE event IS NOT NULL
ORDER BY observed_at, offer_id;

COMMENT ON TABLE offer_events IS 'One row per time that an offer appeared, went, sold out or came back.';
COMMENT ON COLUMN offer_events.observed_at IS 'When it was first seen, UTC.';
COMMENT ON COLUMN offer_events.event IS 'It is new, delisted, relisted, out_of_stock or back_in_stock. A site''s first crawl makes no events.';
COMMENT ON COLUMN offer_events.offer_id IS 'The offer.';
COMMENT ON COLUMN offer_events.product_id IS 'The product that it sells.';
COMMENT ON COLUMN offer_events.site IS 'The shop.';
COMMENT ON COLUMN offer_events.name IS 'The offer''s latest title.';
