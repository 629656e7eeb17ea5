-- The sets of pages whose keys share a place with another key, and so may continue it.
CREATE TABLE placed AS
WITH pages AS NOT MATERIALIZED (
    SELECT k.*, [
        without_options(own_url, options), without_options(page_url, options), r.target,
        -- Another SKU at a URL that ends alike may be a sibling, unless both barcode and name are the same.
        url_ending(own_url) || if(item LIKE 'url:%', '', chr(31) || gtin || chr(31) || name)
    ] AS places
    FROM parted_keys k
    LEFT JOIN redirects r ON r.site = k.site AND r.url = without_options(own_url, options)
    WHERE kind = 'page'
),

-- Most keys have their places to themselves. Pages with no URL share one.
neighbouring_keys AS (
    SELECT key_hash
    FROM (
        SELECT hash(offer_key) AS key_hash, hash(site, place) AS place_hash
        FROM (SELECT site, offer_key, own_url, unnest(places) AS place FROM pages)
        WHERE place IS NOT NULL OR own_url IS NULL
    )
    QUALIFY min(key_hash) OVER (PARTITION BY place_hash) <> max(key_hash) OVER (PARTITION BY place_hash)
),

labelled AS (
    SELECT
        * REPLACE (list_distinct(places) AS places),
        string_split(qualifiers, chr(31)) AS parts,
        -- A variant with no label goes by its SKU, which is the very thing that may change.
        key_of(if(contains(parts[1], lower(sku)), [''] || parts[2:], parts)) AS labels,
        min(began) OVER (PARTITION BY offer_key) AS key_began,
        md5_number(key_of(site, without_options(own_url, options), labels, options)) AS spot
    FROM pages
    WHERE hash(offer_key) IN (FROM neighbouring_keys)
)

SELECT *, min(key_began) OVER (PARTITION BY spot) <> max(key_began) OVER (PARTITION BY spot) AS shares_spot
FROM labelled;
