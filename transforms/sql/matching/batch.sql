-- What clusters.py reads of a batch of components, in the order in which it takes them.
CREATE OR REPLACE TABLE batch_offers AS
SELECT l.*, digest FROM linked_offers l JOIN batch USING (component);

CREATE OR REPLACE VIEW batch_members AS
SELECT
    offer_id, o.digest, range_id, is_tied, shop, since, until, o.price, o.currency,
    title, t.gtin, veto_names, mpn, variant, quantity, unit
FROM batch_offers o
JOIN titles t USING (offer_id);

CREATE OR REPLACE VIEW batch_decisions AS
SELECT offer_id, other_id, action FROM decided_links SEMI JOIN batch_offers USING (offer_id) ORDER BY place DESC;

CREATE OR REPLACE VIEW batch_codes AS
SELECT method, list_sort(list(offer_id)) AS offers
FROM coded_offers
SEMI JOIN batch_offers USING (offer_id)
GROUP BY step, method, code
ORDER BY step, offers;

CREATE OR REPLACE VIEW batch_scores AS
SELECT offer_id, other_id, score FROM scores SEMI JOIN batch_offers USING (offer_id) ORDER BY score DESC, offer_id, other_id;
