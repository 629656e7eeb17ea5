CREATE TEMP VIEW unsized_offers AS
SELECT offer_id, hash(name, variant, currency) AS text, name, variant, currency
FROM offer_states
WHERE (quantity IS NULL OR unit IS NULL) AND price IS NOT NULL;

CREATE TEMP TABLE kept_packs AS FROM base_named_packs SEMI JOIN unsized_offers USING (offer_id, text);

CREATE TEMP VIEW unread_packs AS
WITH unread AS MATERIALIZED (FROM unsized_offers ANTI JOIN kept_packs USING (offer_id))

FROM unread
WHERE regexp_matches(concat_ws('|', variant, name), '(?i)\pN|gal|quart|pint|half|medio|litr|pac?k|\p{Hebrew}|\p{Arabic}');
