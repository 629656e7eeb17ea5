"""Ranks products for a query: BM25 over the warehouse's postings, with typos forgiven."""

import duckdb
from rapidfuzz import process
from rapidfuzz.distance import OSA

from lake.errors import PricelakeError
from lake.text import words

MAX_QUERY = 200
MAX_LIMIT = 1000


def rank(db: duckdb.DuckDBPyConnection, query: str, limit: int) -> list[int]:
    """The ids of the best products, best first."""
    if len(query) > MAX_QUERY:
        raise PricelakeError(f"The query has {len(query)} characters; the limit is {MAX_QUERY}.")
    if not 1 <= limit <= MAX_LIMIT:
        raise PricelakeError(f"The limit must be from 1 to {MAX_LIMIT}, not {limit}.")
    terms = {_known(db, word) for word in words(query)}
    best = db.execute(
        "SELECT product_id FROM work.postings WHERE term IN (SELECT unnest(?::VARCHAR[]))"
        " GROUP BY product_id ORDER BY sum(weight) DESC, product_id LIMIT ?",
        [list(terms), limit],
    )
    return [product_id for (product_id,) in best.fetchall()]


def _known(db: duckdb.DuckDBPyConnection, word: str) -> str:
    """The word itself, or else the commonest of the catalogue's words nearest to it."""
    if word.isdigit():
        return word.zfill(14) if len(word) in (8, 12, 13) else word
    slips = 0 if len(word) < 4 else 1 if len(word) < 8 else 2
    near = db.execute("FROM work.terms WHERE abs(length(term) - ?) <= ?", [len(word), slips])
    terms = [term for (term,) in near.fetchall()]
    found = process.extractOne(word, terms, scorer=OSA.distance, score_cutoff=slips)
    return str(found[0]) if found else word
