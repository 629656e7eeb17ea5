-- One row per key: the brand that it means, as it is published.
CREATE TABLE brand_aliases AS
WITH candidates AS MATERIALIZED (
    SELECT p.site, p.key, p.other_site, p.other, p.are_alike
    FROM brand_pairs p
    JOIN brand_pairs back ON (back.site, back.key, back.other_site, back.other) = (p.other_site, p.other, p.site, p.key)
    JOIN brand_values a ON a.site = p.site AND a.key = p.key
    JOIN brand_values b ON b.site = p.other_site AND b.key = p.other
    WHERE p.key <> p.other AND p.sure >= 2
        AND p.key NOT IN (SELECT key FROM broad_brands) AND p.other NOT IN (SELECT key FROM broad_brands)
        AND if(
            p.are_alike,
            greatest(p.share, back.share) >= 0.75,
            least(p.share, back.share) >= 0.75 AND NOT a.is_placeholder AND NOT b.is_placeholder
        )
),

-- A maker may so far have met only one of its brands. Then only some of its titles name that brand,
-- or they name both.
makers AS (
    SELECT site, key, other_site, other
    FROM candidates
    JOIN stated_brands USING (site, key)
    JOIN (SELECT offer_id, name FROM offer_states) USING (offer_id)
    WHERE NOT are_alike
    GROUP BY site, key, other_site, other
    HAVING avg(names_brand(name, other)::INTEGER) BETWEEN 0.01 AND 0.8
        OR avg((is_named AND names_brand(name, other))::INTEGER) > 0.8
)

SELECT DISTINCT key, other
FROM candidates
ANTI JOIN (FROM makers UNION SELECT other_site, other, site, key FROM makers) USING (site, key, other_site, other)
-- What the user has named is an alias of nothing else.
WHERE key NOT IN (SELECT key FROM brand_keys WHERE ours IS NOT NULL);

CREATE TABLE brand_names AS
WITH RECURSIVE same (key, other) AS (
    SELECT key, key FROM brand_keys
    UNION
    SELECT s.key, a.other FROM same s JOIN brand_aliases a ON a.key = s.other
),

uses AS (
    SELECT spelling, count(*) AS offers, count(*) FILTER (is_quoted) AS quoted, bool_or(is_own(site)) AS own
    FROM stated_brands
    GROUP BY spelling
),

ranked AS (
    SELECT
        key AS other,
        coalesce(ours, spelling) AS brand,
        row_number() OVER (
            ORDER BY ours IS NULL, own DESC, spelling = lower(spelling), quoted DESC, spelling = upper(spelling), offers DESC, spelling
        ) AS place
    FROM brand_keys
    LEFT JOIN uses USING (spelling)
    WHERE coalesce(ours, offers::VARCHAR) IS NOT NULL
)

SELECT key, arg_min(brand, place) AS brand FROM same JOIN ranked USING (other) GROUP BY key;

CREATE VIEW brand_spellings AS
SELECT DISTINCT unnest([lower(spelling), own_key, key, lower(brand)]) AS spelling, brand
FROM brand_keys
JOIN brand_names USING (key)
ORDER BY ALL;
