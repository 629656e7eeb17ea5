-- One row per value of a shop, and then per offer. `brand` is NULL where the value is none, and `veto_names`
-- where its record is too poor to keep two offers apart.
CREATE TABLE brand_records AS
WITH judged AS MATERIALIZED (
    SELECT
        v.*, brand,
        b.key IS NOT NULL AS is_broad,
        is_borne_out OR NOT is_broad AND (NOT is_placeholder OR key IN (SELECT key FROM brand_aliases)) AS is_brand
    FROM brand_values v
    JOIN brand_names USING (key)
    LEFT JOIN broad_brands b USING (site, key)
),

-- A brand is not to blame for meeting a placeholder.
meetings AS MATERIALIZED (
    SELECT p.*, a.brand = b.brand OR are_alike AS agree, a.is_brand AND b.is_brand AS are_brands
    FROM brand_pairs p
    JOIN judged a USING (site, key)
    JOIN judged b ON b.site = other_site AND b.key = other
    WHERE sure > 0 AND (b.is_brand OR NOT a.is_brand)
),

contradicted AS (
    SELECT site, key FROM meetings GROUP BY site, key
    HAVING sum(sure) FILTER (NOT agree) >= greatest(2, sum(sure) / 2)
),

-- A column that mostly differs from each other shop's, as one in another script does, is no better
-- on the values that have no record yet.
odd_columns AS (
    SELECT site
    FROM (
        SELECT site, count(*) AS pairs, avg(are_alike::INTEGER) AS agreement
        FROM meetings
        WHERE are_brands
        GROUP BY site, other_site
    )
    WHERE pairs >= 5
    GROUP BY site
    HAVING max(agreement) < 0.5
),

-- Nor is a value that its own titles do not bear out, if its column often differs where titles agree.
loose_columns AS (
    SELECT site
    FROM brand_pairs
    JOIN judged USING (site, key)
    WHERE NOT is_borne_out AND NOT is_own_brand
    GROUP BY site
    HAVING sum(matches) FILTER (NOT are_alike) >= greatest(10, sum(matches) / 4)
),

names AS (
    SELECT brand, replace(string_agg(DISTINCT name, ' ' ORDER BY name), '+', '') AS names
    FROM (
        SELECT brand, unnest([key, own_key, if(length(first_word) > 3, first_word, NULL)]) AS name
        FROM brand_keys
        JOIN brand_names USING (key)
        UNION ALL
        SELECT brand, short_name FROM judged
    )
    GROUP BY brand
)

SELECT
    site, key, is_chosen, is_borne_out,
    if(is_brand, brand, NULL) AS brand,
    if(
        is_chosen OR NOT is_broad AND NOT says_nothing AND c.key IS NULL
            AND (is_own_brand OR site NOT IN (FROM odd_columns) AND (is_borne_out OR site NOT IN (FROM loose_columns))),
        names,
        NULL
    ) AS veto_names
FROM judged
JOIN names USING (brand)
LEFT JOIN contradicted c USING (site, key);

CREATE TABLE offer_brands AS
SELECT offer_id, brand, veto_names, is_chosen, is_borne_out, is_named
FROM stated_brands
JOIN brand_records USING (site, key)
ORDER BY offer_id;
