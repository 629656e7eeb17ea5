-- scope: product
-- layout: append
-- depends_on: read_packs

-- The pack size in each name that had to be read for one, or 0. It holds while `text` does.
CREATE TABLE work.named_packs AS
FROM kept_packs UNION ALL FROM new_packs
ORDER BY offer_id;
