"""Which of a site's links to follow next: weights that adapt, and a tree that spreads visits."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote, urlsplit

from pricelake.spiders.discovery.pages import Link
from pricelake.spiders.discovery.topic import terms

MAX_DEPTH = 3
MAX_WAITING = 500
TO_FORMS = "search find finder advanced catalog catalogue shop store products suche recherche"
TO_SITES = "links partners friends directory resources stockists dealers retailers recommended"
_BIAS, _HINT, _LEARNING_RATE = -2, 1.5, 2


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

    def __init__(self, hints: str) -> None:
        known = {f"{place}:{term}": _HINT for place in ("path", "anchor") for term in terms(hints)}
        self._weights = defaultdict(float, known)

    def chance(self, step: Step) -> float:
        odds = _BIAS + sum(self._weights.get(feature, 0) for feature in step.features)
        return (1 + math.tanh(odds / 2)) / 2

    def learn(self, step: Step, *, paid: bool) -> None:
        """What paid also rewards the links that led to it."""
        error = paid - self.chance(step)
        for feature in step.features:
            self._weights[feature] += _LEARNING_RATE * error / len(step.features)
        if paid and step.before and step.before.before:
            self.learn(step.before, paid=True)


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
            crowd = sum(self._visits[branch] for branch in step.branches)
            return step.depth == 0, promise(step) / (1 + crowd / 2) / (1 + step.depth / 4)

        best, *rest = sorted(self._waiting.values(), key=worth, reverse=True)
        self._waiting = {_key(step.link.url): step for step in rest[:MAX_WAITING]}
        self._visits.update(best.branches)
        self.claim(best.link.url)
        return best


def _key(url: str) -> str:
    return url.partition("://")[2].removeprefix("www.")
