-- scope: product
-- layout: append

-- Words are compared without case, accents or punctuation, so "wh-1000xm5" finds "WH1000XM5".
CREATE TEMP MACRO plain_word(word) AS regexp_replace(lower(strip_accents(word)), '[^\pL\pN\pM]', '', 'g');
CREATE TEMP MACRO accessory_words() AS '(?:case|cover|sleeve|protector|skin|pouch|holster)s?\b';

-- One row per product and watch whose words name it.
CREATE TABLE work.watched AS
WITH wanted AS (
    SELECT DISTINCT target, plain_word(word) AS word, starts_with(word, '-') AS unwanted
    FROM watched_words, unnest(string_split(target, ' ')) AS words (word)
    WHERE plain_word(word) <> ''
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
        SELECT offer_id, product_id, part, plain_word(word) AS word
        FROM (UNPIVOT titles ON what_it_is, everything INTO NAME part VALUE text),
        unnest(string_split(text, ' ') || regexp_split_to_array(text, '[^\pL\pN\pM]+')) AS words (word)
    ) t
    JOIN wanted w USING (word)
    WHERE part = 'what_it_is' OR w.unwanted
        OR regexp_matches(w.target, ' (for|für|pour|para|per|fits|compatible) ')
),

-- "Pixel 9 Case" is not a Pixel 9. As in search, a "case" later in the title may be part of the
-- product, and a lone word may be a brand.
accessories AS (
    SELECT DISTINCT f.target, f.offer_id
    FROM found f
    JOIN titles t USING (offer_id)
    WHERE f.word = plain_word(regexp_extract(f.target, '([^ -]\S*)( -\S+)*$', 1))
        AND regexp_matches(f.target, ' [^-]|\d')
        AND NOT regexp_matches(f.target, '(^| )' || accessory_words(), 'i')
        AND list_bool_or([
            ends_with(plain_word(before), f.word)
            FOR before IN regexp_split_to_array(
                regexp_replace(t.what_it_is, ' (with|w/|incl\w*|\+) .*', '', 'i'), ' ' || accessory_words(), 'i'
            )[:-2]
        ])
)

SELECT DISTINCT product_id, target
FROM found f
ANTI JOIN accessories USING (target, offer_id)
ANTI JOIN (FROM found WHERE unwanted) excluded USING (target, product_id)
GROUP BY target, product_id, offer_id
HAVING count(*) = (SELECT count(*) FROM wanted w WHERE w.target = f.target AND NOT unwanted)
ORDER BY product_id, target;
