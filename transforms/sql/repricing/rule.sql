-- What a pricing rule does. The macros are stored, as the backtest runs them for each past day.
-- docs/how-to/suggest-prices.md says the same in words.

-- In the benchmark, up to 39% of the title matches that score from 0.7 to 0.9 are wrong. A shared
-- barcode loses probability by its price alone, and a half-price sale should still count.
CREATE MACRO work.is_doubtful(match_probability, same_barcode) AS
    match_probability < CASE WHEN same_barcode THEN 0.7 ELSE 0.9 END;

CREATE MACRO work.offset_by(amount, by_share, by_amount) AS amount::DECIMAL(24, 5) * (1 + by_share) + by_amount;

-- One row per item with a rival: the landed price that its rule aims at, and whose it is. `items`
-- names a table like work.ruled_items, and `rivals` one like the rows of work.rival_offers that count,
-- with their gtin.
CREATE MACRO work.rule_targets(items, rivals) AS TABLE
WITH quotes AS (
    SELECT
        own_offer_id, r.offer_id, coalesce(s.shop, r.site) AS shop, r.price, target,
        work.is_doubtful(match_probability, r.gtin = i.gtin) AS is_doubtful,
        target IN ('cheapest', 'median', r.site, coalesce(s.shop, r.site)) AS is_meant,
        r.shipping IS NULL AS is_bare,
        -- Unknown shipping is yours at the rival's price. At your own price, each change of that
        -- could change which rival is the cheapest, and so undo itself.
        work.landed(r.price, r.shipping, work.shipping(r.price, stated_shipping, flat, free_over)) AS landed
    FROM query_table(rivals) r
    JOIN query_table(items) i ON i.offer_id = own_offer_id
    LEFT JOIN work.stores s ON s.site = r.site
),

shops AS (
    SELECT
        own_offer_id, target, is_doubtful, is_meant,
        min({landed: landed, offer_id: offer_id, price: price, is_bare: is_bare}) AS quote
    FROM quotes
    GROUP BY own_offer_id, target, is_doubtful, is_meant, shop
),

markets AS (
    SELECT
        own_offer_id, target,
        list_sort(list(quote) FILTER (is_meant AND NOT is_doubtful)) AS sure,
        min(quote.landed) FILTER (is_meant AND is_doubtful) AS doubtful_price,
        min(quote.landed) FILTER (NOT is_doubtful) AS lowest_price
    FROM shops
    GROUP BY own_offer_id, target
),

