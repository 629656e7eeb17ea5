-- A key continues an earlier one that had its barcode or its name in the same place: at its URL,
-- at one that redirects there or at one that ends alike.
INSERT INTO first_keys
WITH RECURSIVE all_marks AS (
    SELECT
        offer_key, attributes_id, key_began, gtin, by_name,
        md5_number(key_of(key_of(site, place), labels, options, mark)) AS mark
    FROM (
        SELECT *, unnest([gtin, name]) AS mark, unnest([false, true]) AS by_name
        FROM (SELECT *, unnest(places) AS place FROM placed)
    )
    WHERE mark IS NOT NULL
),

-- Variants with no label share a mark. As many of them as before are paired in order of price.
marks AS (
    SELECT
        offer_key, key_began, by_name, list(DISTINCT gtin) AS gtins,
        (
            mark,
            count(*) OVER cohort,
            row_number() OVER (cohort ORDER BY arg_min_null(price, (observed_at, price)), offer_key)
        ) AS ranked_mark
    FROM all_marks
    SEMI JOIN (SELECT mark FROM all_marks GROUP BY mark HAVING differs(key_began)) USING (mark)
    JOIN facts USING (attributes_id)
    GROUP BY offer_key, key_began, by_name, mark
    WINDOW cohort AS (PARTITION BY mark, key_began)
),

shared_marks AS (
    SELECT ranked_mark, arg_min(offer_key, key_began) AS earlier, min(key_began) AS earlier_began
    FROM marks
    GROUP BY ranked_mark
    HAVING list_unique(flatten(list(gtins))) <= 1
),

same_marks AS (
    SELECT offer_key, arg_min(earlier, (by_name, earlier_began, earlier)) AS earlier
    FROM marks
    JOIN shared_marks USING (ranked_mark)
    WHERE offer_key <> earlier
    GROUP BY offer_key
),

titles AS (
    SELECT
        offer_key, key_began, spot, name, min(sku) AS sku, min(gtin) AS gtin,
        arg_min(price, (observed_at, price)) AS first_price, arg_max(price, (observed_at, price)) AS last_price
    FROM (FROM placed WHERE shares_spot)
    JOIN facts USING (attributes_id)
    GROUP BY offer_key, key_began, spot, name
),

-- A name may be reworded as the SKU changes. A sibling model looks much the same, so the price must
-- have held too, or the SKU have only gained or lost a prefix.
rewordings AS (
    SELECT b.offer_key, sole(a.offer_key) AS earlier
    FROM titles a
    JOIN titles b ON b.spot = a.spot AND b.key_began > a.key_began AND b.name <> a.name
    WHERE coalesce(a.gtin = b.gtin, true)
        AND (b.first_price IN (a.first_price, a.last_price) OR suffix(a.sku, b.sku) OR suffix(b.sku, a.sku))
        AND is_reworded(a.name, b.name)
    GROUP BY b.offer_key
),

steps AS (
    FROM same_marks
    UNION ALL
    FROM rewordings ANTI JOIN same_marks USING (offer_key) WHERE earlier IS NOT NULL
),

chains (offer_key, first_key) AS (
    SELECT DISTINCT earlier, earlier FROM steps WHERE earlier NOT IN (SELECT offer_key FROM steps)
    UNION ALL
    SELECT s.offer_key, first_key FROM chains c JOIN steps s ON s.earlier = c.offer_key
)

FROM chains;

-- Keys that one crawl saw side by side are not one offer after all.
INSERT INTO side_by_side BY NAME
WITH together AS (
    SELECT first_key, f.*
    FROM first_keys
    JOIN parted_keys USING (offer_key)
    JOIN facts f USING (attributes_id)
    WHERE kind = 'page'
    WINDOW at_once AS (PARTITION BY first_key, moment)
    QUALIFY min(offer_key) OVER at_once <> max(offer_key) OVER at_once
)

FROM together QUALIFY moment = min(moment) OVER (PARTITION BY first_key);
