"""Which of a site's links to follow next: weights that adapt, and a tree that spreads visits."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from urllib.parse import unquote, urlsplit

from pricelake.spiders.discovery.pages import Link
from pricelake.spiders.discovery.topic import terms

MAX_DEPTH = 3
MAX_WAITING = 500
TO_FORMS = {
    "search find finder advanced suche recherche": 4,
    "catalog catalogue shop store products": 1,
}
TO_SITES = {
    "links partners friends directory stockists dealers retailers": 4,
    "resources recommended": 1,
}
"""Telling words, with the log-odds that each adds at first."""
USUAL_CHANCE = 0.035
_BIAS = math.log(USUAL_CHANCE / (1 - USUAL_CHANCE))
_LEARNING_RATE = 2


@dataclass
class Step:
    """A link, and how it was come to."""

    link: Link
    before: "Step | None" = None

    @property
    def depth(self) -> int:
        return self.before.depth + 1 if self.before else 0

    @cached_property
    def features(self) -> list[str]:
        link, parts = self.link, urlsplit(self.link.url)
        path = unquote(f"{parts.path} {parts.query}")
        places = {"path": path, "anchor": link.anchor, "nearby": link.nearby}
        return [f"{place}:{term}" for place, words in places.items() for term in terms(words)]

    @cached_property
    def branches(self) -> list[str]:
        """The directories that it is in, the top one first."""
        folders = urlsplit(self.link.url).path.strip("/").split("/")
        return ["/".join(folders[:n]) for n in range(1, min(len(folders), MAX_DEPTH) + 1)]


class LinkRanker:
    """A logistic regression that starts from a few telling words, and learns from each visit."""

    def __init__(self, hints: dict[str, int]) -> None:
        self._weights: defaultdict[str, float] = defaultdict(float)
        for (words, weight), place in product(hints.items(), ("path", "anchor")):
            self._weights.update({f"{place}:{term}": weight for term in terms(words)})
        self._failures: Counter[str] = Counter()
        self._optimism = 1.5
        """The weight of a label's word that has not failed yet. It falls if such tries fail."""

    def chance(self, step: Step) -> float:
        odds = _BIAS + sum(self._weights.get(feature, 0) for feature in step.features)
        return (1 + math.tanh((odds + self._optimism * self._untried(step)) / 2)) / 2

    def learn(self, step: Step, *, paid: bool, rate: float = _LEARNING_RATE) -> None:
        """What paid also rewards, by less, the links that led to it."""
        change = rate * (paid - self.chance(step)) / max(len(step.features), 1)
        for feature in step.features:
            self._weights[feature] += change
        self._optimism += change * self._untried(step)
        if not paid:
            self._failures.update(step.link.terms.keys())
        elif step.before and step.before.before:
            self.learn(step.before, paid=True, rate=rate / 4)

    def _untried(self, step: Step) -> float:
        return max((1 / (1 + self._failures[term]) for term in step.link.terms), default=0)


class LinkTree:
    """A site's waiting links. Each visit to a directory lowers the rest of it."""

    def __init__(self) -> None:
        self._waiting: dict[str, Step] = {}
        self._taken: set[str] = set()
        self._visits: Counter[str] = Counter()

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def add(self, step: Step) -> None:
        key = _key(step.link.url)
        if key in self._waiting:
            self._waiting[key] = min(self._waiting[key], step, key=lambda way: way.depth)
        elif key not in self._taken and step.depth <= MAX_DEPTH:
            self._waiting[key] = step

    def claim(self, url: str) -> bool:
        """Mark a URL as fetched. False if it already was."""
        key = _key(url)
        self._waiting.pop(key, None)
        is_new = key not in self._taken
        self._taken.add(key)
        return is_new

    def take(self, promise: Callable[[Step], float]) -> Step:
        def worth(step: Step) -> tuple[bool, float]:
            return step.depth == 0, promise(step) * self._discount(step)

        best, *rest = sorted(self._waiting.values(), key=worth, reverse=True)
        self._waiting = {_key(step.link.url): step for step in rest[:MAX_WAITING]}
        self._visits.update(best.branches)
        self.claim(best.link.url)
        return best

    def best(self, promise: Callable[[Step], float]) -> float:
        """What the best waiting link promises. With none, what a link that comes later may."""
        worths = (promise(step) * self._discount(step) for step in self._waiting.values())
        return max(worths, default=USUAL_CHANCE)

    def _discount(self, step: Step) -> float:
        """A page near the top also shows more links to choose from."""
        crowd = sum(self._visits[branch] for branch in step.branches)
        return math.pow(2 / (1 + step.depth), 1.5) / (1 + crowd / 10)


def _key(url: str) -> str:
    return url.partition("://")[2].removeprefix("www.")
