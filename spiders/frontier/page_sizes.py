"""Trying a larger page size, at the end of a walk.

The walk has by then read each listing as the shop first shows it, so it is complete or not without
these pages. They are known to later crawls as listings of their own, which a refresh prefers
because they show more cards for a request.
"""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from pricelake.core.page_numbers import page_number, without_page_numbers
from pricelake.lake.batches import PAGE_SIZE
from pricelake.spiders.extraction.listing.page_size import larger_page_size
from pricelake.spiders.frontier.queue import Frontier, QueuedPage
from pricelake.spiders.frontier.result_pages import Listings
from pricelake.spiders.frontier.visit import Visit
from pricelake.spiders.status import CrawlStatus
from pricelake.spiders.urls.links import Links
from pricelake.spiders.urls.parameters import name_of


@dataclass
class _Trial:
    listing: str
    pair: str
    first_cards: int
    """How many the listing's first page shows at its usual size."""
    url: str | None
    """The page to read next."""
    cards: set[str] = field(default_factory=set)


class PageSizes:
    def __init__(
        self, links: Links, frontier: Frontier, listings: Listings, status: CrawlStatus
    ) -> None:
        self._links, self._frontier, self._listings = links, frontier, listings
        self._status = status
        self._trials: list[_Trial] = []
        self._proved: dict[str, int] = {}
        self._ready: QueuedPage | None = None

    def offer(self, visit: Visit) -> None:
        """Take in a listing's page, as the walk has read it."""
        found, is_first = visit.found, (page_number(visit.url) or 1) == 1
        if not (is_first and found.next_urls and found.document):
            return
        cards = len(self._cards(visit))
        if cards and (pair := larger_page_size(found.document, visit.url, cards)):
            url = _resized(visit.url, name_of(pair), pair)
            link = self._links.link(url, visit.url)
            # If the walk's own URLs have the parameter, it is the usual size.
            walked = [visit.url, *found.next_urls, link.url if link else url]
            if not any(pair in urlsplit(one).query.split("&") for one in walked):
                self._trials.append(_Trial(visit.url, pair, cards, url))

    def advance(self) -> None:
        """Make the next page ready. No request is open, and the walk wants no other."""
        while self._trials and not self._ready:
            trial = self._trials[-1]
            if self._proved.get(trial.pair) == 0:
                self._trials.pop()
                continue
            self._links.tell_apart([trial.pair])
            # Until a listing has proved it, a crawl that ends early leaves it unproved.
            self._status.counts[PAGE_SIZE + trial.pair] = 0
            link = self._links.next_page(trial.url, trial.listing) if trial.url else None
            if link and not self._frontier.state(link.key):
                self._frontier.claim(link)
                self._ready = QueuedPage(link.key, link.url, "resized", 0, None)
            else:
                self._judge(self._trials.pop())

    def pop(self) -> QueuedPage | None:
        page, self._ready = self._ready, None
        return page

    def read(self, visit: Visit) -> None:
        """No reply is a gap or a fault of the shop's, as the URL was only a guess."""
        trial, is_listing = self._trials[-1], visit.outcome == "listing"
        self._status.redirected(visit.request, "other")
        outcome = visit.outcome if is_listing or visit.disallowed else "other"
        detail = visit.detail if outcome == visit.outcome else None
        self._status.fetched(visit.request, visit.response, outcome, detail)
        cards = self._cards(visit) if is_listing and not visit.found.cut_short else set()
        goes_on = cards - trial.cards and len(cards | trial.cards) > trial.first_cards
        trial.url = next(iter(visit.found.next_urls), None) if goes_on else None
        trial.cards |= cards

    def fall_back(self, visit: Visit) -> bool:
        """If a refresh got no cards at the larger size, ask for the listing at its usual one."""
        url = visit.page.url
        if visit.cards or not (pair := self._links.page_size(url)):
            return False
        if visit.outcome in ("failed", "blocked", "forbidden"):
            self._status.counts[PAGE_SIZE + pair] = 0
        usual = _resized(without_page_numbers(url), name_of(pair))
        if link := self._links.next_page(usual, url):
            self._frontier.add(link, "listed")
        return link is not None

    def _judge(self, trial: _Trial) -> None:
        usual = max(self._listings.distinct(trial.listing), trial.first_cards + 1)
        proved = self._proved.get(trial.pair, 0) + 1 if len(trial.cards) >= usual else 0
        self._status.counts[PAGE_SIZE + trial.pair] = self._proved[trial.pair] = proved

    def _cards(self, visit: Visit) -> set[str]:
        return {self._links.key(card.offer.url) for card in visit.cards if card.offer.url}


def _resized(url: str, name: str, *pair: str) -> str:
    path, _, query = url.partition("?")
    others = [one for one in query.split("&") if one and name_of(one) != name]
    return f"{path}?{'&'.join([*others, *pair])}"
