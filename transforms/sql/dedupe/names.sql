-- The words of a name in lower case, less its pack size and a last word that is cut short. Where a
-- script has no spaces, each character is a word.
CREATE MACRO name_words(name) AS list_distinct(regexp_extract_all(
    regexp_replace(name, '\d[\d.,]* ?([km]?g|[cm]?l|oz|lbs?)\b|[\pL\pN]* ?(\.\.\.|…)$', ' ', 'g'),
    '[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\pL\pN]+'
));

-- The share of the shorter name's words that the other has too.
CREATE MACRO shared_words(a, b) AS
    len(list_intersect(name_words(a), name_words(b))) / nullif(least(len(name_words(a)), len(name_words(b))), 0);
CREATE MACRO names_fit(a, b) AS coalesce(shared_words(a, b) = 1, true);
CREATE MACRO names_differ(a, b) AS shared_words(a, b) < 0.7 AND levenshtein(a, b) > 2;
