"""The words of one build's catalogue."""

from collections.abc import Iterable
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from pricelake.core.formatting import sql_literal
from pricelake.core.search_terms import PAIR, stem

EVERYWHERE = 50_000

Spellings = dict[int, list[str]]


class Term(NamedTuple):
    id: int
    products: int
    idf: float

    @property
    def is_everywhere(self) -> bool:
        """In so many products that it says little, and takes long to score."""
        return self.products > EVERYWHERE and self.idf < 3


def pair(first: Term, second: Term) -> int:
    """The term for the two in a row."""
    return first.id * PAIR + second.id


def halves(word: str) -> list[tuple[str, str]]:
    return [(word[:cut], word[cut:]) for cut in range(2, len(word) - 1)]


class Vocabulary:
    def __init__(self, db: DuckDBPyConnection, spellings: Spellings) -> None:
        """`spellings` is a cache that lasts as long as the build."""
        self.db, self._spellings = db, spellings

    def terms(self, words: Iterable[str]) -> dict[str, Term]:
        """The terms of those words that the catalogue has in some form."""
        stems = {word: stem(word) for word in words}
        if not stems:
            return {}
        among = ", ".join(map(sql_literal, set(stems.values())))
        rows = self.db.execute(
            f"SELECT stem, term, products, idf FROM work.words WHERE stem IN ({among})"
        )
        known = {row[0]: Term(*row[1:]) for row in rows.fetchall()}
        return {word: known[root] for word, root in stems.items() if root in known}

    def spellings(self, length: int) -> list[str]:
        """The words of this many letters, commonest first."""
        if length not in self._spellings:
            rows = self.db.execute(
                f"SELECT word FROM work.words WHERE spelt AND length(word) = {length}"
                " ORDER BY uses DESC, word"
            )
            self._spellings[length] = [word for (word,) in rows.fetchall()]
        return self._spellings[length]

    def completions(self, prefix: str, limit: int) -> list[str]:
        """The commonest words that begin so, one for each term."""
        rows = self.db.execute(f"""
            SELECT first(word ORDER BY uses DESC, word) AS best FROM work.words
            WHERE starts_with(word, {sql_literal(prefix)})
            GROUP BY term ORDER BY sum(uses) DESC, best LIMIT {limit}""")
        return [word for (word,) in rows.fetchall()]

    def shared(self, terms: Iterable[int], others: Iterable[int]) -> dict[int, list[int]]:
        """For each of the terms, how many of its products hold none, one, two... of the others."""
        terms, others = set(terms), set(others)
        counts = {term: [0] * (len(others) + 1) for term in terms}
        rows = self.db.execute(f"""
            WITH own AS MATERIALIZED ({_postings(terms)})
            SELECT term, coalesce(held, 0), count(*) FROM own LEFT JOIN (
                SELECT product_id, count(*) AS held FROM ({_postings(others)})
                SEMI JOIN own USING (product_id) GROUP BY product_id
            ) USING (product_id) GROUP BY ALL""")
        for term, held, products in rows.fetchall():
            counts[term][held] = products
        return counts


def _postings(terms: set[int]) -> str:
    scans = (f"SELECT term, product_id FROM work.postings WHERE term = {t}" for t in terms or {0})
    return " UNION ALL ".join(scans)
