"""Which pages a refresh opens although their cards would do, to learn whether cards can be trusted.

Cards fall into groups that may go wrong together. A few pages of each group are opened, and each
page that shows what its card hid has more of its groups' pages opened. So a fault that is common in
a group has all of it read, while a rare one costs a few requests.
"""

import heapq
from collections import defaultdict
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import NamedTuple

from pricelake.core import urls
from pricelake.core.offer import Reading
from pricelake.core.page_numbers import without_page_numbers
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.frontier.cards import is_retitled, shows_what_is_known
from pricelake.spiders.frontier.history.known_pages import History, KnownPage
from pricelake.spiders.urls.links import Link

SAMPLE = 3
"""So many pages are opened of the changed cards, and so many of the others."""
MASS = 3
"""So many cards that change on one listing, or by one factor, have one more page opened."""
MAX_FACTORS = 5
MAX_READ_EARLY = 1000
MORE, MORE_IF_SOLD_OUT = 10, 5
"""Selling out is everyday change, so it must be more common before all pages are read."""

_CHANGED, _UNCHANGED = "changed", "unchanged"


class _Card(NamedTuple):
    link: Link
    url: str | None
    price: Decimal | None
    availability: str | None
    groups: tuple["_Group", ...]


@dataclass(eq=False)
class _Group:
    wanted: int = 0
    size: int = 0
    asked: int = 0
    confirmed: int = 0
    waiting: list[tuple[float, str]] = field(default_factory=list)
    """A heap of keys, the longest unread first."""


class CardChecks:
    def __init__(
        self, history: History, tax_included: bool | None, *, routine: bool = True
    ) -> None:
        """`routine`: cards that have not changed are sampled too."""
        self._history, self._tax_included = history, tax_included
        self._groups: dict[object, _Group] = defaultdict(_Group)
        self._groups[_UNCHANGED].wanted = SAMPLE if routine else 0
        self._groups[_CHANGED].wanted = SAMPLE if routine else 0
        self._short = list(self._groups.values())
        self._factors = 0
        self._cards: dict[str, _Card] = {}
        self._read_early: dict[str, Extraction] = {}
        """Pages that were read before their cards."""
        self._asked: set[str] = set()
        self._changed: set[str] = set()
        self._suspect: set[str] = set()
        """The cards that may be another product's, or of none. Only their pages can tell."""

    def add(self, card: Reading, link: Link, listing: str, *, spared: bool) -> None:
        """`spared`: the card stands for its page. If not, the page is a check at no cost."""
        last, known = self._history.end(link.key), self._history.product(link.key)
        if link.key in self._cards or not (last and (known or last.outcome == "gone")):
            return
        offer, shelf = card.offer, without_page_numbers(listing)
        names: list[object] = []
        if not known or is_retitled(card, known):
            self._suspect.add(link.key)
        elif known.offers <= 1 and (spared or (known.agrees and offer.price)):
            names = [_UNCHANGED, shelf]
            if not shows_what_is_known(card, known):
                self._changed.add(link.key)
                factor = offer.price and known.price and round(offer.price / known.price, 2)
                names = [_CHANGED, shelf, (_CHANGED, shelf), (factor, offer.availability)]
        groups = tuple(self._groups[name] for name in names)
        self._cards[link.key] = _Card(link, offer.url, offer.price, offer.availability, groups)
        for name, group in zip(names, groups, strict=True):
            group.size += 1
            heapq.heappush(group.waiting, (last.fetched_at or 0, link.key))
            if group.size == MASS and isinstance(name, tuple):
                self._factors += name[0] != _CHANGED
                group.wanted += name[0] == _CHANGED or self._factors <= MAX_FACTORS
                self._short.append(group)
        if not spared:
            self._ask(link.key)
        if found := self._read_early.pop(link.key, None):
            self._ask(link.key)
            self.read(link.key, found)

    def due(self) -> list[Link]:
        """The pages to open now. Small groups go first, as their pages serve the large ones too."""
        links = []
        self._short = [group for group in dict.fromkeys(self._short) if group.asked < group.wanted]
        for group in sorted(self._short, key=lambda group: group.size):
            while group.waiting and group.asked < group.wanted:
                if (key := heapq.heappop(group.waiting)[1]) not in self._asked:
                    self._ask(key)
                    links.append(self._cards[key].link)
        return links

    def read(self, key: str, found: Extraction) -> None:
        """Take in a page that showed an offer, or that it is gone."""
        if not (card := self._cards.get(key)):
            if self._history.end(key) and len(self._read_early) < MAX_READ_EARLY:
                self._read_early[key] = replace(found, document=None, evidence=[])
            return
        self._suspect.discard(key)
        self._changed.discard(key)
        known = self._history.product(key)
        more = _surprise(card, known, found) if known else 0
        if {self._tax_included, *found.findings.includes_tax} >= {True, False}:
            more = MORE
        for group in card.groups:
            group.confirmed += more < MORE
            group.wanted += more
        if more:
            self._short += card.groups

    def unconfirmed(self) -> set[str]:
        """The URLs of the cards whose pages were needed, and were not read."""

        def is_open(group: _Group) -> bool:
            return group.size >= MASS and group.wanted > 0 and not group.confirmed

        changed = (key for key in self._changed if any(map(is_open, self._cards[key].groups)))
        cards = (self._cards[key] for key in (*self._suspect, *changed))
        return {url for card in cards if (url := urls.normalise(card.url or ""))}

    def _ask(self, key: str) -> None:
        if key not in self._asked:
            self._asked.add(key)
            for group in self._cards[key].groups:
                group.asked += 1


def _surprise(card: _Card, known: KnownPage, found: Extraction) -> int:
    """How many more pages to open for what this one shows, and its card did not."""
    if not found.readings:
        return MORE
    main = found.readings[0]
    page = main.offer
    is_repriced = not main.fault and "price" not in main.unread and page.price != card.price
    # A card's sign may be settled only at the crawl's end, so the page is held to its own past.
    is_sure = page.currency and known.currency and not found.findings.unsure_signs
    if is_repriced or (is_sure and page.currency != known.currency):
        return MORE
    if len({one.offer for one in found.readings}) > 1 or is_retitled(main, known):
        return MORE
    expected = card.availability or known.availability
    return MORE_IF_SOLD_OUT * (page.availability == "out_of_stock" and expected != "out_of_stock")
