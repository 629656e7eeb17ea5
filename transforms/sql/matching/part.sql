-- What the model is given for one part.
CREATE OR REPLACE TABLE part_pairs AS FROM dealt_pairs WHERE part = $part;

CREATE OR REPLACE VIEW part_candidates AS
SELECT offer_id, other_id FROM part_pairs WHERE is_candidate ORDER BY ALL;

CREATE OR REPLACE VIEW part_known AS
SELECT offer_id, other_id, score FROM part_pairs WHERE score IS NOT NULL ORDER BY ALL;

CREATE OR REPLACE VIEW part_shops AS
SELECT site_number, other_number, smaller, before FROM dealt_shops WHERE part = $part ORDER BY ALL;

CREATE OR REPLACE TABLE part_items AS
WITH ends AS (
    SELECT unnest([offer_id, other_id]) AS offer_id, unnest([is_home, other_is_home]) AS is_home FROM part_pairs
    UNION ALL
    -- Which matches habits.py reads goes by their places among all offers, in a lake of one part.
    SELECT offer_id, true FROM offers_to_score WHERE $is_whole AND is_new
)

FROM offers_to_score JOIN (SELECT offer_id, bool_or(is_home) AS is_home FROM ends GROUP BY offer_id) USING (offer_id);

CREATE OR REPLACE VIEW part_offers AS
SELECT * EXCLUDE (digest, keys)
FROM (SELECT * EXCLUDE (site) FROM tokens WHERE $is_whole OR site IN ($sites))
JOIN part_items USING (digest);
