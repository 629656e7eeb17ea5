"""How a visit, and each redirect on its way, goes into the fetch log and the crawl's notes."""

from dataclasses import dataclass

from pricelake.lake.schema import GUESSED
from pricelake.spiders.frontier.history.known_pages import History
from pricelake.spiders.frontier.visit import Visit
from pricelake.spiders.status import CrawlStatus
from pricelake.spiders.urls.links import Links


@dataclass
class VisitLog:
    links: Links
    history: History
    status: CrawlStatus

    def add(self, visit: Visit, *, instead: str | None, is_gone: bool) -> None:
        """`instead` is what stood in place of the page's offers."""
        status, page = self.status, visit.page
        for note in visit.found.notes:
            status.note(note)
        if visit.found.may_be_cut and visit.response and "partial" in visit.response.flags:
            status.gap(f"{visit.url} states no length, so its end may be missing")
        if instead and (visit.found.wall or self.links.key(visit.url) != page.key):
            # Logged as a redirect, the page would become one with the wall.
            status.redirected(visit.request, "failed", instead)
            status.fetched(visit.request, visit.response, "failed", instead)
            return
        is_guess = (page.role == "sitemap" and not page.referrer) or (
            page.role == "counted" and not self.history.had_offers(page.key)
        )
        # An offer is known by the URL that was asked for, so that is gone too.
        status.redirected(
            visit.request, "gone" if is_gone else "redirect", visit.url, is_guess=is_guess
        )
        own = "gone" if is_gone and visit.outcome == "redirect" else visit.outcome
        detail = GUESSED if (own, page.role) == ("product", "counted") else visit.detail
        status.fetched(visit.request, visit.response, own, detail, is_guess=is_guess)

    def add_sample(self, visit: Visit) -> None:
        """It gives the batch no offer, so it is no product's page or listing there."""
        self.status.redirected(visit.request, "redirect", visit.url)
        outcome = visit.outcome if visit.outcome in ("failed", "blocked", "forbidden") else "other"
        self.status.fetched(visit.request, visit.response, outcome)
