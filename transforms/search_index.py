"""The search index, in plain tables, and the `search` macro that reads it.

A build makes again only the entries of the products whose words have changed.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import product

import pyarrow as pa

from pricelake.core import search_terms
from pricelake.core.formatting import sql_literal
from pricelake.core.search_terms import ASIDES, ENGLISH, PAIR_SQL, STOP_WORDS, UNITS, fold, stem
from pricelake.transforms.workspace import Row, Workspace, texts

_LONGEST_WORD = 200  # As long as a query may be.
_CHUNKS_AT_ONCE = 50_000
_MOST_UNSORTED = 0.1
"""A query skips to its terms among the sorted entries, but reads most of those added since."""
_CHUNK_WORDS = pa.schema(
    [
        *texts("language", "chunk"),
        ("place", pa.int32()),
        *texts("spelling", "word", "stem"),
        ("opens_aside", pa.bool_()),
    ]
)
_ENDINGS = texts("language", "ending", "spelling").append(pa.field("shortest_stem", pa.int32()))
_IS_STORED = "FROM duckdb_tables() WHERE schema_name = 'work' AND table_name = 'entries'"
# A product counts in each of its languages, as it does when a word's terms are added up. The
# median comes from counts, since median() would hold every length in memory.
_CATALOGUE = """
    SELECT
        (SELECT coalesce(sum(languages), 0) FROM work.indexed),
        coalesce(min(length) FILTER (2 * up_to >= n) + min(length) FILTER (2 * up_to > n), 2) / 2
    FROM (
        SELECT length, sum(count(*)) OVER (ORDER BY length) AS up_to, sum(count(*)) OVER () AS n
        FROM work.indexed WHERE length IS NOT NULL GROUP BY length
    )"""


def build_search_index(work: Workspace) -> None:
    """Python reads each distinct run of text between spaces once; SQL does what is per product."""
    if is_new := not work.count(f"({_IS_STORED})"):
        work.run("sql/search/tables")
    work.view_rows("stemmers", search_terms.STEMMERS.items(), texts("language", "stemmer"))
    work.run("sql/search/changes", english=sql_literal(ENGLISH))
    if is_new or work.count("reindexed"):
        work.run("sql/search/categories")
        _update_words(work)
        _update_entries(work, is_new)
        _update_endings(work)
        _update_views(work)
    # Without these, fetching a list of ten ids reads most of a large table.
    work.db.execute("CREATE INDEX IF NOT EXISTS products_by_id ON products (product_id)")
    work.db.execute("CREATE INDEX IF NOT EXISTS offers_by_product ON offers (product_id)")


def _update_words(work: Workspace) -> None:
    work.run("sql/search/texts")
    _read_chunks(work)
    work.run("sql/search/words", english=sql_literal(ENGLISH))
    if work.count("bystanders"):
        work.run("sql/search/bystanders")
        _read_chunks(work)


def _read_chunks(work: Workspace) -> None:
    for start in range(0, work.count("search_chunks"), _CHUNKS_AT_ONCE):
        some = f"SELECT language, chunk FROM search_chunks LIMIT {_CHUNKS_AT_ONCE} OFFSET {start}"
        words = (word for chunk in work.rows(some) for word in _read(*chunk))
        work.view_rows("words_read", words, _CHUNK_WORDS)
        work.db.execute("INSERT INTO chunk_words FROM words_read")


def _update_entries(work: Workspace, is_new: bool) -> None:
    [(added,)] = work.run("sql/search/entries", pair=PAIR_SQL).fetchall()
    work.run("sql/search/lexicon")
    if not is_new:
        work.db.execute(f"INSERT INTO work.additions VALUES ({added})")
        [(unsorted,)] = work.rows("SELECT sum(entries) FROM work.additions")
        if unsorted > _MOST_UNSORTED * work.count("work.entries"):
            work.run("sql/search/sort")


def _update_endings(work: Workspace) -> None:
    touched = "language IN (SELECT language FROM new_spellings)"
    common = work.rows(f"""
        SELECT language, min_by(spelling, (-uses, spelling), 2000) FROM work.lexicon
        WHERE {touched} GROUP BY language""")
    endings = [(language, *row) for language, words in common for row in _endings(language, words)]
    work.view_rows("found_endings", endings, _ENDINGS)
    work.db.execute(f"DELETE FROM work.endings WHERE {touched}")
    work.db.execute("INSERT INTO work.endings FROM found_endings ORDER BY ALL")


def _update_views(work: Workspace) -> None:
    [(size, usual_length)] = work.rows(_CATALOGUE)
    work.run("sql/search/views", size=str(size), usual_length=repr(usual_length))
    # Planning takes most of the macro's time, so it leaves out what English does not need.
    is_english = not work.count(f"work.endings WHERE language <> {sql_literal(ENGLISH)}")
    also = "" if is_english else "UNION FROM as_written WHERE term IS NOT NULL"
    work.run("sql/search/macro", pair=PAIR_SQL, also_as_written=also, **_rules_in_sql())


def _rules_in_sql() -> dict[str, str]:
    """core.search_terms, for a client that has no Python."""
    text = _replaced("nfc_normalize(lower(query))", search_terms.SYMBOLS)
    for pattern, replacement in search_terms.REWRITES:
        text = f"regexp_replace({text}, {sql_literal(pattern)}, {sql_literal(replacement)}, 'g')"
    units = (f"({sql_literal(word)}, {sql_literal(unit)})" for word, unit in UNITS.items())
    return {
        "english": sql_literal(ENGLISH),
        "rewritten": text,
        "plain": _replaced("bare", search_terms.PLAIN),
        "marks": search_terms.MARKS,
        "unspaced": search_terms.UNSPACED,
        "units": ", ".join(units),
        "stop_words": ", ".join(map(sql_literal, sorted(STOP_WORDS))),
    }


def _replaced(text: str, replacements: dict[str, str]) -> str:
    letters = {old: new for old, new in replacements.items() if len(old) == len(new) == 1}
    for old, new in replacements.items():
        if old not in letters:
            text = f"replace({text}, {sql_literal(old)}, {sql_literal(new)})"
    before, after = (sql_literal("".join(side)) for side in (letters, letters.values()))
    return f"translate({text}, {before}, {after})"


def _read(language: str, chunk: str) -> Iterator[Row]:
    words = [word for word in search_terms.tokenize(chunk) if len(word) <= _LONGEST_WORD]
    if len(words) == 1 and words[0] in ASIDES:
        yield language, chunk, None, None, None, None, True
    for place, word in enumerate(word for word in words if word not in STOP_WORDS):
        yield language, chunk, place, word, fold(word), stem(word, language), False
    code = search_terms.join(words)
    if len(words) > 1 and 4 < len(code) <= _LONGEST_WORD and re.search(r"\d", code):
        yield language, chunk, None, code, fold(code), stem(code, language), False


def _endings(language: str, words: list[str]) -> Iterator[tuple[str, str, int]]:
    """What a stemmer takes off, without and with its accents, and the shortest stem that it leaves.

    The macro has no stemmer, so this one is tried on the catalogue's commonest stems, with the
    endings that the catalogue has, and with others made of its letters.
    """
    yield "", "", 0
    if language == ENGLISH:  # Its stemmer's other endings are more often a typo's than a form's.
        yield from ((ending, ending, 3) for ending in ("s", "es", "ed", "ing"))
        return
    stems = {word: stem(word, language) for word in words if not re.search(r"\d", word)}
    cuts = [(w[: len(s)], w[len(s) :]) for w, s in stems.items() if fold(w[: len(s)]) == s]
    roots = list(dict.fromkeys(root for root, _ in sorted(cuts, key=lambda cut: not cut[1])))
    probes = [root for n in range(3, 10) for root in [r for r in roots if len(r) == n][:3]]
    letters = [letter for letter, _ in Counter("".join(stems)).most_common(50)]

    def taken_off(endings: set[str]) -> dict[str, int]:
        fits = product(reversed(probes), filter(fold, endings))
        return {e: len(root) for root, e in fits if stem(root + e, language) == fold(root)}

    found = taken_off({*letters, *map("".join, product(letters, letters)), *(e for _, e in cuts)})
    found |= taken_off({ending + letter for ending in found for letter in letters})
    yield from ((fold(ending), ending, length) for ending, length in found.items())
