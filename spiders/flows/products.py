"""Opens the pages of a listing's cards, each once, and only where the card will not do."""

from collections.abc import Awaitable, Callable
from functools import cached_property

from scrapy import Request

from pricelake.core import urls
from pricelake.core.offer import Reading
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.flows.faults import Broken, Missing, Unanswered
from pricelake.spiders.flows.page import FlowPage
from pricelake.spiders.flows.session import Session
from pricelake.spiders.frontier.cards import stands_for_page
from pricelake.spiders.frontier.failures import MAX_FAILURES
from pricelake.spiders.frontier.history.known_pages import History, load_history
from pricelake.spiders.secrets import MASK
from pricelake.spiders.urls.links import Links


class Products:
    def __init__(self, session: Session, *, opens_all: bool) -> None:
        self._session, self._links, self._opens_all = session, Links(session.site), opens_all
        self._site, self._status = session.site, session.status
        self._met: set[str] = set()
        self._failures = 0
        self.spared = 0

    async def open(self, found: Extraction, get: Callable[[Request], Awaitable[FlowPage]]) -> None:
        for card in found.readings:
            if card.kind == "card" and (url := self._wanted(card)):
                await self._read(url, get)

    @cached_property
    def _history(self) -> History:
        if self._opens_all:
            return History()
        history = load_history(self._session.home.lake, self._site.name, self._links)
        return History() if history.is_walk_due(self._site.refresh.walk_days) else history

    def _wanted(self, card: Reading) -> str | None:
        own = urls.normalise(card.offer.url or "")
        if not own or MASK in own or not (link := self._links.link(own, own)):
            self._status.note("a card leads off the site or to a URL that is left alone")
            return None
        if own != link.url:
            self._status.respelled(own, link.url)
        if link.key in self._met:
            return None
        self._met.add(link.key)
        if stands_for_page(card, link.key, self._history, self._site.refresh.details_days):
            self.spared += 1
            return None
        return link.url

    async def _read(self, url: str, get: Callable[[Request], Awaitable[FlowPage]]) -> None:
        """The site file did not name this page, so its failure is a gap and no broken step."""
        try:
            self._session.read(await get(Request(url)))
            self._failures = 0
        except Missing:
            pass  # It is in the fetch log as gone.
        except Unanswered as fault:
            self._status.gap(f"{url}: {fault}")
            self._failures += 1
            if self._failures >= MAX_FAILURES:
                raise Broken(f"{MAX_FAILURES} pages in a row failed; the last was {url}") from None
