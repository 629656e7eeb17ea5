-- A hash, so that a term is the same whichever build meets it first.
CREATE TEMP MACRO term_of(text) AS (md5_number_lower(text)::UBIGINT >> 1)::BIGINT;

CREATE TEMP TABLE new_spellings AS
WITH gained AS (
    SELECT language, word, spelling, stem, uses
    FROM chunk_words
    JOIN search_chunks USING (language, chunk)
    WHERE NOT opens_aside
)

SELECT language, word, spelling, stem, sum(uses)::BIGINT AS uses
FROM (FROM gained UNION ALL FROM work.spellings SEMI JOIN gained USING (language, word))
GROUP BY ALL;

DELETE FROM work.spellings s USING new_spellings n
WHERE s.language = n.language AND s.spelling = n.spelling;
INSERT INTO work.spellings FROM new_spellings WHERE uses > 0;

-- All the words of each stem that those have or had. A term is one language's stem. Where shops
-- write a word both with and without its accents, it takes the stem of the accented spelling,
-- which is the one that the stemmer knows.
CREATE TEMP TABLE word_terms AS
WITH words AS (
    SELECT
        language, word, arg_min(spelling, (-uses, spelling)) AS spelling,
        arg_min(stem, (spelling = word, -uses, spelling)) AS stem, sum(uses)::BIGINT AS uses
    FROM new_spellings
    WHERE uses > 0
    GROUP BY language, word
    UNION ALL
    SELECT language, word, spelling, stem, uses
    FROM work.lexicon
    SEMI JOIN new_spellings USING (language, stem)
    ANTI JOIN new_spellings USING (language, word)
)

-- Other stemmers join more than the English one does ("pelo" and "pelado"). So a word that shares
-- its stem also has a term of its own, which weighs more.
SELECT
    language, word, spelling, stem, term_of(language || ' ' || stem) AS term,
    CASE
        WHEN language <> $english AND count(*) OVER (PARTITION BY stem, language) > 1
        THEN term_of(language || '=' || word)
    END AS own_term,
    uses
FROM words;

-- Where a word's terms have changed, so do the entries of other products that have it.
CREATE TEMP TABLE bystanders AS
SELECT product_id, digest
FROM work.indexed
ANTI JOIN reindexed USING (product_id)
WHERE product_id IN (
    SELECT product_id FROM work.entries WHERE term IN (
        SELECT was.term
        FROM work.lexicon was
        JOIN word_terms w USING (language, word)
        WHERE was.term <> w.term OR was.own_term IS DISTINCT FROM w.own_term
    )
);

DELETE FROM work.lexicon l USING new_spellings n WHERE l.language = n.language AND l.stem = n.stem;
