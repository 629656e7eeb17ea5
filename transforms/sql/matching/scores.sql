-- The scores of items become those of their offers, and each pair gets its labels.
CREATE TABLE new_scores AS
-- A pair that two parts scored met the rivals of one offer in each, so the lower score holds.
WITH item_scores AS MATERIALIZED (
    SELECT * EXCLUDE (copies) FROM part_scores WHERE copies = 1
    UNION ALL
    SELECT * EXCLUDE (copies)
    FROM part_scores
    WHERE copies = 2
    QUALIFY row_number() OVER (PARTITION BY offer_id, other_id ORDER BY score DESC, blind_score DESC, odds, lead) = 2
),

offered AS (
    SELECT s.* REPLACE (a.offer_id AS offer_id), a.is_new OR b.is_new AS is_new
    FROM item_scores s
    JOIN items a ON a.item_id = s.offer_id
    JOIN items b ON b.offer_id = s.other_id
    UNION ALL
    SELECT s.* REPLACE (b.offer_id AS other_id), a.is_new OR b.is_new
    FROM item_scores s
    JOIN items a ON a.offer_id = s.offer_id
    JOIN items b ON b.item_id = s.other_id AND b.offer_id <> b.item_id
)

SELECT * EXCLUDE (is_new) REPLACE (least(offer_id, other_id) AS offer_id, greatest(offer_id, other_id) AS other_id)
FROM offered
WHERE is_new;

CREATE VIEW new_match_entries AS
SELECT *, '$build_id' AS build_id FROM (FROM new_scores UNION ALL BY NAME FROM changes);

CREATE TABLE model_scores AS
SELECT
    s.*,
    hash(least(a.site, b.site), greatest(a.site, b.site)) AS shops,
    CASE WHEN a.gtin = b.gtin THEN 1 WHEN a.gtin <> b.gtin THEN -1 ELSE 0 END::TINYINT AS barcode,
    (a.gtin IS NOT NULL)::TINYINT + (b.gtin IS NOT NULL)::TINYINT AS barcodes,
    CASE action WHEN 'confirm' THEN 1 WHEN 'split' THEN -1 WHEN 'comparable' THEN -1 ELSE 0 END::TINYINT AS decision
FROM (FROM old_scores UNION ALL BY NAME FROM new_scores) s
JOIN titles a USING (offer_id)
JOIN titles b ON b.offer_id = s.other_id
LEFT JOIN decided_links d ON d.offer_id = s.offer_id AND d.other_id = s.other_id;

DROP TABLE old_scores;

-- One row per pair of shops that has labels, with a digest of all that calibration reads.
CREATE TABLE labelled_shops AS
SELECT
    shops,
    count(*) AS size,
    hash(digest_of(hash(offer_id, other_id, score, blind_score, odds, likeness, price_ratio, barcode, barcodes, decision))) AS digest
FROM model_scores
GROUP BY shops
HAVING bool_or(barcode <> 0 OR decision <> 0);
