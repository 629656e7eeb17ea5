-- The clean rows of the batch and of its baseline, cut down to what the gate compares. A page whose
-- price is withheld is among them, as it still shows its offer.

-- With today's rules on both sides, a crawl that skips duplicates is no smaller for it. A URL that
-- is plainly its own key is left out.
CREATE TABLE page_keys AS
SELECT url, page_key(url) AS page
FROM (
    SELECT DISTINCT url
    FROM (SELECT unnest([url, canonical_url, if(kind = 'page', source, NULL)]) AS url FROM observations)
    WHERE NOT regexp_full_match(url, getvariable('plain_url'))
);

-- NULL where the row could not have shown the field.
CREATE MACRO shows(value, field, unread) AS
CASE WHEN value IS NOT NULL THEN true WHEN NOT list_contains(unread, field) THEN false END;

CREATE TABLE sightings AS
SELECT
    batch_id,
    batch_id = $batch_id AS is_new,
    kind,
    hash(source) AS source,
    observed_at,
    price::DOUBLE AS price,
    currency,
    hash(offer_key(item_id, sku, coalesce(own.page, o.url), name, variant, seller, condition)) AS offer,
    -- Where it is shown. A card and its page have only this in common.
    [
        coalesce(own.page, o.url),
        coalesce(canonical.page, o.canonical_url),
        if(kind = 'page', coalesce(fetched.page, o.source), NULL)
    ].list_filter(lambda page: page IS NOT NULL).list_transform(lambda page: hash(page)) AS pages,
    {
        price: if(fault IS NULL, price IS NOT NULL, NULL),
        sku: shows(sku, 'sku', unread),
        gtin: shows(gtin, 'gtin', unread),
        mpn: shows(mpn, 'mpn', unread),
        brand: shows(brand, 'brand', unread),
        availability: shows(availability, 'availability', unread),
        url: shows(o.url, 'url', unread)
    } AS has
FROM observations o
LEFT JOIN quarantine USING (batch_id, "row")
LEFT JOIN page_keys own ON own.url = o.url
LEFT JOIN page_keys canonical ON canonical.url = o.canonical_url
LEFT JOIN page_keys fetched ON fetched.url = o.source
WHERE reason IS NULL OR fault = getvariable('doubtful_price')
