-- The user's decisions. The newest has the highest place.
CREATE TABLE decided_links AS
FROM user_decisions
WHERE offer_id IN (SELECT offer_id FROM titles) AND other_id IN (SELECT offer_id FROM titles);
