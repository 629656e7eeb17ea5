INSERT INTO work.lexicon
SELECT word_terms.*, products, NOT regexp_matches(word, '[0-9]')
FROM word_terms
JOIN (
    SELECT term, count(*) AS products FROM work.entries SEMI JOIN word_terms USING (term) GROUP BY term
) USING (term)
ORDER BY stem, language, word;

DROP TABLE occurrences;
DROP TABLE chunk_words;
