"""The itinerary of one page, for `pricelake extract URL`."""

from pricelake.spiders.frontier.history.known_pages import History
from pricelake.spiders.frontier.planner import Itinerary
from pricelake.spiders.frontier.visit import Visit
from pricelake.spiders.logbook import header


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

    def _recall(self) -> History:
        return History()
