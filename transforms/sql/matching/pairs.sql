-- One row per pair that is a candidate (`shared`), or is known (`score`), or both.
CREATE TABLE pairs AS
WITH merged AS (
    SELECT offer_id, other_id, max(shared) AS shared, max(score) AS score
    FROM (
        SELECT least(offer_id, other_id) AS offer_id, greatest(offer_id, other_id) AS other_id, shared FROM candidates
        UNION ALL BY NAME
        FROM known_pairs
    )
    GROUP BY offer_id, other_id
)

SELECT
    p.*,
    least(a.site_number, b.site_number)::INTEGER AS site_number,
    greatest(a.site_number, b.site_number)::INTEGER AS other_number,
    a.is_new OR b.is_new AS is_new
FROM merged p
JOIN offers_to_score a USING (offer_id)
JOIN offers_to_score b ON b.offer_id = p.other_id;

CREATE TABLE shop_pairs AS
SELECT
    site_number, other_number,
    bool_or(is_new) AS has_new,
    count(*) FILTER (is_new OR shared IS NOT NULL) AS pairs,
    count(score) FILTER (NOT is_new) AS before,
    bool_or(score >= $match) AS has_matches
FROM pairs
GROUP BY site_number, other_number;

CREATE VIEW pair_counts AS
SELECT coalesce(sum(pairs) FILTER (has_new), 0), count(*) FILTER (has_matches) FROM shop_pairs;

CREATE TABLE word_uses AS
SELECT word, site_number, count(*) AS offers
FROM (SELECT site_number, unnest(words) AS word FROM offers_to_score JOIN tokens USING (digest))
GROUP BY word, site_number;
