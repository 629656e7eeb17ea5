"""The search index, in plain tables, and the `search` macro that reads it."""

import pyarrow as pa

from pricelake.core import search_terms
from pricelake.core.formatting import sql_literal
from pricelake.core.search_terms import ASIDES, PAIR, STOP_WORDS, UNITS
from pricelake.transforms.workspace import Row, Workspace

_LONGEST_WORD = 200  # As long as a query may be.
_WORD = pa.struct({"word": pa.string(), "stem": pa.string()})
_READINGS = pa.schema(
    {"chunk": pa.string(), "words": pa.list_(_WORD), "code": _WORD, "opens_aside": pa.bool_()}
)


def build_search_index(work: Workspace) -> None:
    """Python reads each distinct run of text between spaces once; SQL does what is per product."""
    work.run("sql/search/texts")
    work.map_rows("chunk_readings", "SELECT chunk FROM search_chunks", _read, _READINGS)
    work.run("sql/search/index", pair=str(PAIR))
    work.run("sql/search/macro", pair=str(PAIR), **_rules_in_sql())


def _rules_in_sql() -> dict[str, str]:
    """core.search_terms, for a client that has no Python."""
    text = "lower(query)"
    for old, new in search_terms.PLAIN.items():
        text = f"replace({text}, {sql_literal(old)}, {sql_literal(new)})"
    for pattern, replacement in search_terms.REWRITES:
        text = f"regexp_replace({text}, {sql_literal(pattern)}, {sql_literal(replacement)}, 'g')"
    units = (f"({sql_literal(word)}, {sql_literal(unit)})" for word, unit in UNITS.items())
    return {
        "rewritten": text,
        "unspaced": search_terms.UNSPACED,
        "units": ", ".join(units),
        "stop_words": ", ".join(map(sql_literal, sorted(STOP_WORDS))),
    }


def _read(chunk: str) -> Row:
    words = [word for word in search_terms.split(chunk) if len(word) <= _LONGEST_WORD]
    code = search_terms.join(words)
    is_code = len(words) > 1 and 4 < len(code) <= _LONGEST_WORD and not code.isalpha()
    stemmed = [_stemmed(word) for word in words if word not in STOP_WORDS]
    opens_aside = len(words) == 1 and words[0] in ASIDES
    return chunk, stemmed, _stemmed(code) if is_code else None, opens_aside


def _stemmed(word: str) -> dict[str, str]:
    return {"word": word, "stem": search_terms.stem(word)}
