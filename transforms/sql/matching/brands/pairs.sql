-- How two shops' values meet on matches: one row per pair of values, each way round.
--
-- Two own brands have like titles too, so a high score is sure only if something else ties the
-- two: a model number, or a title that names the other's brand.
CREATE TABLE brand_pairs AS
WITH coded AS MATERIALIZED (
    SELECT gtin, min(offer_id) AS offer_id
    FROM titles
    JOIN stated_brands USING (offer_id, site)
    WHERE gtin IS NOT NULL
    GROUP BY gtin, site, key
),

links AS (
    SELECT offer_id, other_id, bool_or(is_proven) AS is_proven, bool_or(has_code) AS has_code
    FROM (
        SELECT a.offer_id, b.offer_id AS other_id, true AS is_proven, false AS has_code
        FROM coded a
        JOIN coded b ON a.gtin = b.gtin AND a.offer_id < b.offer_id
        UNION ALL
        SELECT offer_id, other_id, true, false FROM decided_links WHERE action = 'confirm'
        UNION ALL
        SELECT offer_id, other_id, false, code > 0 FROM scores WHERE score >= $match
    )
    GROUP BY offer_id, other_id
),

paired AS MATERIALIZED (
    SELECT l.*, a.site, a.key, b.site AS other_site, b.key AS other
    FROM links l
    JOIN stated_brands a USING (offer_id)
    JOIN stated_brands b ON b.offer_id = l.other_id AND b.site <> a.site
),

judged AS (
    SELECT site, key, other_site, other, offer_id::UBIGINT AS item, true AS is_sure, has_code
    FROM paired
    WHERE key = other
    UNION ALL
    -- One item from several sellers is one match.
    SELECT
        p.site, key, other_site, other, hash(a.title),
        is_proven OR a.mpn = b.mpn OR names_brand(a.title, other) OR names_brand(b.title, key), has_code
    FROM paired p
    JOIN titles a USING (offer_id)
    JOIN titles b ON b.offer_id = p.other_id
    WHERE key <> other AND (is_proven OR coalesce(a.gtin = b.gtin, true))
),

one_way AS MATERIALIZED (
    SELECT
        site, key, other_site, other, count(*) AS matches, count(*) FILTER (is_sure) AS sure,
        count(*) FILTER (is_sure OR has_code) AS tied
    FROM (
        SELECT * REPLACE (bool_or(is_sure) AS is_sure, bool_or(has_code) AS has_code)
        FROM judged
        GROUP BY site, key, other_site, other, item
    )
    GROUP BY site, key, other_site, other
),

both_ways AS MATERIALIZED (
    SELECT site, key, other_site, other, sum(matches)::BIGINT AS matches, sum(sure)::BIGINT AS sure, sum(tied)::BIGINT AS tied
    FROM (FROM one_way UNION ALL SELECT other_site, other, site, key, matches, sure, tied FROM one_way)
    GROUP BY site, key, other_site, other
),

-- Windows would take several times as long.
totals AS MATERIALIZED (
    SELECT site, key, other_site, initials, partners, matches
    FROM (SELECT site, key, other_site, count(*) AS partners, sum(matches) AS matches FROM both_ways GROUP BY ALL)
    JOIN brand_values USING (site, key)
)

SELECT
    p.*,
    coalesce(prefix(p.key, other) OR prefix(other, p.key) OR a.initials = other OR b.initials = p.key, false) AS are_alike,
    a.partners,
    b.partners AS other_partners,
    p.matches / a.matches AS share
FROM both_ways p
JOIN totals a USING (site, key, other_site)
JOIN totals b ON b.site = p.other_site AND b.key = p.other AND b.other_site = p.site;

-- A value that stands for several of another shop's brands: a distributor, a maker or a placeholder.
CREATE TABLE broad_brands AS
WITH weighed AS (
    SELECT
        site, key, other_site,
        if(is_borne_out OR is_own_brand, sure, matches) AS weight,
        if(NOT are_alike AND other_partners < partners, weight, 0) AS narrower
    FROM brand_pairs
    JOIN brand_values USING (site, key)
    WHERE NOT is_chosen
)

SELECT DISTINCT site, key
FROM weighed
GROUP BY site, key, other_site
HAVING sum(narrower) - max(narrower) >= greatest(2, sum(weight) / 3);
