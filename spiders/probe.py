"""The spider behind `pricelake add`: it tries a shop's bulk interface, and ends at a few offers."""

from pricelake.lake.home import Home
from pricelake.spiders.frontier.bulk import Bulk
from pricelake.spiders.frontier.planner import Planner
from pricelake.spiders.frontier.visit import Visit
from pricelake.spiders.job import Job
from pricelake.spiders.policy import SitePolicy
from pricelake.spiders.readers import Reply, all_readers
from pricelake.spiders.responses import header
from pricelake.spiders.samples import SAMPLES
from pricelake.spiders.shop import ShopSpider
from pricelake.spiders.urls.links import Link, Rank, declared_language

MAX_PRODUCTS = 10
"""So many product pages are read while too few of them give a sure price."""
SITEMAPS = 5


class ProbePlanner(Planner):
    def __init__(self, job: Job, policy: SitePolicy) -> None:
        super().__init__(job, policy)
        self._report = policy.status.report
        self._sitemaps = 0
        self._candidates: list[str] = []
        self._sure = 0

    def add_sitemap(self, href: str, referrer: str | None, dated: float | None = None) -> None:
        self._sitemaps += 1
        if self._sitemaps <= SITEMAPS:
            super().add_sitemap(href, referrer, dated)

    def visited(self, visit: Visit) -> None:
        super().visited(visit)
        found, report = visit.found, self._report
        if found.document and visit.outcome != "blocked":
            report.language = report.language or declared_language(found.document)
        self._page_check.see(visit)
        if visit.outcome == "product":
            self._sure += any(not reading.fault for reading in visit.found.readings)
        if visit.page.role == "start" and visit.records and not found.document:
            report.bulk_url = visit.page.url  # The URL given is itself a feed.
            self._sure += sum(not record.fault for record in visit.records)
        elif visit.page.role == "start" and found.document:
            self._candidates = self._bulk_urls(visit)
            self._try_next_candidate()
        has_enough = self._sure >= SAMPLES or report.outcomes["product"] >= MAX_PRODUCTS
        if has_enough and not self._leading_open:
            self._status.max_requests = report.requests

    def conclude(self) -> None:
        report = self._report
        if report.bulk_url and (why := self._page_check.objection(report.bulk_url)):
            self._status.log(f"not using {report.bulk_url.partition('?')[0]}: {why}")
            report.bulk_url = None
        super().conclude()

    def _bulk_urls(self, start: Visit) -> list[str]:
        assert start.response
        content_type = header(start.response, "Content-Type")
        reply = Reply(start.response.body, start.url, content_type, self._job.site)
        readers = all_readers(Home(self._job.home))
        return [url for reader in readers for url in reader.bulk_urls(reply)]

    def _try_next_candidate(self) -> None:
        if self._candidates:
            self._lead(self._candidates.pop(0), "bulk")

    def _read_bulk(self, visit: Visit) -> None:
        bulk = Bulk(self.frontier, self._status)
        onward = bulk.read(visit)
        if bulk.trouble:
            self._status.log(f"not using {bulk.trouble}")
            self._report.bulk_url = None
            self._try_next_candidate()
            return
        if onward and not (visit.records or self._report.bulk_url):
            self._lead(onward[-1], "bulk")  # It lists only parents, and this their variations.
        self._report.bulk_url = self._report.bulk_url or visit.page.url
        # Pages name the currency, which a list may not, and show whether its prices hold.
        for link in self._page_check.choose(visit):
            self.frontier.add(Link(link.url, link.key, Rank.START), "listed", visit.url)

    def _spare_pages(self, visit: Visit) -> None:
        """A probe wants to see them."""


class ProbeSpider(ShopSpider):
    name = "probe"
    planner_class = ProbePlanner
    writes_batch = False