middles AS (
    SELECT
        own_offer_id, doubtful_price, lowest_price,
        sure[CASE WHEN target = 'median' THEN (len(sure) + 1) // 2 ELSE 1 END] AS low,
        sure[CASE WHEN target = 'median' THEN len(sure) // 2 + 1 ELSE 1 END] AS high
    FROM markets
)

SELECT
    own_offer_id AS offer_id, doubtful_price, lowest_price,
    low.offer_id AS rival_offer_id,
    (low.landed::DECIMAL(20, 4) + high.landed) * 0.5 AS market_price,
    CASE WHEN low.is_bare AND high.is_bare THEN (low.price::DECIMAL(20, 4) + high.price) * 0.5 END AS bare_price
FROM middles;

-- One row per item: its suggested price, or the reason why it has none.
CREATE MACRO work.apply_rules(items, rivals) AS TABLE
WITH targeted AS (
    SELECT
        *,
        (10 ** decimals)::INTEGER::DECIMAL(5, 0) AS units,
        -- Where the rival's shipping is unknown, only the items' prices are compared.
        coalesce(bare_price, market_price - coalesce(
            work.shipping(work.offset_by(market_price, by_share, by_amount), stated_shipping, flat, free_over), 0
        )) AS target_price
    FROM query_table(items)
    LEFT JOIN work.rule_targets(items, rivals) USING (offer_id)
),

-- From here on, amounts are whole numbers of the currency's smallest unit, each rounded to its safe side.
limits AS (
    SELECT
        *,
        floor(coalesce(work.offset_by(target_price, by_share, by_amount), price) * units)::HUGEINT AS wanted,
        floor(target_price * units)::HUGEINT AS level,
        ceil(cost::DECIMAL(19, 4) * (1 + min_margin) * tax_factor * units)::HUGEINT AS margin_floor,
        ceil("map"::DECIMAL(19, 4) * units)::HUGEINT AS map_floor,
        ceil(price::DECIMAL(19, 4) * (1 - max_step) * units)::HUGEINT AS step_down,
        floor(price::DECIMAL(19, 4) * (1 + max_step) * units)::HUGEINT AS step_up,
        price::DECIMAL(19, 4) * units AS present,
        CASE WHEN stated_shipping IS NULL AND flat > 0 THEN ceil(free_over::DECIMAL(19, 4) * units)::HUGEINT END
            AS free_from,
        -- 0.99 comes round with each whole unit, 9 and 9.90 with each ten, and 90 with each hundred.
        (10 ** length(ltrim(floor(ending)::VARCHAR, '0')) * units)::HUGEINT AS period,
        CASE WHEN ending * units = floor(ending * units) THEN (ending * units)::HUGEINT END AS digits
    FROM targeted
),

stepped AS (
    SELECT *, least(greatest(wanted, step_down), step_up) AS stepped, greatest(margin_floor, map_floor) AS bottom
    FROM limits
),

floored AS (SELECT *, greatest(stepped, bottom) AS plain FROM stepped),

-- An ending stays inside the limits, and on the same side of the target and of free shipping. Nor
-- may it undo a step, or the price would never arrive.
bounds AS (
    SELECT
        *,
        ((plain - digits) % period + period) % period AS down,
        ((digits - plain) % period + period) % period AS up,
        -- Unchecked, an ending of 0.99 would turn 1.90 into 0.99.
        CASE WHEN down * 10 <= plain THEN plain - down END AS below,
        CASE WHEN up * 10 <= plain THEN plain + up END AS above,
        greatest(
            1, bottom, step_down,
            CASE WHEN plain >= free_from THEN free_from END,
            CASE WHEN wanted > level AND plain > level THEN level + 1 END,
            CASE WHEN wanted > stepped THEN floor(present)::HUGEINT + 1 END
        ) AS lowest,
        least(
            CASE WHEN plain <= step_up THEN step_up END,
            CASE WHEN wanted <= level AND plain <= level THEN level END,
            CASE WHEN wanted < stepped AND plain = stepped THEN ceil(present)::HUGEINT - 1 END
        ) AS highest
    FROM floored
),

ended AS (
    SELECT
        *,
        CASE WHEN below >= lowest THEN below WHEN above <= coalesce(highest, above) THEN above END AS ended,
        CASE WHEN map_floor = bottom THEN 'map' ELSE 'min_margin' END AS floor_name
    FROM bounds
),

priced AS (
    SELECT
        *,
        TRY_CAST(
            coalesce(ended, plain)::DECIMAL(30, 0) * (0.1 ** decimals)::DECIMAL(5, 4) AS DECIMAL(18, 4)
        ) AS amount
    FROM ended
),

judged AS (
    SELECT
        *,
        -- With no rival to follow, a price under its floor still rises to it.
        market_price IS NULL AND NOT coalesce(is_price_sound AND present < bottom, false) AS stays,
        CASE
            WHEN stays AND doubtful_price IS NOT NULL THEN 'only doubtful matches'
            WHEN stays THEN 'no rival price'
            WHEN lacks_rate THEN 'no exchange rate for cost or MAP'
            WHEN min_margin IS NOT NULL AND cost IS NULL THEN 'no cost'
            WHEN min_margin IS NOT NULL AND tax_factor IS NULL THEN 'no tax rate for margin'
            WHEN max_step IS NOT NULL AND NOT is_price_sound THEN 'no own price to step from'
            WHEN plain <= 0 OR step_down > step_up OR amount IS NULL THEN 'out of range'
        END AS reason
    FROM priced
)

SELECT
    offer_id, rival_offer_id, lowest_price, reason,
    TRY_CAST(target_price AS DECIMAL(18, 4)) AS target_price,
    CASE WHEN reason IS NULL THEN amount END AS suggested_price,
    CASE
        WHEN reason IS NOT NULL THEN NULL
        WHEN bottom > stepped THEN floor_name
        WHEN stepped <> wanted THEN 'max_step'
        WHEN below < bottom AND bottom >= coalesce(step_down, bottom) THEN floor_name
        WHEN below < step_down THEN 'max_step'
    END AS limited_by,
    nullif(concat_ws(
        '; ',
        CASE WHEN doubtful_price < market_price THEN 'a cheaper doubtful match was left out' END,
        CASE WHEN reason IS NULL AND market_price IS NULL THEN 'no rival counts, so the price only rises to its floor' END,
        CASE WHEN reason IS NULL AND ending IS NOT NULL AND ended IS NULL THEN 'the ending does not fit' END
    ), '') AS note
FROM judged;
