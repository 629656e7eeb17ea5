-- One item of a site may be on offer from several sellers, in several conditions or under an earlier
-- SKU. Those offers are no rivals, so only the first is scored. Two that one shop lists are two items.
CREATE TABLE shared_items AS
WITH numbered AS (
    SELECT
        offer_id, site, signature, until,
        if(isfinite(until), 1, count(*) FILTER (isinf(until)) OVER (PARTITION BY shop, signature ORDER BY offer_id)) AS copy
    FROM titles
    WHERE hash(site, signature) IN (SELECT hash(site, signature) FROM titles GROUP BY ALL HAVING count(*) > 1)
)

SELECT offer_id, arg_min(offer_id, (isfinite(until), offer_id)) OVER (PARTITION BY site, signature, copy) AS item_id
FROM numbered;

CREATE TABLE items AS
SELECT offer_id, offer_id IN (FROM new_offers) AS is_new, coalesce(item_id, offer_id) AS item_id
FROM titles
LEFT JOIN shared_items USING (offer_id);

CREATE VIEW item_titles AS
FROM titles SEMI JOIN (FROM items WHERE offer_id = item_id) USING (offer_id);

CREATE VIEW brands_to_spell AS
SELECT DISTINCT brand FROM titles WHERE brand IS NOT NULL AND EXISTS (FROM titles WHERE brand_length > 0);

CREATE VIEW known_pairs AS
WITH coded AS (SELECT site, gtin, min(offer_id) AS offer_id FROM titles WHERE gtin IS NOT NULL GROUP BY site, gtin),

known AS (
    SELECT offer_id, other_id, (action = 'confirm')::FLOAT AS score, 1 AS place FROM decided_links
    UNION ALL
    SELECT a.offer_id, b.offer_id, 1, 2 FROM coded a JOIN coded b ON a.gtin = b.gtin AND a.site < b.site
    UNION ALL
    SELECT offer_id, other_id, score, 3 FROM old_scores WHERE score >= $doubtful
),

of_items AS (
    SELECT coalesce(a.item_id, k.offer_id) AS one, coalesce(b.item_id, k.other_id) AS other, score, place
    FROM known k
    LEFT JOIN shared_items a ON a.offer_id = k.offer_id
    LEFT JOIN shared_items b ON b.offer_id = k.other_id
)

-- The highest score of the first place that has one.
SELECT least(one, other) AS offer_id, greatest(one, other) AS other_id, arg_min(score, 2 * place - score::DOUBLE) AS score
FROM of_items
GROUP BY 1, 2;
