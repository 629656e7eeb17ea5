-- A URL or a SKU may pass to another product.
--
-- A key ends where its page shows another name with another barcode. Where a barcode is lacking, the
-- name must be far from the last, and no code may join the two. A number that is also in the URL joins
-- nothing, as it may have been read from there.
CREATE TABLE breaks AS
WITH renamed AS (
    SELECT *, coalesce(item_id, if(regexp_full_match(sku, '\d+') AND contains(own_url, sku), NULL, sku)) AS code
    FROM stated_keys
    WHERE kind = 'page' AND coalesce(currency, gtin) IS NOT NULL
        AND hash(offer_key) IN (FROM repeated_keys)
    WINDOW one_key AS (PARTITION BY offer_key)
    QUALIFY min(name) OVER one_key <> max(name) OVER one_key
)

SELECT offer_key, since, min(name) AS new_name
FROM (
    FROM renamed
    WINDOW in_time AS (PARTITION BY offer_key ORDER BY since, attributes_id)
    QUALIFY began > lag(began) OVER in_time AND name <> lag(name) OVER in_time AND coalesce(
        gtin <> lag(gtin IGNORE NULLS) OVER in_time,
        NOT coalesce(code = lag(code) OVER in_time, false) AND names_differ(name, lag(name) OVER in_time)
    )
)
GROUP BY offer_key, since;

INSERT INTO new_names
SELECT attributes_id, new_name
FROM (FROM stated_keys SEMI JOIN breaks USING (offer_key)) k
ASOF JOIN breaks b ON b.offer_key = k.offer_key AND b.since <= k.since;
