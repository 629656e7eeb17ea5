"""Patterns learned from one site's URL tree. What fits no pattern is left untagged."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from pricelake.spiders.urls.classes.parts import MAX_ENTRIES, UrlClass, outline, parts

MIN_BRANCHES = 3
MIN_SHARE = 0.9


@dataclass(slots=True)
class _Node:
    classes: Counter[UrlClass] = field(default_factory=Counter)
    branches: set[str] = field(default_factory=set)
    """A few of the values that its first wildcard has taken. One value makes no wildcard."""


class Patterns:
    def __init__(self) -> None:
        self._nodes: dict[str, _Node] = {}

    def learn(self, url: str, url_class: UrlClass) -> None:
        for pattern, branch in _patterns(url):
            if pattern in self._nodes or len(self._nodes) < MAX_ENTRIES:
                node = self._nodes[pattern] = self._nodes.get(pattern) or _Node()
                node.classes[url_class] += 1
                if len(node.branches) < MIN_BRANCHES:
                    node.branches.add(branch)

    def classify(self, url: str) -> UrlClass:
        if classes := self.like(url):
            [(commonest, count)] = classes.most_common(1)
            if count >= MIN_SHARE * classes.total():
                return commonest
        return "untagged"

    def like(self, url: str) -> Counter[UrlClass]:
        """The classes of the URLs under the narrowest pattern that this one fits."""
        for pattern, _ in _patterns(url):
            node = self._nodes.get(pattern)
            if node and len(node.branches) >= MIN_BRANCHES:
                return node.classes
        return Counter()


def _patterns(url: str) -> Iterator[tuple[str, str]]:
    """From the URL's own place in the tree up to the root, each with what its wildcard hides."""
    segments, names = parts(url)
    query, outlines = "&".join(names), [outline(segment) for segment in segments]
    if names:
        yield f"{'/'.join(segments)}?{query}", url
    for depth in reversed(range(len(segments))):
        folder = segments[:depth]
        yield f"{'/'.join([*folder, *outlines[depth:]])}?{query}", segments[depth]
        if folder:  # Categories nest to any depth.
            yield f"{'/'.join(folder)}/**/{outlines[-1]}?{query}", "/".join(segments[depth:])
