-- What a crawl is planned from, with each page named by its row in `pages`.
CREATE VIEW numbered_pages AS
SELECT
    *,
    file_row_number AS "row",
    item IS NOT NULL AND coalesce(outcome, '') NOT IN ('gone', 'redirect') AS is_product
FROM read_parquet(getvariable('pages'), file_row_number = true);

-- Of a product's URLs, the one met last stands for all.
CREATE TABLE products AS
SELECT key, "row", main
FROM numbered_pages
JOIN (
    SELECT item, arg_max("row", met_at) AS main FROM numbered_pages WHERE is_product GROUP BY item
) USING (item)
WHERE is_product;

CREATE VIEW ends AS
SELECT key, main FROM products
UNION ALL
SELECT r.key, p.main FROM pages r JOIN products p ON p.key = r.target;

-- A page size that the shop ignored, or that lost cards, makes no listing to plan with.
CREATE TABLE listings AS
SELECT key, "row", onward
FROM numbered_pages
WHERE outcome = 'listing'
    AND NOT list_has_any(regexp_split_to_array(key, '[?&]'), getvariable('unproved_sizes')::TEXT[]);

CREATE TABLE shown AS
SELECT l."row" AS source, e.main AS target, bool_or(prices) AS prices
FROM cards c
JOIN listings l ON l.key = c.listing
JOIN ends e ON e.key = c.key
GROUP BY ALL;

-- -1 stands for a listing that has been forgotten.
CREATE VIEW once_shown AS
SELECT coalesce(l."row", -1) AS source, e.main AS target
FROM cards c
JOIN ends e ON e.key = c.key
LEFT JOIN numbered_pages l ON l.key = c.listing;

CREATE VIEW onward AS
SELECT a."row" AS source, l."row" AS target
FROM (SELECT "row", unnest(onward) AS key FROM listings) a
JOIN listings l USING (key);

CREATE VIEW numbers AS
SELECT "row", part.prefix, part.suffix, part.digits, part.digits::BIGINT AS number
FROM (
    SELECT "row", regexp_extract(url, getvariable('numbered'), ['prefix', 'digits', 'suffix']) AS part
    FROM numbered_pages
    WHERE is_product AND offers > 0
)
WHERE part.digits <> '';

-- Slugs make a series of each product, so the few long ones are first found by a hash.
CREATE TABLE series AS
SELECT prefix, suffix, min(length(digits)) AS width, count(*) AS members, min(number), max(number)
FROM numbers
WHERE hash(prefix, suffix) IN (
    SELECT hash(prefix, suffix) AS form FROM numbers GROUP BY form
    HAVING count(*) >= getvariable('min_members')
        AND count(*) >= getvariable('min_density') * (max(number) - min(number) + 1)
)
GROUP BY prefix, suffix;

-- A few thousand of each kind teach the URL classes as much as all would.
CREATE VIEW lessons AS
SELECT unnest(min_by(url, hash(url), 2000)) AS url, outcome, leads
FROM pages
WHERE outcome IN ('product', 'listing', 'other')
GROUP BY outcome, leads;
