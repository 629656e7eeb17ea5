-- Folding text is slow, so it is done only for the offers that `wordings` lacks. An offer's signature
-- changes when it must be matched again.

-- What shops write for "no brand". The list is model-written, and others are told by their record.
CREATE TEMP TABLE no_brands AS
SELECT code_of(word) AS code FROM unnest(string_split(
    'n/a, none, null, unknown, generic, unbranded, no brand, other, others, various, not specified, not applicable,
    does not apply, unbekannt, markenlos, ohne Marke, keine Marke, keine Angabe, sonstige, sans marque, générique,
    inconnu, sin marca, genérico, genérica, desconocido, otros, sem marca, senza marca, sconosciuto, merkloos,
    onbekend, bez marki, brak, brak marki, inna, inny, nieznany, bez značky, neznámý, ostatní, nepoznato, ismeretlen,
    egyéb, fără marcă, necunoscut, okänd, ukendt, ukjent, tuntematon, markasız, diğer, без бренда, нет бренда,
    без марки, без ТМ, неизвестно, без бренду, невідомо, χωρίς μάρκα, άγνωστο, לא ידוע, כללי, ללא מותג, غير معروف,
    بدون ماركة, tidak ada merek, không có thương hiệu, ไม่มีแบรนด์, ノーブランド, ノーブランド品, 无品牌, 無品牌, 其他, 기타',
    ','
)) AS listed (word);

CREATE TABLE new_wordings AS
WITH unread AS MATERIALIZED (
    SELECT digest, name, variant, brand, mpn, quantity, unit, gtin
    FROM offer_states
    JOIN unworded USING (offer_id)
),

spellings AS (
    SELECT brand, code_of(brand) AS own_key, if(own_key IN (FROM no_brands), NULL, folded(brand)) AS folded_brand
    FROM (SELECT DISTINCT brand FROM unread)
),

named AS (
    SELECT
        digest, gtin, own_key,
        name AS full_name,
        brand AS spelling,
        coalesce(contains(name, brand) AND (strlen(own_key) > 3 OR contains(name, brand || ' ')), false) AS is_quoted,
        folded(name) AS name,
        folded(variant) AS variant,
        folded_brand AS brand,
        -- "N/A" and "Does not apply" are no model numbers: a real one has a digit.
        if(regexp_matches(mpn, '[1-9]'), folded(mpn), NULL) AS mpn,
        folded(unit) AS unit,
        folded(quantity::DOUBLE::VARCHAR || ' ' || unit) AS contents
    FROM unread
    LEFT JOIN spellings USING (brand)
),

-- The brand and model number are put around a name that lacks them.
lacking AS (
    SELECT
        *,
        if(spelling IS NULL AND mpn IS NULL, NULL, code_of(name)) AS name_code,
        code_of(mpn) AS mpn_code,
        if(contains(name_code, own_key), NULL, brand) AS lacking_brand,
        if(contains(name_code, mpn_code), NULL, mpn) AS lacking_mpn
    FROM named
)

SELECT
    digest,
    concat_ws(' ', lacking_brand, name, lacking_mpn, variant) AS title,
    brand, mpn, variant, unit, contents,
    md5(key_of([name, brand, mpn, variant, contents, gtin, '$rules'])) AS signature,
    mpn_code,
    code_of(variant) AS variant_code,
    if(is_quoted OR spelling IS NULL, NULL, folded(regexp_extract(full_name, '[\pL\pM\pN]+'))) AS opening,
    coalesce(length(lacking_brand), 0) AS brand_length,
    is_quoted,
    if(is_quoted OR own_key IS NULL, is_quoted, coalesce(names_brand(full_name, own_key), false)) AS is_in_full
FROM lacking;
