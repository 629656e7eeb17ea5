CREATE VIEW current_rows AS FROM clustered SEMI JOIN component_digests USING (digest);

CREATE VIEW heads AS SELECT offer_id, other_id AS head FROM current_rows WHERE method IS NULL;

CREATE VIEW match_outcomes AS
SELECT * EXCLUDE (digest)
FROM current_rows
LEFT JOIN scores USING (offer_id, other_id)
WHERE method IS NOT NULL
ORDER BY offer_id, other_id, method, decision, objection;
