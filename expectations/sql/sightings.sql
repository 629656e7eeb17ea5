-- The clean rows of the batch and of its baseline, cut down to what the gate compares.
CREATE TABLE sightings AS
SELECT
    batch_id,
    batch_id = $batch_id AS is_new,
    kind,
    observed_at,
    price::DOUBLE AS price,
    currency,
    hash(offer_key(item_id, sku, normal(url), name, variant, seller, condition)) AS offer,
    -- Where it is shown. A card and its page have only this in common.
    list_distinct([
        normal(url), normal(canonical_url), CASE kind WHEN 'page' THEN normal(source) END
    ]).list_transform(lambda address: hash(address)) AS addresses,
    -- NULL where the row could not have shown the field.
    {
        price: price IS NOT NULL,
        sku: shows(sku, 'sku', unread),
        gtin: shows(gtin, 'gtin', unread),
        mpn: shows(mpn, 'mpn', unread),
        brand: shows(brand, 'brand', unread),
        availability: shows(availability, 'availability', unread),
        url: shows(url, 'url', unread)
    } AS has
FROM observations
ANTI JOIN quarantine USING (batch_id, "row")
