-- A shop repeats itself daily. So each observation is split into its attributes, which say what it
-- shows, and a narrow fact: when it was seen, and at what price. Offers are identified from the
-- distinct sets of attributes alone.
CREATE OR REPLACE MACRO described(source_rows) AS TABLE
SELECT
    site, batch, batch_id, "row", observed_at, kind, url, canonical_url, item_id, sku, gtin, mpn,
    price, price_max, list_price, currency, availability, min_order, unread,
    lower(o.name) AS name,
    -- A feed's id is that of one variant, so its colour and size only describe it.
    if(list_contains(unread, 'variant') OR extractor = 'merchant-feed', NULL, label_key(o.variant)) AS variant,
    if(list_contains(unread, 'seller'), NULL, label_key(o.seller)) AS seller,
    if(list_contains(unread, 'condition'), NULL, condition_key(o.condition)) AS condition,
    -- The product page that showed it. A card or a bulk record has none.
    if(kind = 'page', p.source, NULL) AS shown_on
FROM query_table(source_rows) o
LEFT JOIN (SELECT DISTINCT batch, url AS source FROM fetches WHERE outcome = 'product') p USING (batch, source);

CREATE TABLE new_facts AS
SELECT
    md5(concat_ws(chr(31), *COLUMNS('^(site|kind|canonical_url)$'), coalesce(url, ''),
        coalesce(item_id, ''), coalesce(sku, ''), coalesce(name, ''), coalesce(gtin, ''),
        coalesce(mpn, ''), coalesce(currency, ''), coalesce(variant, chr(0)),
        coalesce(seller, chr(0)), coalesce(condition, chr(0)), coalesce(shown_on, '')
    ))::UUID AS attributes_id,
    batch, "row", observed_at, price, price_max, list_price, availability, min_order,
    -- What one crawl sees, it sees at one moment; a file may hold many.
    hash(concat(batch_id, if(kind = 'row', epoch_us(observed_at), NULL))) AS moment,
    NOT list_contains(unread, 'price') AS reads_price,
    NOT list_contains(unread, 'list_price') AS reads_list_price,
    NOT list_contains(unread, 'availability') AS reads_stock,
    NOT list_contains(unread, 'min_order') AS reads_min_order,
    $fields AS fields
FROM described('observations');
