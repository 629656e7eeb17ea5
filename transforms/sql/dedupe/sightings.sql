-- One row per set of attributes and period: its offer, or NULL for a card that is of no use.
CREATE TABLE assignments AS
SELECT
    row_number() OVER () AS assignment,
    k.attributes_id, k.site, k.kind, k.currency, k.sku, k.name, k.own_url, k.own_page, k.page, k.options,
    k.shown_on, k.began,
    coalesce(p.since, '-infinity') AS since,
    coalesce(p.until, 'infinity') AS until,
    coalesce(p.page_url, k.page_url) AS page_url,
    c.id AS offer_id,
    -- Changes whenever anything about where these attributes belong does.
    hash(key_of([k.offer_key, p.offer_key, k.page_url, p.page_url, c.id::VARCHAR])) AS assignment_hash
FROM offer_keys k
LEFT JOIN card_pages p USING (attributes_id)
LEFT JOIN cluster_ids c ON c.cluster = if(p.attributes_id IS NULL, k.offer_key, p.offer_key);

-- One new fact per offer and moment, however many cards and URLs showed it.
CREATE TABLE sightings AS
SELECT t.offer_id, t.assignment, t.kind = 'card' AS is_card, f.* EXCLUDE (attributes_id, moment)
FROM new_facts f
JOIN assignments t ON t.attributes_id = f.attributes_id
    AND t.since <= f.observed_at AND f.observed_at < t.until
WHERE t.offer_id IS NOT NULL
QUALIFY row_number() OVER (
    PARTITION BY t.offer_id, f.moment ORDER BY t.kind = 'card', f.observed_at DESC, f."row"
) = 1;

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

-- Sites whose new batches change what their old ones meant, or reach back into their time.
CREATE TABLE sites_to_reread AS
SELECT w.site
FROM old_evidence w
JOIN assignments t ON t.attributes_id = w.attributes_id
    AND t.since <= w.observed_at AND w.observed_at < t.until
WHERE t.assignment_hash <> w.assignment_hash
UNION
SELECT site
FROM (SELECT site, max(observed_at) AS latest FROM old_evidence GROUP BY site)
JOIN (SELECT site, min(since) AS earliest FROM new_attributes GROUP BY site) USING (site)
WHERE earliest <= latest;
