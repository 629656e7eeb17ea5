-- One row per run of UTC days on which an offer could be bought at one price. It held at the end of
-- each of them up to last_close; on a day after that, another state took over.
CREATE TEMP TABLE price_runs AS
WITH bounded AS (
    SELECT
        *,
        valid_from::DATE AS first_day,
        lead(valid_from::DATE) OVER (PARTITION BY offer_id ORDER BY valid_from) AS next_day,
        least(price_seen::DATE + getvariable('carry_days'), getvariable('as_of')::DATE) AS expires
    FROM spans
)

SELECT
    offer_id, o.product_id, o.site, s.price, s.currency, first_day,
    least(expires, next_day - 1) AS last_close,
    greatest(last_close, least(s.last_seen::DATE, expires)) AS last_day
FROM bounded s
JOIN offers o USING (offer_id)
WHERE s.listed AND s.price IS NOT NULL AND first_day <= expires
    AND is_buyable(s.availability, o.condition);

CREATE TEMP VIEW offer_days AS
SELECT offer_id, product_id, site, price, currency, first_day + n::INTEGER AS day, day <= last_close AS closes
FROM price_runs, unnest(range(last_day - first_day + 1)) AS days (n);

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
