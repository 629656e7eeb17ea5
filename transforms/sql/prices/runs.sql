-- depends_on: sql/prices/flags

-- One row per run of UTC days on which an offer could be bought at one price. It held at the end of
-- each of them up to last_close; on a day after that, another state took over. Past seen_day, the
-- price is carried forward.
CREATE TEMP TABLE price_runs AS
WITH bounded AS (
    SELECT
        offer_id, valid_from, last_seen, price_seen, listed, price, currency, availability, flag,
        valid_from::DATE AS first_day,
        lead(valid_from::DATE) OVER (PARTITION BY offer_id ORDER BY valid_from) AS next_day,
        least(expiry(site, price_seen), getvariable('as_of')::DATE) AS expires
    FROM flagged_spans
)

SELECT
    offer_id, p.product_id, o.site, s.price, s.currency, valid_from, first_day,
    least(expires, next_day - 1) AS last_close,
    greatest(last_close, least(s.last_seen::DATE, expires)) AS last_day,
    least(greatest(s.price_seen::DATE, first_day), last_day) AS seen_day,
    is_new(o.condition) AS is_new
FROM bounded s
JOIN offer_products p USING (offer_id)
JOIN offer_states o USING (offer_id)
WHERE s.listed AND s.price IS NOT NULL AND first_day <= expires AND s.flag IS NULL
    AND is_on_sale(s.availability, o.unlinked);
