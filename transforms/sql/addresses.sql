-- One row per raw URL and canonical link ('' for none): the address that it stands for.
CREATE TABLE addresses AS
WITH claims AS (
    SELECT o.batch_id, u.claimed_address, u.own_address, min(o.name) AS name
    FROM observations o
    JOIN parsed_urls u USING (url, canonical_url)
    GROUP BY ALL
),

-- A faulty template names one canonical page, such as the category, for different products.
false_claims AS (
    SELECT DISTINCT claimed_address
    FROM claims
    GROUP BY batch_id, claimed_address
    HAVING min(name) <> max(name)
)

SELECT
    u.url,
    u.canonical_url,
    u.own_address,
    if(f.claimed_address IS NULL, u.claimed_address, u.own_address) AS address,
    u.options
FROM parsed_urls u
LEFT JOIN false_claims f USING (claimed_address);
