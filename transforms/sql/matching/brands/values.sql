-- What each shop's titles say of the values in its brand column. A value's key is its letters and
-- digits, after the user's `brands` setting.
CREATE TABLE brand_keys AS
WITH settings AS (
    SELECT code, arg_min_null(ours, (is_ours, theirs)) AS ours
    FROM (
        SELECT *, unnest([code_of(theirs), code_of(ours)]) AS code, unnest([false, true]) AS is_ours
        FROM brand_renames
    )
    GROUP BY code
),

spellings AS (
    SELECT spelling FROM titles WHERE brand IS NOT NULL
    UNION
    SELECT theirs FROM brand_renames
)

SELECT
    spelling, ours,
    code_of(spelling) AS own_key,
    coalesce(code_of(ours), own_key) AS key,
    words_of(spelling)[1] AS first_word,
    if(len(words_of(spelling)) > 1, array_to_string([word[1] FOR word IN words_of(spelling)], ''), NULL) AS initials
FROM spellings
LEFT JOIN settings s ON s.code = code_of(spelling)
WHERE if(s.code IS NULL, regexp_matches(spelling, '[\pL1-9]'), nullif(ours, '') IS NOT NULL);

CREATE TABLE stated_brands AS
SELECT
    offer_id, site, key, spelling, is_quoted, opening, is_in_full,
    is_in_full OR coalesce(opening IN (first_word, initials), false) AS is_named
FROM titles
JOIN brand_keys USING (spelling);

CREATE TABLE brand_values AS
WITH counted AS MATERIALIZED (
    SELECT
        site, key,
        count(*) AS offers,
        avg(is_named::INTEGER) AS named,
        named >= 0.5 AS is_borne_out,
        count(DISTINCT opening) AS openings,
        bool_or(ours IS NOT NULL) AS is_chosen,
        min(initials) AS initials,
        min(first_word) AS first_word,
        -- As "LG" for "LG Electronics".
        min(opening) FILTER (NOT is_in_full AND is_named) AS short_name
    FROM stated_brands
    JOIN brand_keys USING (spelling, key)
    GROUP BY site, key
),

under_other_brands AS (
    SELECT site, key, count(*) AS misfiled
    FROM stated_brands
    WHERE NOT is_named AND opening IN (SELECT unnest([key, first_word]) FROM counted WHERE is_borne_out)
    GROUP BY site, key
),

measured AS (
    SELECT
        *,
        offers / shop_offers AS share,
        strlen(key) > 2 AND strlen(site) > 2
            AND (contains(site_code, key) OR contains(key, site_code)) AS is_shop_name,
        -- Where a shop's titles leave out all brands, it tells less that they leave out this one.
        2 * borne_out > stated - offers AS titles_name_brands,
        key IN (SELECT key FROM counted WHERE is_borne_out OR is_chosen) AS is_known
    FROM counted
    LEFT JOIN under_other_brands USING (site, key)
    JOIN (SELECT site, code_of(site) AS site_code, count(*) AS shop_offers FROM titles GROUP BY site) USING (site)
    JOIN (
        SELECT site, sum(offers) AS stated, sum(offers * is_borne_out::INTEGER) AS borne_out FROM counted GROUP BY site
    ) USING (site)
)

SELECT
    site, key, initials, short_name, is_chosen, is_borne_out, is_shop_name,
    is_shop_name AND share < 0.8 AND 3 * coalesce(misfiled, 0) < offers AS is_own_brand,
    -- It is on so much that it parts nothing from anything, or is the shop's name on others' goods.
    NOT is_known AND (share >= 0.8 AND offers >= 20 OR is_shop_name AND 3 * coalesce(misfiled, 0) >= offers) AS says_nothing,
    NOT is_known AND NOT is_own_brand AND named < 0.05 AND (
        offers >= 5 AND openings >= 3 AND share >= if(titles_name_brands, 0.15, 0.5)
        OR is_shop_name AND says_nothing
    ) AS is_placeholder
FROM measured;
