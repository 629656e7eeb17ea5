-- The chance that two offers are not one product, by their prices alone. It is a rule of thumb:
-- none below 1.5 times, 5% there, 11% at twice, even at 4 times and 94% at 10 times.
CREATE TEMP MACRO price_doubt(ratio) AS if(ratio >= 1.5, 1 - 1 / (1 + (ratio / 4) ** 3), 0);

-- One row per pair that is joined or might be: the probability that it is one product.
CREATE TEMP VIEW weighed_links AS
WITH links AS (
    SELECT
        offer_id, other_id, method,
        decision IN ('matched', 'confirmed') AS accepted,
        CASE
            WHEN method = 'similarity' THEN score::DOUBLE
            WHEN accepted THEN 1
            WHEN decision = 'doubtful' THEN 0.5
            ELSE 0.1
        END AS believed
    FROM match_outcomes
    WHERE decision IN ('matched', 'confirmed', 'doubtful') OR (decision = 'vetoed' AND method = 'barcode')
),

-- A used, wholesale or delisted offer's price may well be far from the others.
retail AS (
    SELECT offer_id, currency, price::DOUBLE AS price, base_price::DOUBLE AS base_price
    FROM offers
    WHERE status = 'listed' AND is_new(condition) AND NOT is_wholesale(min_order)
        AND flag IS DISTINCT FROM 'excluded'
),

priced AS (
    SELECT
        l.*,
        if(a.currency = b.currency, a.price / b.price, a.base_price / b.base_price) AS ratio,
        if(method IN ('user', 'listing'), NULL, greatest(ratio, 1 / ratio)) AS price_ratio
    FROM links l
    LEFT JOIN retail a ON a.offer_id = l.offer_id
    LEFT JOIN retail b ON b.offer_id = l.other_id
)

SELECT
    offer_id, other_id, accepted,
    round(max(believed * (1 - price_doubt(price_ratio))), 3) AS probability,
    max(price_ratio) FILTER (price_doubt(price_ratio) > 0) AS price_ratio
FROM priced
GROUP BY offer_id, other_id, accepted;

CREATE TEMP VIEW counting_prices AS
SELECT offer_id AS priced_id, product_id, currency, tax_included, price::DOUBLE AS price, is_own(site) AS own
FROM work.comparable_offers
WHERE counts AND NOT wholesale;

CREATE TEMP MACRO share_apart(a, b) AS coalesce(abs(a - b) / greatest(a, b), 0);

-- How far the other answer would move published prices. A question parts offers into two sides.
-- The best price moves for the offers of the dearer side, and the own site gains or loses a rival.
-- `sided` names a table of counting_prices, each with a question's pair and its side of that.
CREATE TEMP MACRO question_effects(sided) AS TABLE
WITH sides AS (
    SELECT
        offer_id, other_id, side, count(*) AS offers,
        min(currency) AS currency, min(tax_included) AS tax_included, min(price) AS best,
        min(price) FILTER (own) AS own_price, min(price) FILTER (NOT own) AS rival_price
    FROM query_table(sided)
    GROUP BY offer_id, other_id, side
)

SELECT
    offer_id, other_id,
    share_apart(a.best, b.best) * if(a.best > b.best, a.offers, b.offers) / (a.offers + b.offers)
        + greatest(share_apart(a.own_price, b.rival_price), share_apart(b.own_price, a.rival_price)) AS moved
FROM sides a
JOIN sides b USING (offer_id, other_id, currency)
WHERE a.side AND NOT b.side AND coalesce(a.tax_included = b.tax_included, true);
