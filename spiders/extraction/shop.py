"""What is known of one shop while its pages are read: its templates, and clues to its currency."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from pricelake.spiders.extraction.currency_evidence import Clue, settled
from pricelake.spiders.extraction.result import Extraction, Findings
from pricelake.spiders.extraction.templates import MIN_PAGES, Templates

Key = TypeVar("Key")


@dataclass
class Shop:
    templates: Templates = field(default_factory=Templates)
    clues: Counter[Clue] = field(default_factory=Counter)
    """How many pages gave each."""

    def learn(self, findings: Findings) -> None:
        self.clues.update(findings.clues)
        if findings.template:
            self.templates.vote(findings.template, findings.confidence)

    def may_differ(self, findings: Findings) -> bool:
        """Whether a page that was read earlier may read otherwise with what is known now."""
        for sign, currency in findings.unsure_signs:
            now = settled(sign, self.clues)
            if (now and now.currency) != currency:
                return True
        learned = self.templates.learned
        own = findings.template and learned.get(findings.template)
        if not findings.is_ranked or (own and own.pages >= MIN_PAGES):
            return False
        price = findings.template and findings.template.price
        return any(votes.pages and one.price != price for one, votes in learned.items())


class FirstReadings(Generic[Key]):
    """Lets a shop learn from pages as they come, and tells at the end which to read again."""

    def __init__(self, shop: Shop) -> None:
        self._shop = shop
        self._keys: dict[Findings, list[Key]] = defaultdict(list)

    def add(self, key: Key, findings: Findings) -> None:
        self._shop.learn(findings)
        if findings.is_ranked or findings.unsure_signs:
            self._keys[replace(findings, confidence=0, clues=frozenset())].append(key)

    def outdated(self) -> list[Key]:
        may_differ = self._shop.may_differ
        return [
            key for findings, keys in self._keys.items() if may_differ(findings) for key in keys
        ]


def read_together(
    replies: Sequence[Key], read: Callable[[Key], Extraction], shop: Shop
) -> list[Extraction]:
    """Read replies as a crawl does: each in turn, then again those that later ones bear on."""
    first, found = FirstReadings[int](shop), []
    for index, reply in enumerate(replies):
        found.append(replace(read(reply), document=None))
        first.add(index, found[-1].findings)
    for index in first.outdated():
        found[index] = replace(read(replies[index]), document=None)
    return found
