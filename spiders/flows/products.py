"""Opens the pages of a listing's cards, each once, and only where the card will not do."""

from collections.abc import Awaitable, Callable
from functools import cached_property

from scrapy import Request

from pricelake.config.secrets import MASK
from pricelake.core import urls
from pricelake.core.offer import Reading
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.flows.faults import Broken, Missing, Unanswered
from pricelake.spiders.flows.page import FlowPage
from pricelake.spiders.flows.session import Session
from pricelake.spiders.frontier.card_checks import CardChecks
from pricelake.spiders.frontier.cards import has_old_details, stands_for_page
from pricelake.spiders.frontier.failures import MAX_FAILURES, NO_OFFER
from pricelake.spiders.frontier.history.known_pages import History, load_history
from pricelake.spiders.urls.links import Link, Links


class Products:
    def __init__(self, session: Session, *, opens_all: bool) -> None:
        self._session, self._links, self._opens_all = session, Links(session.site), opens_all
        self._site, self._status = session.site, session.status
        self._met: set[str] = set()
        self._failures = 0
        self.spared = 0

    async def open(self, found: Extraction, get: Callable[[Request], Awaitable[FlowPage]]) -> None:
        """Cards are checked at once, as a later step may change the session's store."""
        for card in found.readings:
            if card.kind == "card" and (link := self._wanted(card, found.findings.listing)):
                await self._read(link, get)
        while due := self._checks.due():
            for link in due:
                await self._read(link, get)

    def unconfirmed(self) -> set[str]:
        return self._checks.unconfirmed() if self._met else set()

    @cached_property
    def _known(self) -> History:
        if not self._session.writes_batch:
            return History()
        return load_history(self._session.home.lake, self._site.name, self._links)

    @cached_property
    def _checks(self) -> CardChecks:
        return CardChecks(self._history, self._site.tax_included)

    @cached_property
    def _history(self) -> History:
        is_walk = self._opens_all or self._known.is_walk_due(self._site.refresh.walk_days)
        return History() if is_walk else self._known

    def _wanted(self, card: Reading, listing: str) -> Link | None:
        own = urls.normalise(card.offer.url or "")
        if not own or MASK in own or not (link := self._links.link(own, own)):
            self._status.note("a card leads off the site or to a URL that is left alone")
            return None
        if own != link.url:
            self._status.respelled(own, link.url)
        if link.key in self._met:
            return None
        self._met.add(link.key)
        known, days = self._history.product(link.key), self._site.refresh.details_days
        is_recent = known and not has_old_details(known, days)
        spared = bool(known and is_recent and stands_for_page(card, known, self._history))
        self._checks.add(card, link, listing, spared=spared)
        self.spared += spared
        return None if spared else link

    async def _read(self, link: Link, get: Callable[[Request], Awaitable[FlowPage]]) -> None:
        """The site file did not name this page, so its failure is a gap and no broken step."""
        url = link.url
        try:
            found = self._session.read(await get(Request(url)))
            self._failures = 0
            if found.kind in ("product", "gone"):
                self._checks.read(link.key, found)
            elif found.wall or self._known.expects_offer(link.key):
                self._status.unread[url] = found.wall or NO_OFFER
        except Missing:  # It is in the fetch log as gone.
            self._checks.read(link.key, Extraction("gone"))
        except Unanswered as fault:
            self._status.gap(f"{url}: {fault}")
            self._failures += 1
            if self._failures >= MAX_FAILURES:
                raise Broken(f"{MAX_FAILURES} pages in a row failed; the last was {url}") from None
