-- A brand that was put before a name stays only as far as another shop may have it too. A placeholder's
-- or a distributor's name would only make true matches look unlike.
CREATE TABLE odd_brands AS
SELECT brand
FROM (SELECT site, brand, max(brand_length) AS brand_length FROM titles GROUP BY ALL)
JOIN brand_letters USING (brand)
QUALIFY min(site) OVER (PARTITION BY letters) = max(site) OVER (PARTITION BY letters) AND brand_length > 0;

CREATE TABLE shortened_brands AS
WITH words AS MATERIALIZED (
    SELECT brand, unnest(words) AS word, generate_subscripts(words, 1) AS place
    FROM (SELECT brand, string_split(brand, ' ') AS words FROM odd_brands)
),

named AS (
    SELECT unnest(string_split(title[brand_length + 1:], ' ')) AS word
    FROM titles
    WHERE (SELECT count(*) FROM odd_brands) > 0
)

SELECT brand, array_to_string(string_split(brand, ' ')[:min(place) - 1], ' ') AS shortened
FROM words
ANTI JOIN named USING (word)
GROUP BY brand;

-- What the model is given: one row per item. Its digest is that of its row in `tokens`.
CREATE TABLE offers_to_score AS
WITH sites AS (
    SELECT site, row_number() OVER (ORDER BY min(offer_id)) - 1 AS site_number FROM item_titles GROUP BY site
)

SELECT
    offer_id, site, site_number, price, currency,
    hash(digest, site, if(brand_length > 0, shortened, NULL)) AS digest,
    offer_id IN (SELECT item_id FROM items WHERE is_new) AS is_new,
    coalesce(gtin::BIGINT, 0) AS gtin,
    -- Nor is a used or delisted offer a rival to the new one that is on sale.
    4 * site_number + 2 * is_used::INTEGER + isfinite(until)::INTEGER AS shelf
FROM item_titles
JOIN sites USING (site)
LEFT JOIN shortened_brands USING (brand);
