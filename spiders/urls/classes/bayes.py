"""Naive Bayes over a URL's words and form. It needs no pattern, so it also serves a new site."""

import math
import re
from collections import Counter, defaultdict

from pricelake.core.page_numbers import page_number
from pricelake.spiders.urls.classes.parts import MAX_ENTRIES, UrlClass, outline, parts

SMOOTHING = 0.1
MIN_EXAMPLES = 8
MIN_CHANCE = 0.8
_WORD = re.compile(r"[^\W\d_]+")


class Bayes:
    def __init__(self) -> None:
        self._examples: Counter[UrlClass] = Counter()
        self._features: dict[str, Counter[UrlClass]] = defaultdict(Counter)

    def learn(self, url: str, url_class: UrlClass) -> None:
        self._examples[url_class] += 1
        for feature in _features(url):
            if feature in self._features or len(self._features) < MAX_ENTRIES:
                self._features[feature][url_class] += 1

    def classify(self, url: str) -> UrlClass:
        if self._examples.total() < MIN_EXAMPLES or len(self._examples) < 2:
            return "untagged"
        chances = self.chances(url)
        likeliest = max(chances, key=chances.__getitem__)
        return likeliest if chances[likeliest] >= MIN_CHANCE else "untagged"

    def chances(self, url: str) -> dict[UrlClass, float]:
        """The chance of each class that has been met."""
        total = self._examples.total()
        scores = {each: math.log(count) for each, count in self._examples.items()}
        for counts in filter(None, map(self._features.get, _features(url))):
            # Smoothed towards the feature's share of all URLs, which favours no small class.
            usual = counts.total() / total
            weight = SMOOTHING / usual
            for each, examples in self._examples.items():
                scores[each] += math.log((counts[each] + SMOOTHING) / (examples + weight))
        best = max(scores.values(), default=0)
        odds = {each: math.exp(score - best) for each, score in scores.items()}
        return {each: value / sum(odds.values()) for each, value in odds.items()}


def _features(url: str) -> list[str]:
    segments, names = parts(url)
    *folders, last = segments or ["/"]
    words = _WORD.findall(last)
    digits = max(map(len, re.findall(r"\d+", last)), default=0)
    features = [
        f"depth {len(segments)}",
        f"outline {outline(last)}",
        f"words {len(words).bit_length()}",
        f"digits {digits.bit_length()}",
        f"paged {(page_number(url) or 1) > 1}",
        f"parent {re.sub('[0-9]+', '#', folders[-1]) if folders else ''}",
        *(f"folder {word}" for folder in folders for word in _WORD.findall(folder)),
        *(f"word {word}" for word in words),
        *(f"parameter {name}" for name in names),
    ]
    return list(dict.fromkeys(features))
