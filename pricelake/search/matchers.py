"""The ways to match a query. Each gives the products that it hits."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Hamming, Levenshtein

from pricelake.core.formatting import sql_literal
from pricelake.core.search_terms import STOP_WORDS, UNITS, fold, join, tokenize
from pricelake.search import spelling
from pricelake.search.lookups import Array, runs
from pricelake.search.vocabulary import Ids, Term, Vocabulary, halves, pair

PHRASE = 0.15
"""What two words gain by standing together, as a share of their weights."""
JOINED = 0.8
LONGEST_JOIN = 6
LONGEST_NAME = 30
MAX_TERMS = 64
_UNIT_WORDS = {*UNITS, *UNITS.values()}


class Hits(NamedTuple):
    """One or more products, in the order of their ids."""

    ids: Array
    score: Array
    cover: Array
    """How much of the query each holds."""
    main: Array
    """Whether any of that names the thing itself."""


@dataclass(frozen=True, slots=True)
class Match:
    hits: Hits | None
    corrected: str | None = None


class QueryTerm(NamedTuple):
    """A term to look for, the places of the query's words that it stands for, and its boost."""

    term: Ids
    places: Sequence[int]
    boost: float


def match(vocabulary: Vocabulary, query: str, mode: str) -> Match:
    words = tokenize(query)
    if mode == "contains" or STOP_WORDS.issuperset(words):
        return _contains(vocabulary, query)
    if mode == "bm25":
        return _bm25(vocabulary, query)
    return _nearest(vocabulary, words, mode)


def match_name(vocabulary: Vocabulary, name: str) -> Match:
    """Matches a product's own name, which needs no correcting."""
    words = tokenize(name)[:LONGEST_NAME]
    known = vocabulary.terms(set(words) - STOP_WORDS)
    return Match(_hits(vocabulary, _query_terms(words, known), known))


def required_terms(vocabulary: Vocabulary, query: str) -> set[Ids] | None:
    """What a product must hold to match all of a query, or None if the catalogue lacks a word."""
    words = tokenize(query)
    known = vocabulary.terms(_forms(words))
    missing = {i for i, word in enumerate(words) if word not in known and word not in STOP_WORDS}
    terms = {known[word].id for word in words if word in known}
    for run, joined in _runs(words):
        if joined in known and not missing.isdisjoint(run):
            missing -= set(run)
            terms -= {known[words[i]].id for i in run if words[i] in known}
            terms.add(known[joined].id)
    return None if missing else terms


def _bm25(vocabulary: Vocabulary, query: str) -> Match:
    typed = tokenize(query)
    known = vocabulary.terms(_forms(typed))
    fixes = spelling.correct(vocabulary, typed, known, _code_letters(query))
    if not fixes:
        return Match(_hits(vocabulary, _query_terms(typed, known), known))

    places = [(word, right) for word in typed for right in fixes.get(word, [word])]
    words = [right for _, right in places]
    known |= vocabulary.terms(_forms(words))
    # A rare word may be right after all, so the products that have it are still found.
    as_typed = [
        QueryTerm(known[word].id, [place], known[word].idf)
        for place, (word, right) in enumerate(places)
        if word != right and word in known
    ]
    corrected = " ".join(_respell(chunk, fixes) for chunk in query.split())
    return Match(_hits(vocabulary, _query_terms(words, known) + as_typed, known), corrected)


def _code_letters(query: str) -> set[str]:
    """The short runs of letters in model numbers, which are not words to be corrected."""
    codes = (chunk for chunk in query.split() if any(map(str.isdigit, chunk)))
    return {word for code in codes for word in tokenize(code) if len(word) < 5}


def _respell(chunk: str, fixes: dict[str, list[str]]) -> str:
    words = tokenize(chunk)
    if fixes.keys().isdisjoint(words):
        return chunk
    return " ".join(right for word in words for right in fixes.get(word, [word]))


def _runs(words: list[str]) -> list[tuple[range, str]]:
    """Each run of two or more words, written as one."""
    return [
        (range(start, end), join(words[start:end]))
        for start in range(len(words))
        for end in range(start + 2, min(start + LONGEST_JOIN, len(words)) + 1)
    ]


def _forms(words: list[str]) -> set[str]:
    parts = (half for word in words for both in halves(word) for half in both)
    return {*words, *parts, *(joined for _, joined in _runs(words))} - STOP_WORDS


