"""The search index, in plain tables, and the `search` macro that reads it."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import product

import pyarrow as pa

from pricelake.core import search_terms
from pricelake.core.formatting import sql_literal
from pricelake.core.search_terms import ASIDES, ENGLISH, PAIR, STOP_WORDS, UNITS, fold, stem
from pricelake.transforms.workspace import Row, Workspace, texts

TABLES = ("work.postings", "work.words", "work.endings", "work.categories")
"""If the plan has a base, the warehouse has these as that build left them. No mart touches them."""

_LONGEST_WORD = 200  # As long as a query may be.
_WORD = pa.struct(dict.fromkeys(("spelling", "word", "stem"), pa.string()))
_READINGS = pa.schema(
    {
        "language": pa.string(),
        "chunk": pa.string(),
        "words": pa.list_(_WORD),
        "code": _WORD,
        "opens_aside": pa.bool_(),
    }
)
_ENDINGS = texts("language", "ending", "spelling").append(pa.field("shortest_stem", pa.int32()))


def build_search_index(work: Workspace) -> None:
    """Python reads each distinct run of text between spaces once; SQL does what is per product."""
    work.run("sql/search/categories")
    work.view_rows("stemmers", search_terms.STEMMERS.items(), texts("language", "stemmer"))
    work.run("sql/search/texts", english=sql_literal(ENGLISH))
    work.map_rows("chunk_readings", "SELECT language, chunk FROM search_chunks", _read, _READINGS)
    work.run("sql/search/index", pair=str(PAIR), english=sql_literal(ENGLISH))
    common = work.rows("""
        SELECT language, min_by(spelling, (-uses, spelling), 2000) FROM work.words
        GROUP BY language""")
    endings = [(language, *row) for language, words in common for row in _endings(language, words)]
    work.view_rows("found_endings", endings, _ENDINGS)
    work.db.execute("CREATE OR REPLACE TABLE work.endings AS FROM found_endings ORDER BY ALL")
    # Planning takes most of the macro's time, so it leaves out what English does not need.
    is_english = all(language == ENGLISH for language, *_ in endings)
    also = "" if is_english else "UNION FROM as_written WHERE term IS NOT NULL"
    work.run("sql/search/macro", pair=str(PAIR), also_as_written=also, **_rules_in_sql())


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


def _read(language: str, chunk: str) -> Row:
    words = [word for word in search_terms.tokenize(chunk) if len(word) <= _LONGEST_WORD]
    code = search_terms.join(words)
    is_code = len(words) > 1 and 4 < len(code) <= _LONGEST_WORD and bool(re.search(r"\d", code))
    stemmed = [_stemmed(word, language) for word in words if word not in STOP_WORDS]
    opens_aside = len(words) == 1 and words[0] in ASIDES
    return language, chunk, stemmed, _stemmed(code, language) if is_code else None, opens_aside


def _stemmed(word: str, language: str) -> dict[str, str]:
    return {"spelling": word, "word": fold(word), "stem": stem(word, language)}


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
