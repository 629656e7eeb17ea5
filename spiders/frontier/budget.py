"""A refresh within `refresh.budget`: sitemaps first, then the pages that are worth the most."""

import heapq
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from pricelake.core.offer import Reading
from pricelake.spiders.frontier.card_checks import CardChecks
from pricelake.spiders.frontier.cards import (
    has_old_details,
    is_retitled,
    shows_what_is_known,
    tells_price,
)
from pricelake.spiders.frontier.change_rates import today
from pricelake.spiders.frontier.queue import QueuedPage
from pricelake.spiders.frontier.routes import Refresh
from pricelake.spiders.frontier.spending import best_first, worth
from pricelake.spiders.frontier.visit import Visit
from pricelake.spiders.urls.links import Link, Rank

SITEMAP_SHARE = WATCHED_SHARE = 0.25
NEWS_EVERY = 4
"""One request in so many goes to the frontier, if it has any: new links, and pages behind cards."""


@dataclass
class Budgeted(Refresh):
    whole = False
    budget: int = field(kw_only=True)

    def __post_init__(self) -> None:
        self._urgent: deque[Link] = deque()
        """Watched pages, and those that check cards."""
        super().__post_init__()
        self.checks = CardChecks(self.history, self.site.tax_included, routine=False)
        self._sitemaps: list[tuple[float, str, str]] = []
        self._sitemaps_left = max(2, int(SITEMAP_SHARE * self.budget))
        self._reading_sitemap = False
        self._plan = self._planned()
        self._turns = 0

    def next_page(self) -> QueuedPage | None:
        # The plan waits for the sitemaps, whose dates say what has changed.
        if self._reading_sitemap:
            return None
        if sitemap := self._next_sitemap():
            return sitemap
        self._urgent.extend(self.checks.due())
        while self._urgent:
            if page := self._claimed(self._urgent.popleft()):
                return page
        self._turns += 1
        news = self.frontier.pop() if self._turns % NEWS_EVERY == 0 else None
        return news or next(self._plan, None) or self.frontier.pop()

    def add_sitemap(self, url: str, referrer: str | None, dated: float | None = None) -> None:
        known = self.history.end(self.links.key(url))
        read_at = (known and known.fetched_at) or 0
        is_missing = known and known.outcome != "sitemap" and not referrer
        # A date may be just a day, and so a day early.
        if not is_missing and (dated is None or dated + 1 > read_at):
            heapq.heappush(self._sitemaps, (read_at, url, referrer or ""))

    def visited(self, visit: Visit) -> None:
        if visit.page.role == "sitemap":
            self._reading_sitemap = False
        super().visited(visit)

    def finish(self, *, doubtful: bool) -> None:
        """What was not seen waits for its turn."""

    def _next_sitemap(self) -> QueuedPage | None:
        """The longest unread first, so that all of a large shop's come round."""
        while self._sitemaps and self._sitemaps_left:
            _, url, referrer = heapq.heappop(self._sitemaps)
            link = Link(url, f"sitemap {url}", Rank.SITEMAP)
            if not self.frontier.state(link.key):
                self.frontier.claim(link)
                self._sitemaps_left -= 1
                self._reading_sitemap = True
                return QueuedPage(link.key, url, "sitemap", 0, referrer or None)
        return None

    def _planned(self) -> Iterator[QueuedPage]:
        history = self.history
        weights = history.weights * ~self.priced
        value = worth(history.rates, weights, today(), self.budget, self.dates.newer())
        for row in best_first(value, history.priced):
            known = history.at(row)
            find = self.links.next_page if known.outcome == "listing" else self.links.link
            link = None if self.priced[row] else find(known.url, known.url)
            if link and (page := self._claimed(link)):
                yield page

    def _claimed(self, link: Link) -> QueuedPage | None:
        if self.frontier.state(link.key) not in (None, "queued", "aside"):
            return None
        self.frontier.claim(link)
        return QueuedPage(link.key, link.url, "listed", 0, None)

    def _ask_for_watched(self) -> None:
        self._urgent.extend(self._watched()[: int(WATCHED_SHARE * self.budget)])

    def _open(self, card: Reading, link: Link, listing: str) -> None:
        """A page that cards cannot price has its own place in the plan, until its card changes."""
        known = self.history.product(link.key)
        self.checks.add(card, link, listing, spared=not known or tells_price(card, known))
        if not (known and known.fetched_at) or is_retitled(card, known):
            self.frontier.add(link, "listed", listing)
        elif tells_price(card, known):
            self.priced[self.history.item(known)] = True
            if has_old_details(known, self.site.refresh.details_days):
                self.frontier.add(replace(link, rank=Rank.SPARE), "listed", listing)
        elif known.agrees is None or (
            known.agrees and card.offer.price and not shows_what_is_known(card, known)
        ):
            self.frontier.add(link, "listed", listing)

    def _turn_page(self, link: Link, visit: Visit) -> None:
        """A known page of a listing has its own place in the plan."""
        known = self.history.end(link.key)
        if not (known and known.outcome == "listing"):
            super()._turn_page(link, visit)
