"""Reading a catalogue through a bulk interface or feed, and knowing when that did not work."""

from pricelake.core import urls
from pricelake.spiders.frontier.queue import Frontier
from pricelake.spiders.frontier.visit import Visit
from pricelake.spiders.status import CrawlStatus

# A 403 is no wall here: shops often close their API and leave their pages open.
_GO_AWAY = (429, 430)


class Bulk:
    def __init__(self, frontier: Frontier, status: CrawlStatus) -> None:
        self._frontier, self._status = frontier, status
        self._asked: set[str] = set()
        self.records = 0
        self.trouble: str | None = None
        """Why it did not give the whole catalogue."""
        self.is_off = False
        """It gave nothing, and not by a transient fault. The shop's pages are then all there is."""

    def read(self, visit: Visit) -> list[str]:
        """Take one of its replies, and return the URLs where it goes on."""
        self._asked.add(visit.page.url)
        if visit.response and visit.response.status in _GO_AWAY:
            self._status.block(f"{visit.url} answered HTTP {visit.response.status}")
        self.records += len(visit.records)
        if trouble := self._trouble(visit):
            self.trouble = self.trouble or f"{visit.url}: {trouble}"
            self.is_off = not (self.records or visit.found.cut_short or visit.outcome == "failed")
            return []
        # Not normalised: an API's parameters are its own.
        onward = filter(None, (urls.absolute(href, visit.url) for href in visit.found.next_urls))
        fresh = [url for url in dict.fromkeys(onward) if url not in self._asked]
        self._asked.update(fresh)
        return fresh

    def _trouble(self, visit: Visit) -> str | None:
        if visit.found.cut_short:
            return visit.found.cut_short
        if visit.outcome != "listing" or visit.cards:
            return (visit.outcome != "listing" and visit.detail) or "it is no list of products"
        if not (self.records or visit.found.next_urls):
            return "it lists no product"
        if visit.records and not self._frontier.any_new(map(visit.identity, visit.records)):
            return "it repeats an earlier page"
        return None
