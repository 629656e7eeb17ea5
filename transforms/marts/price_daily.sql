-- One row per offer, price and UTC day on which it could be bought at that price.
CREATE TEMP TABLE offer_days AS
WITH spans AS (
    SELECT
        *,
        observed_at::DATE AS first_day,
        lead(observed_at::DATE) OVER (PARTITION BY offer_id ORDER BY observed_at) AS next_day,
        least(price_seen::DATE + getvariable('carry_days'), getvariable('as_of')::DATE) AS expires
    FROM timeline
)

SELECT
    offer_id, o.product_id, o.site, s.price, s.currency,
    first_day + n::INTEGER AS day,
    next_day IS DISTINCT FROM first_day AS closes
FROM spans s
JOIN offers o USING (offer_id),
unnest(range(greatest(least(expires, next_day - 1) - first_day, 0) + 1)) AS days (n)
WHERE s.listed AND s.price IS NOT NULL AND first_day <= expires
    AND is_buyable(s.availability, o.condition);

CREATE TABLE price_daily AS
SELECT
    product_id, site, day, currency,
    min(price) AS price,
    min(price) FILTER (closes) AS closing_price
FROM offer_days
GROUP BY product_id, site, day, currency
ORDER BY product_id, site, day;

COMMENT ON TABLE price_daily IS 'One row per product, site, UTC day and currency. Counts offers not known to be sold out, used or refurbished. A price carries forward for carry_days; after that there is no row.';
COMMENT ON COLUMN price_daily.product_id IS 'The product.';
COMMENT ON COLUMN price_daily.site IS 'The shop.';
COMMENT ON COLUMN price_daily.day IS 'The UTC day.';
COMMENT ON COLUMN price_daily.currency IS 'ISO 4217 code of the prices.';
COMMENT ON COLUMN price_daily.price IS 'The lowest price seen that day, or carried forward to it.';
COMMENT ON COLUMN price_daily.closing_price IS 'The lowest price that still held at the day''s end. NULL if none did.';
