-- scope: product
-- layout: append
-- depends_on: sql/own/items

-- One row per period in which an own item had one MAP, or none. What the first file with a MAP column
-- says of an item also holds before that file, and `stated_at` tells the two apart.
CREATE TEMP TABLE map_periods AS
WITH firsts AS (
    SELECT offer_id, arg_min("map", observed_at).value IS NOT NULL AS began_with_map
    FROM converted_costs
    GROUP BY offer_id
    HAVING count("map".value) > 0
),

history AS (
    FROM work.own_history JOIN firsts USING (offer_id) WHERE "map" IS NOT NULL
),

changes AS (
    FROM (
        SELECT offer_id, valid_from, "map", currency, began_with_map FROM history
        UNION ALL BY NAME
        SELECT offer_id, valid_to AS valid_from
        FROM history h
        ANTI JOIN history next ON next.offer_id = h.offer_id AND next.valid_from = h.valid_to
        WHERE valid_to IS NOT NULL
    )
    QUALIFY "map" IS DISTINCT FROM lag("map") OVER (PARTITION BY offer_id ORDER BY valid_from)
)

SELECT
    offer_id AS own_offer_id, "map",
    max(currency) OVER (PARTITION BY offer_id) AS own_currency,
    valid_from AS stated_at,
    if(began_with_map AND row_number() OVER in_time = 1, '-infinity', valid_from) AS map_from,
    lead(valid_from, 1, 'infinity') OVER in_time AS map_to
FROM changes
WINDOW in_time AS (PARTITION BY offer_id ORDER BY valid_from);

-- The rivals' offers that can have been under a MAP at all. Few are, so what follows is cheap.
CREATE TEMP TABLE map_suspects AS
WITH highest AS (
    SELECT own_offer_id, own_currency, max("map") AS highest_map FROM map_periods GROUP BY ALL
),

factors AS (
    SELECT site, currency, own_currency, min(factor) AS lowest_factor FROM work.conversions GROUP BY ALL
)

SELECT DISTINCT h.own_offer_id, o.offer_id, o.unlinked
FROM highest h
JOIN offers own ON own.offer_id = h.own_offer_id
JOIN offers o ON o.product_id = own.product_id AND is_rival(o.site)
JOIN spans s ON s.offer_id = o.offer_id
JOIN factors f ON f.site = o.site AND f.currency = s.currency AND f.own_currency = h.own_currency
WHERE is_new(own.condition) AND is_new(o.condition) AND NOT is_wholesale(s.min_order)
    AND s.price * lowest_factor < highest_map;

-- One row per stretch in which such an offer kept its price, its MAP and its exchange rate. `is_under`
-- is NULL where nothing is known, which neither begins a spell nor ends one.
CREATE TEMP TABLE map_stretches AS
WITH states AS (
    SELECT
        site, offer_id, valid_from, price_seen, listed, price, price_max, currency, availability, min_order, flag,
        lead(valid_from, 1, 'infinity') OVER (PARTITION BY offer_id ORDER BY valid_from) AS valid_to
    FROM flagged_spans
    WHERE offer_id IN (SELECT offer_id FROM map_suspects)
),

overlapping AS (
    SELECT
        *,
        greatest(valid_from, map_from) AS starts,
        least(valid_to, map_to) AS ends,
        least(price_seen, ends - INTERVAL 1 MICROSECOND)::DATE AS last_day,
        1 + if(currency <> own_currency, greatest(last_day - starts::DATE, 0), 0) AS days
    FROM map_suspects
    JOIN states USING (offer_id)
    JOIN map_periods USING (own_offer_id)
    WHERE valid_from < map_to AND map_from < valid_to
),

daily AS (
    SELECT
        *,
        starts::DATE + n::INTEGER AS day,
        greatest(starts, day::TIMESTAMP) AS since,
        if(n + 1 < days, (day + 1)::TIMESTAMP, ends) AS until
    FROM (SELECT *, unnest(range(days)) AS n FROM overlapping)
)

SELECT
    own_offer_id, offer_id, site, valid_from, starts, ends, since, until, price_seen, stated_at, "map", own_currency,
    least(price_seen, until) AS seen,
    d.price AS shop_price,
    d.currency AS shop_currency,
    work.converted(d.price, factor) AS price,
    -- The shop's price and the MAP have each been rounded, by up to half of their smallest coin.
    if(factor = 1, 0, (factor / 10 ** theirs.decimals + 1 / 10 ** ours.decimals) / 2)::DECIMAL(18, 4) AS rounding,
    CASE
        WHEN NOT listed OR "map" IS NULL OR is_wholesale(min_order) THEN false
        WHEN flag IS NOT NULL OR d.price IS NULL OR factor IS NULL THEN NULL
        -- Of a range, only the high end shows that this item is under it.
        WHEN work.converted(greatest(d.price, price_max), factor) >= "map" - rounding THEN false
        -- A seller may have followed a higher MAP at once, so the price must have been seen since.
        WHEN price_seen >= starts AND (NOT unlinked OR availability = 'in_stock') THEN true
    END AS is_under
FROM daily d
LEFT JOIN work.conversions USING (site, currency, own_currency, day)
LEFT JOIN currency_decimals theirs ON theirs.currency = d.currency
LEFT JOIN currency_decimals ours ON ours.currency = d.own_currency;

-- The stretches under MAP. Those of one spell share `spell`.
CREATE TABLE work.under_map AS
SELECT
    * EXCLUDE (is_under, rounding),
    count(*) FILTER (NOT is_under) OVER in_time AS spell,
    min(since) FILTER (NOT is_under) OVER (in_time ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS ended_at
FROM map_stretches
WINDOW in_time AS (PARTITION BY own_offer_id, offer_id ORDER BY since)
QUALIFY is_under
ORDER BY offer_id, own_offer_id, since;
