"""The words of one build's catalogue."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from pricelake.core.formatting import sql_columns
from pricelake.core.search_terms import ENGLISH, fold, pair_term, stem
from pricelake.search.lookups import Array, Keyed, Lookup, Row, Value, runs
from pricelake.search.snapshot import Snapshot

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


class Word(NamedTuple):
    language: str
    term: int
    products: int
    idf: float
    own_term: int | None = None


class Postings(NamedTuple):
    """A row for each product that holds each of some terms."""

    number: Array
    """The term's place among those."""
    product_id: Array
    weight: Array
    main: Array


class _Words(NamedTuple):
    by_stem: Lookup[list[Word]]
    by_word: Lookup[list[Word]]
    by_length: Lookup[dict[str, str]]
    by_prefix: Lookup[list[str]]


_MOST_WORDS = 2_000_000
_POSTINGS = Keyed(
    "term",
    "SELECT term, product_id, weight, main FROM work.postings WHERE $among ORDER BY term",
    "work.postings",
    30_000_000,
)
_ACCENTED_ENDINGS = Lookup(
    "0",
    """SELECT 0 AS key, language, list([ending, spelling]) FILTER (ending <> spelling) AS endings
    FROM work.endings GROUP BY language""",
    "work.endings",
    0,
    lambda rows: {row["language"]: row["endings"] or [] for row in rows},
)
"""For each of the index's languages, the endings that have accents: without them, and with them."""


def pair(first: Term, second: Term) -> Ids:
    """The term for the two in a row."""
    return tuple(pair_term(one, other) for one in first.id for other in second.id)


def halves(word: str) -> list[tuple[str, str]]:
    return [(word[:cut], word[cut:]) for cut in range(2, len(word) - 1)]


