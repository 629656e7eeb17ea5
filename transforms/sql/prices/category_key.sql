-- Equal for names that differ only in case, accents, word order or English plurals.
CREATE TEMP MACRO category_key(name) AS array_to_string(list_sort([
    regexp_replace(regexp_replace(word, 'ies$', 'y'), '(...)(?:es|e|s)$', '\1')
    FOR word IN regexp_extract_all(lower(strip_accents(name)), '[\pL\pM\pN]+') IF word <> 'and'
]), ' ');
