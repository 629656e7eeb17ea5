-- Words are compared without case, accents or punctuation, so "wh-1000xm5" finds "WH1000XM5".
CREATE TEMP MACRO squashed(word) AS regexp_replace(lower(strip_accents(word)), '[^\pL\pN\pM]', '', 'g');
CREATE TEMP MACRO wrapping() AS '(?:case|cover|sleeve|protector|skin|pouch|holster)s?\b';

CREATE TABLE watchlist AS
WITH wanted AS (
    SELECT DISTINCT target, squashed(word) AS word, starts_with(word, '-') AS unwanted
    FROM watches, unnest(string_split(target, ' ')) AS words (word)
    WHERE kind = 'words' AND squashed(word) <> ''
),

-- What follows "for" says what an accessory fits, not what it is.
titles AS (
    SELECT
        offer_id,
        product_id,
        concat_ws(' ', brand, regexp_replace(name, ' (for|für|pour|para|per|fits|compatible) .*', '', 'i'), variant)
            AS what_it_is,
        concat_ws(' ', brand, name, variant, mpn) AS everything
    FROM offers
    WHERE EXISTS (FROM wanted)
),

found AS (
    SELECT DISTINCT w.target, w.word, w.unwanted, t.offer_id, t.product_id
    FROM (
        SELECT offer_id, product_id, part, squashed(word) AS word
        FROM (UNPIVOT titles ON what_it_is, everything INTO NAME part VALUE text),
        unnest(string_split(text, ' ') || regexp_split_to_array(text, '[^\pL\pN\pM]+')) AS words (word)
    ) t
    JOIN wanted w USING (word)
    WHERE part = 'what_it_is' OR w.unwanted
        OR regexp_matches(w.target, ' (for|für|pour|para|per|fits|compatible) ')
),

-- "Pixel 9 Case" is no Pixel 9. As in search, a wrapping further off may be part of the thing, and a
-- lone word may be a brand.
wrappings AS (
    SELECT DISTINCT f.target, f.offer_id
    FROM found f
    JOIN titles t USING (offer_id)
    WHERE f.word = squashed(regexp_extract(f.target, '([^ -]\S*)( -\S+)*$', 1))
        AND regexp_matches(f.target, ' [^-]|\d')
        AND NOT regexp_matches(f.target, '(^| )' || wrapping(), 'i')
        AND list_bool_or([
            ends_with(squashed(before), f.word)
            FOR before IN regexp_split_to_array(
                regexp_replace(t.what_it_is, ' (with|w/|incl\w*|\+) .*', '', 'i'), ' ' || wrapping(), 'i'
            )[:-2]
        ])
),

targets AS (
    SELECT target, product_id
    FROM found f
    ANTI JOIN wrappings USING (target, offer_id)
    ANTI JOIN (FROM found WHERE unwanted) shunned USING (target, product_id)
    GROUP BY target, product_id, offer_id
    HAVING count(*) = (SELECT count(*) FROM wanted w WHERE w.target = f.target AND NOT unwanted)
    UNION
    SELECT target, product_id FROM watches JOIN offers ON kind = 'barcode' AND gtin = target
    UNION
    SELECT target, coalesce(a.id, try_cast(target AS BIGINT))
    FROM watches
    LEFT JOIN product_aliases a ON a.old_id::VARCHAR = target
    WHERE kind = 'id'
)

SELECT
    target, w.kind, p.product_id, p.name, w.below, w.currency, w.drop_percent,
    make_timestamp(epoch_us(w.since)) AS since
FROM watches w
LEFT JOIN targets t USING (target)
LEFT JOIN products p USING (product_id)
ORDER BY target, p.product_id;

COMMENT ON TABLE watchlist IS 'One row per watch and product that it names; one with a NULL product_id if it names none yet.';
COMMENT ON COLUMN watchlist.target IS 'What the user asked to watch: a product id, a barcode or some words.';
COMMENT ON COLUMN watchlist.kind IS 'id, barcode or words.';
COMMENT ON COLUMN watchlist.product_id IS 'A product that the target names.';
COMMENT ON COLUMN watchlist.name IS 'The name of that product.';
COMMENT ON COLUMN watchlist.below IS 'A best price under this raises an alert. NULL: no target price.';
COMMENT ON COLUMN watchlist.currency IS 'ISO 4217 code of below. NULL: the currency of the best price.';
COMMENT ON COLUMN watchlist.drop_percent IS 'A price that falls by at least this percentage raises an alert.';
COMMENT ON COLUMN watchlist.since IS 'When the watch was added, UTC. Earlier drops and restocks raise no alert.';
