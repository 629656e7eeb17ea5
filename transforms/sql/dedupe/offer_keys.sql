-- One row per set of attributes, with the key that they state.
--
-- Variants may share a SKU, and different items a name. Sightings of one item that disagree at the
-- same moment are told apart by what they disagree on. They must do so at least half of the time, or
-- one edit in the middle of a crawl would split an offer for good.
CREATE TABLE same_item AS
SELECT attributes_id, min(attributes_id) OVER one_item AS item_no
FROM items
WHERE kind <> 'card'
    AND hash(site, item, qualifiers) IN (SELECT hash(site, item, qualifiers) FROM items GROUP BY ALL HAVING count(*) > 1)
WINDOW one_item AS (PARTITION BY site, item, qualifiers)
QUALIFY count(*) OVER one_item > 1;

CREATE TABLE seen_together AS
SELECT f.*
FROM facts f
JOIN same_item USING (attributes_id)
WINDOW at_once AS (PARTITION BY item_no, moment)
QUALIFY min(attributes_id) OVER at_once <> max(attributes_id) OVER at_once;

CREATE TABLE stated_keys AS
WITH descriptions AS (
    SELECT
        site, item, qualifiers,
        differs(COLUMNS('^(name|gtin|mpn|currency)$')) AS 'by_\1',
        differs(nullif(options, '')) AS by_options
    FROM items
    JOIN seen_together USING (attributes_id)
    GROUP BY site, item, qualifiers, moment
),

clashes AS (
    SELECT site, item, qualifiers, avg(COLUMNS('^by_')::INTEGER) >= 0.5
    FROM descriptions
    GROUP BY site, item, qualifiers
),

told_apart AS NOT MATERIALIZED (
    SELECT
        s.*,
        key_of(
            key_of(site, item, qualifiers, if(by_name, name, NULL)),
            key_of(if(by_gtin, gtin, NULL), if(by_mpn, mpn, NULL), if(by_currency, currency, NULL)),
            if(by_options, options, NULL)
        ) AS description
    FROM items s
    LEFT JOIN clashes USING (site, item, qualifiers)
),

-- Alike in all but price and URL: variants that only the URL tells apart.
priced_by_url AS (
    SELECT description
    FROM (
        SELECT description, differs(price) AS by_price
        FROM told_apart
        JOIN seen_together USING (attributes_id)
        GROUP BY description, moment
        HAVING differs(own_url)
    )
    GROUP BY description
    HAVING avg(by_price::INTEGER) >= 0.5
)

SELECT
    s.* EXCLUDE (description) REPLACE (if(p.description IS NULL, s.page_url, s.own_url) AS page_url),
    key_of(s.description, if(p.description IS NULL, NULL, s.own_url)) AS offer_key
FROM told_apart s
LEFT JOIN priced_by_url p USING (description);

DROP TABLE items;

CREATE TABLE repeated_keys AS
SELECT hash(offer_key) FROM stated_keys WHERE kind = 'page' GROUP BY ALL HAVING count(*) > 1;

-- Keys change over time, as breaks.sql and then successions.sql find.
CREATE VIEW parted_keys AS
SELECT k.* REPLACE (concat_ws(chr(31), offer_key, new_name) AS offer_key)
FROM stated_keys k
LEFT JOIN new_names USING (attributes_id);

CREATE VIEW offer_keys AS
SELECT k.* REPLACE (coalesce(first_key, k.offer_key) AS offer_key), k.offer_key AS own_key
FROM parted_keys k
LEFT JOIN (FROM first_keys ANTI JOIN side_by_side USING (first_key)) USING (offer_key);
