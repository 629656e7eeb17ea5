-- What tokens.py reads of each item that `tokens` lacks. A site's are together, so that a part which
-- compares a few sites can skip the rest.
CREATE TABLE untokenised AS
SELECT
    o.digest, t.site, title, mpn, variant, unit, quantity,
    if(brand_length > 0 AND shortened IS NOT NULL, concat_ws(' ', nullif(shortened, ''), title[brand_length + 1:]), title) AS wording,
    brand,
    row_number() OVER (ORDER BY t.site, offer_id) - 1 AS place
FROM (SELECT offer_id, digest FROM offers_to_score ANTI JOIN tokens USING (digest)) o
JOIN titles t USING (offer_id)
LEFT JOIN shortened_brands USING (brand)
ORDER BY place;
