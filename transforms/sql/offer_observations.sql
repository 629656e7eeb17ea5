-- One observation per offer and moment, however many cards and addresses showed it.
CREATE TABLE chosen AS
SELECT c.id AS offer_id, k.batch_id, k."row", k.address
FROM offer_keys k
JOIN cluster_ids c ON c.cluster = k.offer_key
QUALIFY row_number() OVER (
    PARTITION BY c.id, k.moment
    ORDER BY k.kind = 'card', k.observed_at DESC, k."row"
) = 1;

CREATE VIEW offer_observations AS
SELECT c.offer_id, o.* REPLACE (c.address AS url)
FROM chosen c
JOIN observations o USING (batch_id, "row");