def _query_terms(words: list[str], known: dict[str, Term]) -> list[QueryTerm]:
    """BM25, in which a word may also be met as two words, or as part of a joined one."""
    idf = [known[word].idf if word in known else 0.0 for word in words]
    terms = [
        QueryTerm(known[word].id, [] if _is_filler(words, i) else [i], idf[i])
        for i, word in enumerate(words)
        if word in known
    ]
    for run, joined in _runs(words):
        if joined in known:
            places = [place for place in run if not _is_filler(words, place)]
            parts = sum(idf[place] for place in places)
            boost = max(known[joined].idf, JOINED * parts)
            terms.append(QueryTerm(known[joined].id, places, boost))
    for i, word in enumerate(words):
        for first, second in halves(word):
            if first in known and second in known:
                boost = JOINED * (idf[i] or known[first].idf + known[second].idf)
                terms.append(QueryTerm(pair(known[first], known[second]), [i], boost))
    for one, other in pairwise(known[word] for word in words if word in known):
        terms.append(QueryTerm(pair(one, other), [], PHRASE * (one.idf + other.idf)))
    return terms


def _is_filler(words: list[str], place: int) -> bool:
    """A product need not hold the "in" of "mug in red", but must that of "24 in" or "plug in"."""
    if words[place] not in ("a", "in"):
        return words[place] in STOP_WORDS
    return place < len(words) - 1 and not (place and words[place - 1][0].isdigit())


def _hits(vocabulary: Vocabulary, terms: list[QueryTerm], known: dict[str, Term]) -> Hits | None:
    points: defaultdict[Ids, int] = defaultdict(int)
    bits: defaultdict[Ids, int] = defaultdict(int)
    for term, places, boost in terms:
        points[term] += round(1000 * boost) + 1
        for place in places:
            bits[term] |= 1 << place if place < 63 else 0
    wanted = sorted(points, key=points.__getitem__, reverse=True)[:MAX_TERMS]
    everywhere = {term.id for term in known.values() if term.is_everywhere}
    if everywhere >= {term.id for term in known.values()}.intersection(wanted):
        everywhere = set()
    # Such a unit still counts beside its number, as a pair.
    units = {known[word].id for word in known.keys() & _UNIT_WORDS} & everywhere
    if not (wanted := [term for term in wanted if term not in units]):
        return None
    number, products, weight, main = vocabulary.postings(wanted)
    if everywhere:  # Such a word adds to the products that the others find, and finds none itself.
        leads = np.array([term not in everywhere for term in wanted])[number]
        [found] = np.isin(products, products[leads]).nonzero()
        order = found[products[found].argsort()]
    else:
        order = products.argsort()
    if not len(order):
        return None
    ids, starts = runs(products[order])
    number = number[order]
    scores = weight[order] * np.array([points[term] for term in wanted])[number]
    covered = np.bitwise_or.reduceat(np.array([bits[term] for term in wanted])[number], starts)
    is_main = np.logical_or.reduceat(main[order], starts)
    return Hits(ids, np.add.reduceat(scores, starts), np.bitwise_count(covered), is_main)


def _nearest(vocabulary: Vocabulary, words: list[str], mode: str) -> Match:
    """Each word stands for the catalogue's nearest, if at most a third of its letters differ."""
    distance = Hamming.distance if mode == "hamming" else Levenshtein.distance
    nearest = {}
    for place, typed in enumerate(words):
        word = fold(typed)
        typos = 0 if word[0].isdigit() else len(word) // 3
        reach = 0 if mode == "hamming" else typos
        lengths = sorted(range(len(word) - reach, len(word) + reach + 1), reverse=True)
        choices = [other for some in vocabulary.spellings(lengths) for other in some.values()]
        found = process.extractOne(word, choices, scorer=distance, score_cutoff=typos)
        if typed not in STOP_WORDS:
            nearest[place] = (found[0], 1 - found[1] / len(word)) if found else (typed, 1)
    known = vocabulary.terms(word for word, _ in nearest.values())
    terms = [
        QueryTerm(known[word].id, [place], likeness)
        for place, (word, likeness) in nearest.items()
        if word in known
    ]
    return Match(_hits(vocabulary, terms, known))


def _contains(vocabulary: Vocabulary, query: str) -> Match:
    """Titles that hold the query as it is written, but for case and accents; shortest first."""
    if not query.strip():
        return Match(None)
    text = sql_literal(" ".join(query.split()))
    with vocabulary.snapshot.cursor() as db:
        found = db.execute(f"""
            SELECT product_id, -min(length(name)) FROM offers
            WHERE status = 'listed'
                AND contains(strip_accents(lower(name)), strip_accents(lower({text})))
            GROUP BY product_id ORDER BY product_id""").fetchnumpy()
    ids, score = map(np.asarray, found.values())
    every = np.ones(len(ids), bool)
    return Match(Hits(ids, score, every.astype(np.uint8), every) if len(ids) else None)
