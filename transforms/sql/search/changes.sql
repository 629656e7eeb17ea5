-- What a product is found by: each of its titles, and the details that a title may leave out.
-- From here on, a text's language is that of its site's stemmer.
CREATE TEMP VIEW search_fields AS
SELECT
    product_id, coalesce(stemmer, $english) AS language, o.name, o.brand, o.variant, o.mpn, o.gtin, o.category,
    p.brand AS product_brand, p.gtin AS product_gtin, p.category AS product_category
FROM offers o
JOIN products p USING (product_id)
LEFT JOIN (SELECT site, stemmer FROM site_health JOIN stemmers USING (language)) USING (site)
WHERE status = 'listed';

-- The products whose entries are made again. One that is no longer listed has no digest.
CREATE TEMP TABLE reindexed AS
SELECT product_id, latest.digest
FROM (SELECT product_id, hash(sum(hash(*COLUMNS(*)))) AS digest FROM search_fields GROUP BY product_id) latest
FULL JOIN work.indexed USING (product_id)
WHERE latest.digest IS DISTINCT FROM indexed.digest;
