-- One row per set of attributes and period: its offer, or NULL for a card that is of no use.
CREATE TABLE new_assignments AS
-- Seeing one of these again may change an offer, so each build identifies them and their neighbours.
-- A rule of identity that asks when a set was last seen, or with what, must list its sets here.
WITH unsettled AS (
    SELECT attributes_id FROM shared_claims ANTI JOIN false_claims USING (site, claimed_url)
    UNION SELECT unnest(attributes_ids) FROM lifetimes
    UNION SELECT attributes_id FROM same_item
    UNION SELECT attributes_id FROM placed WHERE shares_spot OR offer_key IN (SELECT offer_key FROM first_keys)
    UNION SELECT attributes_id FROM card_pages WHERE may_change OR offer_key IS NULL
),

-- Offers whose names the ledger has known under one id compete for it.
former_ids AS (
    SELECT c.id, list(DISTINCT link_of(site, 'offer', e.id)) AS links
    FROM offer_members
    JOIN entries e USING (member)
    JOIN cluster_ids c USING (cluster)
    WHERE e.id <> c.id
    GROUP BY c.id
)

SELECT
    row_number() OVER () AS assignment,
    k.site, k.attributes_id,
    coalesce(p.since, '-infinity') AS since,
    coalesce(p.until, 'infinity') AS until,
    c.id AS offer_id,
    k.kind, k.began, k.currency,
    coalesce(p.page_url, k.page_url) AS page_url,
    link_of(k.site, 'url', k.shown_on) AS shown_on,
    -- Changes whenever anything about where these attributes belong does.
    hash(key_of(key_of(k.offer_key, p.offer_key), k.page_url, p.page_url, c.id::VARCHAR)) AS assignment_hash,
    k.false_claim,
    u.attributes_id IS NULL AS is_settled,
    -- With the links that only now are known.
    s.links || list_filter(list_concat(f.links, [
        link_of(k.site, 'offer', c.id),
        link_of(k.site, 'url', if(k.options <> '', without_options(k.page_url, k.options), NULL))
    ]), lambda link: link IS NOT NULL AND NOT list_contains(s.links, link)) AS links
FROM offer_keys k
JOIN (SELECT attributes_id, links FROM parsed) s USING (attributes_id)
LEFT JOIN card_pages p USING (attributes_id)
LEFT JOIN unsettled u USING (attributes_id)
LEFT JOIN cluster_ids c ON c.cluster = if(p.attributes_id IS NULL, k.offer_key, p.offer_key)
LEFT JOIN former_ids f ON f.id = c.id;

DELETE FROM old_assignments WHERE attributes_id IN (FROM neighbours);

CREATE VIEW assignments AS
FROM new_assignments UNION ALL BY NAME SELECT -1 - rowid AS assignment, * FROM old_assignments;

-- One new fact per offer and moment, however many cards and URLs showed it.
CREATE TABLE sightings AS
SELECT
    offer_id, assignment, kind = 'card' AS is_card, batch, "row", observed_at, moment,
    hash(assignment, price, price_max, list_price, availability, min_order, fields) AS reading
FROM new_facts f
JOIN assignments t ON t.attributes_id = f.attributes_id
    AND t.since <= f.observed_at AND f.observed_at < t.until
WHERE offer_id IS NOT NULL;

DELETE FROM sightings WHERE rowid IN (
    SELECT s.rowid
    FROM sightings s
    SEMI JOIN (SELECT offer_id, moment FROM sightings GROUP BY ALL HAVING count(*) > 1) USING (offer_id, moment)
    QUALIFY row_number() OVER (PARTITION BY offer_id, moment ORDER BY is_card, observed_at DESC, "row") > 1
);

-- The facts that the next build needs to come to the same keys: the first and last of each set of
-- attributes, and those of sets that were seen together.
CREATE TABLE evidence AS
WITH ends AS (
    SELECT attributes_id, unnest([min(fact), max(fact)], recursive := true)
    FROM (SELECT attributes_id, {observed_at: observed_at, moment: moment, price: price} AS fact FROM facts)
    GROUP BY attributes_id
)

SELECT t.site, f.*, t.assignment_hash
FROM (FROM ends UNION BY NAME FROM seen_together UNION BY NAME SELECT * EXCLUDE (first_key) FROM side_by_side) f
JOIN assignments t ON t.attributes_id = f.attributes_id
    AND t.since <= f.observed_at AND f.observed_at < t.until;

-- Sites whose new batches change what their old ones meant, reach back into their time, or turn out to
-- have neighbours that were not identified with them.
CREATE TABLE sites_to_reread AS
SELECT w.site
FROM old_evidence w
JOIN new_assignments t ON t.attributes_id = w.attributes_id
    AND t.since <= w.observed_at AND w.observed_at < t.until
WHERE t.assignment_hash <> w.assignment_hash
UNION
SELECT site
FROM (SELECT site, max(observed_at) AS latest FROM old_evidence GROUP BY site)
JOIN (
    SELECT site, min(since) AS earliest FROM seen_sets JOIN manifests ON batch = first_row >> 40 GROUP BY site
) USING (site)
WHERE earliest <= latest
UNION
SELECT site
FROM (SELECT site, unnest(links) AS link FROM new_assignments SEMI JOIN appended USING (site))
SEMI JOIN (FROM old_links ANTI JOIN neighbours USING (node)) USING (link);
