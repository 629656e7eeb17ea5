-- One row per set of attributes, with the key of its offer over time. A URL or a SKU may pass to
-- another product, and a product may pass to another URL or SKU.
--
-- First, a key ends where its page shows another name with another barcode. Where a barcode is
-- lacking, the name must be far from the last, and no code may join the two. A number that is also
-- in the URL joins nothing, as it may have been read from there.
CREATE TABLE parted_keys AS
WITH renamed AS (
    SELECT *, coalesce(item_id, if(regexp_full_match(sku, '\d+') AND contains(own_url, sku), NULL, sku)) AS code
    FROM stated_keys
    WHERE kind = 'page' AND coalesce(currency, gtin) IS NOT NULL
    WINDOW one_key AS (PARTITION BY offer_key)
    QUALIFY min(name) OVER one_key <> max(name) OVER one_key
),

breaks AS (
    SELECT offer_key, since, min(name) AS new_name
    FROM (
        FROM renamed
        WINDOW in_time AS (PARTITION BY offer_key ORDER BY since, attributes_id)
        QUALIFY began > lag(began) OVER in_time AND name <> lag(name) OVER in_time AND coalesce(
            gtin <> lag(gtin IGNORE NULLS) OVER in_time,
            NOT coalesce(code = lag(code) OVER in_time, false) AND names_differ(name, lag(name) OVER in_time)
        )
    )
    GROUP BY offer_key, since
)

SELECT k.* REPLACE (concat_ws(chr(31), k.offer_key, b.new_name) AS offer_key)
FROM stated_keys k
ASOF LEFT JOIN breaks b ON b.offer_key = k.offer_key AND b.since <= k.since;

-- Then a key continues an earlier one that had its barcode or its name in the same place: at its URL,
-- at one that redirects there or, with no SKU to go by, at one that ends alike.
CREATE TABLE first_keys AS
WITH RECURSIVE placed AS (
    SELECT
        k.*,
        string_split(qualifiers, chr(31)) AS parts,
        -- A variant with no label goes by its SKU, which is the very thing that may change.
        key_of(if(contains(parts[1], lower(sku)), [''] || parts[2:], parts)) AS labels,
        min(began) OVER (PARTITION BY offer_key) AS key_began,
        list_distinct([
            without_options(own_url, options), without_options(page_url, options), r.target,
            if(item LIKE 'url:%', url_ending(own_url), NULL)
        ]) AS places
    FROM parted_keys k
    LEFT JOIN redirects r ON r.site = k.site AND r.url = without_options(own_url, options)
    WHERE kind = 'page'
),

all_marks AS (
    SELECT
        offer_key, attributes_id, key_began, gtin, by_name,
        md5_number(key_of([site, place, labels, options, mark])) AS mark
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
    FROM (
        SELECT *, md5_number(key_of([site, without_options(own_url, options), labels, options])) AS spot
        FROM placed
        QUALIFY min(key_began) OVER (PARTITION BY spot) <> max(key_began) OVER (PARTITION BY spot)
    )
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
CREATE TABLE side_by_side AS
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

CREATE TABLE offer_keys AS
SELECT k.* REPLACE (coalesce(first_key, k.offer_key) AS offer_key), k.offer_key AS own_key
FROM parted_keys k
LEFT JOIN (FROM first_keys ANTI JOIN side_by_side USING (first_key)) USING (offer_key);

DROP TABLE stated_keys;
DROP TABLE parted_keys;
