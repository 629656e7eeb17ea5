"""What to offer while a query is being typed."""

import math

from rapidfuzz.distance import OSA

from pricelake.core.search_terms import STOP_WORDS, fold, tokenize
from pricelake.search import ranking, spelling
from pricelake.search.matchers import match, required_terms
from pricelake.search.products import Product
from pricelake.search.request import MAX_QUERY, Request
from pricelake.search.vocabulary import Ids, Vocabulary

MAX_SUGGESTIONS = 24
PRODUCTS = 3
UNFINISHED = 1.5
"""What a word costs, in typos, if it is both mistyped and not yet finished."""
_COMMONEST = 3000


def phrases(vocabulary: Vocabulary, prefix: str, limit: int) -> list[str]:
    """The prefix corrected and completed, in ways that some product holds in full."""
    *earlier, last = prefix.lower().split() or [""]
    if not (begun := "".join(tokenize(last))):
        return []
    if before := " ".join(earlier):
        before = match(vocabulary, before, "bm25").corrected or before
    if (others := required_terms(vocabulary, before)) is None:
        return []
    completions = dict.fromkeys(vocabulary.completions(begun, MAX_SUGGESTIONS), 0.0)
    best = _borne_out(vocabulary, completions, others)
    if not best and len(begun) > 2 and not any(map(str.isdigit, begun)):
        meant = _meant(vocabulary, fold(begun))
        if completions:  # It begins real words, so only a small slip is likely.
            meant = {word: typos for word, typos in meant.items() if typos <= UNFINISHED}
        best = _borne_out(vocabulary, meant, others)
    if len(begun) > 2:
        best.sort(key=lambda word: fold(word) != fold(begun))
    found = (f"{before} {word}".lstrip() for word in best)
    return [phrase for phrase in found if len(phrase) <= MAX_QUERY][:limit]


def products(vocabulary: Vocabulary, query: str) -> list[Product]:
    """The first results, if the query is more than stop words and the catalogue has its words."""
    if STOP_WORDS.issuperset(tokenize(query)):
        return []
    found = match(vocabulary, query, "bm25")
    if required_terms(vocabulary, found.corrected or query) is None:
        return []
    return ranking.results(vocabulary, found, Request(query, PRODUCTS), counts=False).products


def _meant(vocabulary: Vocabulary, begun: str) -> dict[str, float]:
    """The words that a mistyped one may be or begin, and how many typos away each is."""
    cuts = range(len(begun) - 1, len(begun) + 2)
    unfinished = [
        word
        for word in (vocabulary.completions(begun[0], _COMMONEST) if len(begun) > 3 else [])
        if any(OSA.distance(begun, fold(word)[:cut]) <= 1 for cut in cuts)
    ]
    whole = spelling.near_words(vocabulary, begun, is_known=False)
    return dict.fromkeys(unfinished[:MAX_SUGGESTIONS], UNFINISHED) | whole


def _borne_out(vocabulary: Vocabulary, typos: dict[str, float], others: set[Ids]) -> list[str]:
    """Those words that share a product with all the other terms, the likeliest first."""
    terms = vocabulary.terms(typos)
    shared = vocabulary.shared((term.id for term in terms.values()), others)
    support = {
        word: shared[term.id][-1] * math.exp(-spelling.TYPO * typos[word])
        for word, term in terms.items()
    }
    best: dict[Ids, str] = {}
    for word in sorted(filter(support.get, support), key=lambda word: -support[word]):
        best.setdefault(terms[word].id, word)
    return list(best.values())
