"""Corrects a query's spelling, by the catalogue's own words and which of them occur together."""

import math
import re
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from pricelake.core.search_terms import STOP_WORDS, fold, join
from pricelake.search.vocabulary import Ids, Term, Vocabulary, halves, pair

TYPO = 4.0
"""What one wrong letter costs, against the log of how many products have the word."""
TOGETHER = 4.0
"""What a word gains for each of the query's other words that it shares a product with."""
RARE_IDF = 7.0
"""A word in under a thousandth of the products may be a typo that a shop has made too."""
MAX_CHECKED = 6

_SILENT = re.compile(r"(?<=.)[aeiouy]|(.)(?=\1)")


def correct(
    vocabulary: Vocabulary, words: list[str], known: dict[str, Term], codes: set[str]
) -> dict[str, list[str]]:
    """The words that seem wrong, and the one or two words that each was meant to be."""
    spared = codes | STOP_WORDS
    for first, second in pairwise(words):
        if join([first, second]) in known:
            spared |= {first, second}
    suspects = [
        word
        for word in dict.fromkeys(words)
        if word not in spared and not word[0].isdigit()
        if word not in known or (len(word) > 3 and known[word].idf > RARE_IDF)
    ]
    meant = {}
    for word in suspects[:MAX_CHECKED]:
        rest = {known[other] for other in words if other in known and other != word}
        others = {term.id for term in rest if not term.is_everywhere}
        if (best := _likeliest(vocabulary, word, known, others)) != [word]:
            meant[word] = best
    return meant


def _likeliest(
    vocabulary: Vocabulary, word: str, known: dict[str, Term], others: set[Ids]
) -> list[str]:
    near = near_words(vocabulary, fold(word), word in known)
    terms = vocabulary.terms(near)
    guesses = [([other], term.id, near[other]) for other, term in terms.items()]
    if word in known:
        guesses.insert(0, ([word], known[word].id, -0.25))
    else:
        for first, second in halves(word):
            if first in known and second in known:
                guesses.append(([first, second], pair(known[first], known[second]), 0.5))
                if min(len(first), len(second)) > 2:
                    rarer = max(known[first], known[second], key=lambda term: term.idf)
                    guesses.append(([first, second], rarer.id, 2.0))
    if len(guesses) < 2:
        return guesses[0][0] if guesses else [word]

    shared = vocabulary.shared((term for _, term, _ in guesses), others)
    support = {
        term: sum(count * math.exp(TOGETHER * held) for held, count in enumerate(counts))
        for term, counts in shared.items()
    }
    return max(guesses, key=lambda guess: support[guess[1]] * math.exp(-TYPO * guess[2]))[0]


def near_words(vocabulary: Vocabulary, word: str, is_known: bool) -> dict[str, float]:
    """The catalogue's words that may have been meant, and how many typos away each is."""
    typos = 0 if len(word) < 3 else 1 if len(word) < 5 or is_known else 2 if len(word) < 9 else 3
    found = [
        (_cost(word, other, distance), spelling)
        for spellings in vocabulary.spellings(range(len(word) - typos, len(word) + typos + 1))
        for other, distance, spelling in process.extract(
            word, spellings, scorer=OSA.distance, score_cutoff=typos, limit=6
        )
        if distance
    ]
    unfinished = vocabulary.completions(word, 3) if len(word) > 3 and not is_known else []
    return dict.fromkeys(unfinished, 1.5) | {other: cost for cost, other in sorted(found)[:10]}


def _cost(word: str, other: str, distance: float) -> float:
    """People seldom miss the first letter, and often a vowel or a doubled letter."""
    sounds_alike = _SILENT.sub("", word) == _SILENT.sub("", other)
    return distance * (0.7 if sounds_alike else 1) + 0.5 * (word[0] != other[0])
