-- The pairs that the model may join.
CREATE TABLE scores AS
SELECT offer_id, other_id, coalesce(c.score, s.score) AS score, likeness, code, price_ratio, lead
FROM model_scores s
LEFT JOIN (SELECT offer_id, other_id, score FROM calibrated SEMI JOIN labelled_shops USING (digest)) c USING (offer_id, other_id)
WHERE coalesce(c.score, s.score) >= $doubtful;

DROP TABLE model_scores;