class Vocabulary:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        if "work.endings" in snapshot.tables:
            self._words, self._endings = _words("work.words"), snapshot.value(_ACCENTED_ENDINGS, 0)
        else:  # A warehouse from before an upgrade, until its next build.
            table = f"(SELECT *, '{ENGLISH}' AS language, word AS spelling FROM work.words)"
            self._words, self._endings = _words(table), {ENGLISH: []}

    def terms(self, words: Iterable[str]) -> dict[str, Term]:
        """The terms of those words that the catalogue has in some form.

        A query may be in any language, so each language's stem is looked up in that language.
        """
        stems = {word: _stems(word, self._endings) for word in words}
        roots = (root for found in stems.values() for root, _ in found)
        by_stem = self.snapshot.values(self._words.by_stem, roots)
        by_word = self._as_written(stems) if self._endings.keys() - {ENGLISH} else {}
        found = {
            word: by_word.get(word, set()).union(
                Term((one.term,), one.products, one.idf)
                for root, language in roots
                for one in by_stem[root]
                if one.language == language
            )
            for word, roots in stems.items()
        }
        return {word: _as_one(sorted(terms)) for word, terms in found.items() if terms}

    def in_any_language(self, words: Sequence[str]) -> set[int]:
        """The terms of English words. Shops of other languages stem them in their own way."""
        by_stem = self.snapshot.values(self._words.by_stem, map(stem, words))
        by_word = self.snapshot.values(self._words.by_word, words)
        return {one.term for found in (*by_stem.values(), *by_word.values()) for one in found}

    def spellings(self, lengths: Iterable[int]) -> list[dict[str, str]]:
        """The words of each length, commonest first, each with its form without accents."""
        return list(self.snapshot.values(self._words.by_length, lengths).values())

    def completions(self, prefix: str, limit: int) -> list[str]:
        """The commonest words that begin so, one for each term."""
        return self.snapshot.value(self._words.by_prefix, fold(prefix))[:limit]

    def postings(self, terms: Sequence[Ids]) -> Postings:
        """One row a term and product, though that may hold the word in several languages."""
        ids = np.array([one for term in terms for one in term], np.int64)
        rows = self.snapshot.columns(_POSTINGS, ids)
        if len(ids) == len(terms):
            return Postings(rows.owner, rows["product_id"], rows["weight"], rows["main"])
        number = np.arange(len(terms)).repeat([len(term) for term in terms])[rows.owner]
        both = rows["product_id"] * len(terms) + number
        order = both.argsort()
        distinct, starts = runs(both[order])
        weight = np.maximum.reduceat(rows["weight"][order], starts)
        main = np.logical_or.reduceat(rows["main"][order], starts)
        return Postings(distinct % len(terms), distinct // len(terms), weight, main)

    def shared(self, terms: Iterable[Ids], others: Iterable[Ids]) -> dict[Ids, list[int]]:
        """For each of the terms, how many of its products hold none, one, two... of the others."""
        own, rest = list(set(terms)), list(set(others))
        if not own:
            return {}
        number, products, *_ = self.postings(own + rest)
        is_own, width = number < len(own), len(rest) + 1
        holders, asked = np.sort(products[~is_own]), products[is_own]
        held = holders.searchsorted(asked, "right") - holders.searchsorted(asked)
        counts = np.bincount(number[is_own] * width + held, minlength=len(own) * width)
        return dict(zip(own, counts.reshape(-1, width).tolist(), strict=True))

    def _as_written(self, words: Iterable[str]) -> dict[str, set[Term]]:
        forms = [(word, form) for word in words for form in _forms_as_written(word)]
        by_word = self.snapshot.values(self._words.by_word, (form for _, form in forms))
        found = defaultdict(set)
        for word, form in forms:
            for one in by_word[form]:
                if one.language != ENGLISH:
                    found[word].add(Term((one.term,), one.products, one.idf))
                if one.own_term:  # Its products are among those of its stem.
                    found[word].add(Term((one.own_term,), 0, math.inf))
        return found


@cache
def _words(table: str) -> _Words:
    def lookup(key: str, query: str, make: Callable[[list[Row]], Value]) -> Lookup[Value]:
        return Lookup(key, query, "work.words", _MOST_WORDS, make)

    def words(rows: list[Row]) -> list[Word]:
        return [Word(**row) for row in rows]

    whole = f"AS key, {sql_columns(Word._fields)} FROM {table} WHERE $among"
    by_length = f"""
        SELECT length(word) AS key, list(spelling ORDER BY uses DESC, word) AS spellings,
            list(word ORDER BY uses DESC, word) AS words
        FROM (
            SELECT word, arg_min(spelling, (-uses, spelling)) AS spelling, sum(uses) AS uses
            FROM {table} WHERE spelt AND $among GROUP BY word
        ) GROUP BY key"""
    by_prefix = f"""
        SELECT word AS key, spelling, term, uses FROM {table} WHERE $among
        ORDER BY uses DESC, word, spelling, term"""
    return _Words(
        lookup("stem", f"SELECT stem {whole}", words),
        lookup("word", f"SELECT word {whole}", words),
        lookup("length(word)", by_length, _spellings),
        replace(lookup("word", by_prefix, _completions), by_prefix=True),
    )


def _spellings(rows: list[Row]) -> dict[str, str]:
    return dict(zip(rows[0]["spellings"], rows[0]["words"], strict=True)) if rows else {}


def _completions(commonest_first: list[Row]) -> list[str]:
    """Each term gives its commonest word, and each word its commonest spelling."""
    best: dict[int, Row] = {}
    uses: Counter[int] = Counter()
    for row in commonest_first:
        best.setdefault(row["term"], row)
        uses[row["term"]] += row["uses"]
    spellings: dict[str, str] = {}
    totals: Counter[str] = Counter()
    for term in sorted(best, key=lambda term: (-uses[term], best[term]["spelling"])):
        spellings.setdefault(best[term]["key"], best[term]["spelling"])
        totals[best[term]["key"]] += uses[term]
    return [spellings[word] for word in sorted(totals, key=lambda word: (-totals[word], word))]


def _stems(word: str, accented_endings: dict[str, list[list[str]]]) -> set[tuple[str, str]]:
    """Its stem in each language, also with the accents that its ending may lack."""
    return {
        (stem(form, language), language)
        for language, endings in accented_endings.items()
        for form in [word, *(word[: -len(bare)] + e for bare, e in endings if word.endswith(bare))]
    }


def _forms_as_written(word: str) -> list[str]:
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
