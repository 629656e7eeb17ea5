-- The names by which the ledger knows an offer. Any one of them carries its id, so the id outlasts
-- a change of key: a SKU that appears, a corrected reading, a new URL rule.
CREATE TABLE offer_members AS
WITH firsts AS (
    SELECT
        offer_key, own_key, site, stated_item, qualifiers, own_url,
        arg_min(url, (since, url)) AS url,
        arg_min(name, (since, name)) AS name,
        min(since) AS since
    FROM offer_keys
    ANTI JOIN card_pages USING (attributes_id)
    GROUP BY ALL
),

own_names AS (
    SELECT site, md5_number(offer_key) AS key_hash, since, unnest([
        'key:' || own_key,
        'named:' || key_of(site, stated_item, qualifiers, name),
        'at:' || key_of(site, qualifiers, '') || url,
        'page:' || key_of(site, '') || url,
        'page:' || key_of(site, '') || nullif(own_url, url)
    ]) AS own_member
    FROM firsts
),

-- By hashes, since DuckDB cannot spill an aggregate of strings to disk.
unshared AS (
    SELECT md5(member) AS member, min(key_hash) AS key_hash, min(since) AS since
    FROM (SELECT key_hash, since, unnest(under_every_name(site, own_member)) AS member FROM own_names) n
    WHERE n.member IS NOT NULL
    GROUP BY 1
    HAVING min(key_hash) = max(key_hash)
)

SELECT site, member, offer_key AS cluster, since
FROM unshared
JOIN (SELECT DISTINCT site, offer_key, md5_number(offer_key) AS key_hash FROM firsts) USING (key_hash);
