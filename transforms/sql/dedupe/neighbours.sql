-- Sets of attributes bear on each other's offers only through links: a URL, id, SKU, barcode or name
-- that they share, or a redirect. So an old set keeps its offer unless a chain of links joins it to
-- something new. A rule of identity that compares sets by anything else needs a link of its own here.
CREATE MACRO link_of(site, kind, text) AS if(text IS NULL, NULL, hash(site, kind, text));

CREATE TABLE seen_sets AS
SELECT attributes_id, min(observed_at) AS since, min((batch::BIGINT << 40) + "row") AS first_row
FROM new_facts
GROUP BY attributes_id;

CREATE TABLE new_sets AS
SELECT attributes_id, since, (first_row >> 40)::INTEGER AS batch, first_row % (1::BIGINT << 40) AS "row"
FROM seen_sets
ANTI JOIN old_attributes USING (attributes_id);

CREATE VIEW first_rows AS FROM observations SEMI JOIN new_sets USING (batch, "row");

CREATE TABLE new_attributes AS
SELECT
    site, attributes_id, kind, url, canonical_url, item_id, sku, name, gtin, mpn, currency, variant,
    seller, condition, shown_on, since,
    -- When the crawl that first saw them began.
    if(kind = 'row', since, least(since, observed_from)) AS began
FROM described('first_rows')
JOIN new_sets USING (batch, "row")
JOIN (SELECT batch, observed_from FROM manifests) USING (batch);

CREATE VIEW attributes AS FROM old_attributes UNION ALL FROM new_attributes;

-- Where each URL last redirected to.
CREATE TABLE redirects AS
SELECT site, url, arg_max(target, (fetched_at, target)) AS target, max(fetched_at) AS fetched_at
FROM (
    FROM old_redirects
    UNION ALL BY NAME
    SELECT site, url, detail AS target, fetched_at FROM fetches WHERE outcome = 'redirect'
)
GROUP BY site, url;

CREATE TABLE rejected_rows AS
SELECT site, batch, url, canonical_url, sku, lower(name) AS name, false AS is_doubtful
FROM all_observations
WHERE rejected
UNION ALL
SELECT site, batch, url, canonical_url, sku, NULL, true
FROM all_observations
WHERE fault = getvariable('doubtful_price');

-- Rejected rows and gone pages count as new, since they are looked up among the sets that are identified.
CREATE TABLE arrivals AS
SELECT
    n.*, own_url, claimed_url, options,
    list_filter([
        link_of(n.site, 'url', n.url),
        link_of(n.site, 'url', nullif(own_url, n.url)),
        link_of(n.site, 'url', nullif(claimed_url, own_url)),
        link_of(n.site, 'url', if(options <> '', without_options(own_url, options), NULL)),
        link_of(n.site, 'url', if(kind = 'page' AND own_url IS NULL, '', NULL)),
        link_of(n.site, 'key', own.page_key),
        link_of(n.site, 'key', nullif(claimed.page_key, own.page_key)),
        link_of(n.site, 'id', item_id),
        link_of(n.site, 'sku', sku),
        link_of(n.site, 'gtin', gtin),
        link_of(n.site, 'name', name)
    ], lambda link: link IS NOT NULL) AS links
FROM (
    FROM new_attributes
    UNION ALL BY NAME
    SELECT site, url, canonical_url, sku, name FROM rejected_rows
    UNION ALL BY NAME
    SELECT site, url, '' AS canonical_url FROM fetches WHERE outcome = 'gone'
) n
LEFT JOIN parsed_urls USING (site, url, canonical_url)
LEFT JOIN page_keys own ON own.site = n.site AND own.page_url = own_url
LEFT JOIN page_keys claimed ON claimed.site = n.site AND claimed.page_url = claimed_url;

-- A node is an old set of attributes, or a URL that redirects.
CREATE TABLE old_links AS
SELECT attributes_id AS node, unnest(links) AS link FROM old_assignments
UNION ALL
SELECT
    md5(key_of(r.site, url))::UUID,
    unnest([link_of(r.site, 'url', url), link_of(r.site, 'url', target), link_of(r.site, 'key', page_key)])
FROM (FROM redirects UNION ALL FROM old_redirects) r
LEFT JOIN page_keys k ON k.site = r.site AND k.page_url = target;

-- dedupe.py adds the neighbours of these, and theirs.
CREATE TABLE neighbours AS
SELECT node FROM old_links WHERE link IN (SELECT unnest(links) FROM arrivals)
UNION
SELECT md5(key_of(site, url))::UUID FROM redirects ANTI JOIN old_redirects USING (site, url, target)
UNION
SELECT attributes_id FROM old_assignments WHERE NOT is_settled;
