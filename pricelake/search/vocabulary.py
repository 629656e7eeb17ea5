"""The words of one build's catalogue."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from duckdb import CatalogException, DuckDBPyConnection

from pricelake.core.formatting import sql_literal
from pricelake.core.search_terms import ENGLISH, fold, pair_term, stem

EVERYWHERE = 50_000

Ids = tuple[int, ...]
"""Each language has its own terms in the index, so a query's word may stand for several."""


class Term(NamedTuple):
    id: Ids
    products: int
    idf: float

    @property
    def is_everywhere(self) -> bool:
        """In so many products that it says little, and takes long to score."""
        return self.products > EVERYWHERE and self.idf < 3


class Index(NamedTuple):
    words: str
    """The table of words, for a FROM clause."""
    accented_endings: dict[str, list[tuple[str, str]]]
    """For each of its languages, the endings that have accents: without them, and with them."""


@dataclass
class Cache:
    """What has been read of one build."""

    index: Index | None = None
    spellings: dict[int, dict[str, str]] = field(default_factory=dict)


def pair(first: Term, second: Term) -> Ids:
    """The term for the two in a row."""
    return tuple(pair_term(one, other) for one in first.id for other in second.id)


def halves(word: str) -> list[tuple[str, str]]:
    return [(word[:cut], word[cut:]) for cut in range(2, len(word) - 1)]


def postings(term: Ids) -> str:
    """For a FROM clause: one row a product, though it may hold the word in several languages."""
    if len(term) == 1:
        return f"work.postings WHERE term = {term[0]}"
    return f"""(
        SELECT product_id, max(weight) AS weight, bool_or(main) AS main FROM work.postings
        WHERE term IN {term} GROUP BY product_id)"""


class Vocabulary:
    def __init__(self, db: DuckDBPyConnection, cache: Cache) -> None:
        self.db, self._cache = db, cache

    def terms(self, words: Iterable[str]) -> dict[str, Term]:
        """The terms of those words that the catalogue has in some form.

        A query may be in any language, so each language's stem is looked up in that language.
        """
        index = self._index()
        stems = {word: _stems(word, index) for word in words}
        if not any(stems.values()):
            return {}
        columns = f"language, term, products, idf FROM {index.words}"
        among = _listed(root for roots in stems.values() for root, _ in roots)
        query = f"SELECT true, stem, NULL, {columns} WHERE stem IN ({among})"
        if others := index.accented_endings.keys() - {ENGLISH}:
            among = _listed(form for word in stems for form in _as_written(word))
            query += f""" UNION ALL SELECT false, word, own_term, {columns}
                WHERE language IN ({_listed(others)}) AND word IN ({among})"""
        by_stem, by_word = {}, defaultdict(set)
        for is_stem, text, own, language, term, products, idf in self.db.execute(query).fetchall():
            if is_stem:
                by_stem[text, language] = Term((term,), products, idf)
            else:
                by_word[text].add(Term((term,), products, idf))
            if own:  # Its products are among those of its stem.
                by_word[text].add(Term((own,), 0, math.inf))
        found = {
            word: {by_stem[root] for root in roots if root in by_stem}.union(
                *(by_word[form] for form in _as_written(word))
            )
            for word, roots in stems.items()
        }
        return {word: _as_one(sorted(terms)) for word, terms in found.items() if terms}

    def spellings(self, length: int) -> dict[str, str]:
        """The words of this many letters, commonest first, each with its form without accents."""
        if length not in self._cache.spellings:
            rows = self.db.execute(f"""
                SELECT first(spelling ORDER BY uses DESC, spelling), word
                FROM {self._index().words} WHERE spelt AND length(word) = {length}
                GROUP BY word ORDER BY sum(uses) DESC, word""")
            self._cache.spellings[length] = dict(rows.fetchall())
        return self._cache.spellings[length]

    def completions(self, prefix: str, limit: int) -> list[str]:
        """The commonest words that begin so, one for each term."""
        rows = self.db.execute(f"""
            SELECT first(spelling ORDER BY uses DESC, spelling) FROM (
                SELECT
                    first(word ORDER BY uses DESC, word) AS best, sum(uses) AS uses,
                    first(spelling ORDER BY uses DESC, word) AS spelling
                FROM {self._index().words} WHERE starts_with(word, {sql_literal(fold(prefix))})
                GROUP BY term
            ) GROUP BY best ORDER BY sum(uses) DESC, best LIMIT {limit}""")
        return [word for (word,) in rows.fetchall()]

    def shared(self, terms: Iterable[Ids], others: Iterable[Ids]) -> dict[Ids, list[int]]:
        """For each of the terms, how many of its products hold none, one, two... of the others."""
        own, rest = list(set(terms)), list(set(others))
        counts = {term: [0] * (len(rest) + 1) for term in own}
        rows = self.db.execute(f"""
            WITH own AS MATERIALIZED ({_numbered(own)})
            SELECT number, coalesce(held, 0), count(*) FROM own LEFT JOIN (
                SELECT product_id, count(*) AS held FROM ({_numbered(rest)})
                SEMI JOIN own USING (product_id) GROUP BY product_id
            ) USING (product_id) GROUP BY ALL""")
        for number, held, products in rows.fetchall():
            counts[own[number]][held] = products
        return counts

    def _index(self) -> Index:
        if self._cache.index is None:
            self._cache.index = _read_index(self.db)
        return self._cache.index


def _read_index(db: DuckDBPyConnection) -> Index:
    try:
        rows = db.execute("""
            SELECT language, list((ending, spelling)) FILTER (ending <> spelling)
            FROM work.endings GROUP BY language""").fetchall()
    except CatalogException:  # A warehouse from before an upgrade, until its next build.
        words = f"(SELECT *, '{ENGLISH}' AS language, word AS spelling FROM work.words)"
        return Index(words, {ENGLISH: []})
    return Index("work.words", {language: endings or [] for language, endings in rows})


def _stems(word: str, index: Index) -> set[tuple[str, str]]:
    """Its stem in each language, also with the accents that its ending may lack."""
    return {
        (stem(form, language), language)
        for language, endings in index.accented_endings.items()
        for form in [word, *(word[: -len(bare)] + e for bare, e in endings if word.endswith(bare))]
    }


def _as_written(word: str) -> list[str]:
    """Stemmers miss a word that has lost its accents, and the plurals of "snack" or "tablet"."""
    plain = fold(word)
    other = plain[:-1] if plain.endswith("s") else f"{plain}s"
    return [plain, other] if min(len(plain), len(other)) > 2 and plain.isalpha() else [plain]


def _as_one(terms: list[Term]) -> Term:
    if len(terms) == 1:
        return terms[0]
    share = sum(math.exp(-term.idf) for term in terms)
    ids = tuple(one for term in terms for one in term.id)
    return Term(ids, sum(term.products for term in terms), max(-math.log(share), 0))


def _listed(texts: Iterable[str]) -> str:
    return ", ".join(map(sql_literal, set(texts)))


def _numbered(terms: list[Ids]) -> str:
    return " UNION ALL ".join(
        f"SELECT {number} AS number, product_id FROM {postings(term)}"
        for number, term in enumerate(terms or [(0,)])
    )
