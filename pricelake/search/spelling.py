"""Puts a query's words right, by the catalogue's own words."""

import math

from rapidfuzz import process
from rapidfuzz.distance import OSA

from lake.search_terms import STOP_WORDS, join
from pricelake.search.vocabulary import Term, Vocabulary

SLIP = 4.0
"""What one wrong letter costs, against the log of how many products have the word."""
COMPANY = 4.0
"""What a word gains by sharing a product with each of the query's other words."""
RARE = 3


def correct(vocabulary: Vocabulary, words: list[str], known: dict[str, Term]) -> list[list[str]]:
    """What each word was meant to be: itself, another word, or two words."""
    joins = {i for i in range(len(words) - 1) if join(words[i : i + 2]) in known}
    meant = []
    for i, word in enumerate(words):
        if word in STOP_WORDS or word in known or joins & {i - 1, i}:
            meant.append([word])
        else:
            others = {known[other].id for other in words if other in known and other != word}
            meant.append(_likeliest(vocabulary, word, others))
    return meant


def _likeliest(vocabulary: Vocabulary, word: str, others: set[int]) -> list[str]:
    guesses = _guesses(vocabulary, word)
    terms = vocabulary.terms(part for guess in guesses for part in guess)
    rarest = {
        guess: min((terms[part] for part in guess), key=lambda term: term.products)
        for guess in guesses
        if all(part in terms for part in guess)
    }
    if not rarest:
        return [word]
    shared = vocabulary.shared((term.id for term in rarest.values()), others)

    def likelihood(guess: tuple[str, ...]) -> float:
        counts = shared[rarest[guess].id]
        support = sum(count * math.exp(COMPANY * held) for held, count in enumerate(counts))
        return math.log(support) - SLIP * guesses[guess]

    return list(max(rarest, key=likelihood))


def _guesses(vocabulary: Vocabulary, word: str) -> dict[tuple[str, ...], float]:
    """What may have been meant, and how many slips away it is."""
    if word[0].isdigit():
        return {}
    guesses: dict[tuple[str, ...], float] = {
        (word[:cut], word[cut:]): 1.5 for cut in range(2, len(word) - 1)
    }
    if len(word) >= 4:
        guesses |= {(longer,): 1.5 for longer in vocabulary.completions(word, 3)}
    slips = 0 if len(word) < 3 else 1 if len(word) < 5 else 2 if len(word) < 9 else 3
    near = [
        (distance + 0.5 * (other[0] != word[0]), other)
        for length in range(len(word) - slips, len(word) + slips + 1)
        for other, distance, _ in process.extract(
            word, vocabulary.spellings(length), scorer=OSA.distance, score_cutoff=slips, limit=6
        )
    ]
    return guesses | {(other,): distance for distance, other in sorted(near)[:10]}
