"""The itinerary of one page, for `pricelake extract URL`."""

from spiders.crawler.itinerary import Itinerary
from spiders.crawler.logbook import header
from spiders.crawler.memory import Memory
from spiders.crawler.visit import Visit


class Glance(Itinerary):
    def visited(self, visit: Visit) -> None:
        """Hand the reply back, and follow nothing."""
        if (response := visit.response) and response.status < 300:
            reply = visit.url, header(response, "Content-Type"), response.body
            self._logbook.report.reply = reply
        else:
            self._logbook.fail(f"{visit.url}: {visit.detail}")

    def add_sitemap(self, href: str, referrer: str | None, dated: float | None = None) -> None:
        """It wants none."""

    def _recall(self) -> Memory:
        return Memory()
