"""Counting through a series of URLs, which finds the products that nothing links to."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from heapq import nlargest

from pricelake.spiders.frontier.queue import Frontier
from pricelake.spiders.frontier.series import NUMBERED, Series
from pricelake.spiders.frontier.visit import Visit
from pricelake.spiders.status import CrawlStatus
from pricelake.spiders.urls.links import Links

MAX_BEYOND = 1000
"""How far one crawl counts past either end. Some shops make up a product for any number."""
MAX_SERIES = 5000


@dataclass
class _Leg:
    """Numbers to try one after another, until a run of them misses."""

    series: Series
    numbers: Iterator[int]
    misses: int = 0
    last_offer: object = None


class IdEnumeration:
    def __init__(
        self, links: Links, frontier: Frontier, status: CrawlStatus, known: Iterable[Series]
    ) -> None:
        self._links, self._frontier, self._status = links, frontier, status
        self._series = {(each.prefix, each.suffix): replace(each) for each in known}
        self._legs: dict[str, _Leg] = {}
        """By the key that each is waiting for."""

    def begin(self, *, throughout: bool) -> None:
        """Count on from the top of each series; `throughout`, also through its gaps and down."""
        for series in self._series.values():
            low, high = series.lowest, series.highest
            legs = [range(high + 1, high + 1 + MAX_BEYOND)]
            if throughout:
                legs += [range(low, high), range(low - 1, max(0, low - 1 - MAX_BEYOND), -1)]
            for numbers in legs if series.is_countable else ():
                self._ask_next(_Leg(series, iter(numbers)))

    def visited(self, visit: Visit, *, known: bool) -> None:
        """`known`: the page is already among the members of the series that were given."""
        if leg := self._legs.pop(visit.page.key, None):
            self._go_on(leg, visit)
        elif visit.outcome == "product" and not known and (found := NUMBERED.match(visit.url)):
            prefix, digits, suffix = found.groups()
            first = Series(prefix, suffix, len(digits), 0, int(digits), int(digits))
            self._series.setdefault((prefix, suffix), first).add(digits)
            if len(self._series) > MAX_SERIES:  # Any name with a digit in it begins one.
                largest = nlargest(MAX_SERIES // 2, self._series.values(), lambda s: s.members)
                self._series = {(each.prefix, each.suffix): each for each in largest}

    def _go_on(self, leg: _Leg, visit: Visit) -> None:
        offer = [(r.offer.sku, r.offer.name, r.offer.price) for r in visit.found.readings[:1]]
        # Some shops answer every unknown number with the same product.
        if visit.outcome == "product" and offer != leg.last_offer:
            leg.misses, leg.last_offer = 0, offer
            self._status.note("a product was found by counting through numbered URLs")
        else:
            leg.misses += 1
        if visit.outcome != "blocked" and leg.misses < leg.series.patience:
            self._ask_next(leg)

    def _ask_next(self, leg: _Leg) -> None:
        for url in map(leg.series.url, leg.numbers):
            if (link := self._links.link(url, url)) and not self._frontier.state(link.key):
                self._legs[link.key] = leg
                self._frontier.add(link, "counted")
                return
