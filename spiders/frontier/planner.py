"""Which page a crawl asks for next: the bulk interface, else the start pages and then its route."""

from collections import deque
from datetime import UTC, datetime, timedelta
from urllib.parse import urljoin, urlsplit

import numpy as np

from pricelake.core import urls
from pricelake.lake import url_rules
from pricelake.lake.home import Home
from pricelake.spiders.frontier.budget import Budgeted
from pricelake.spiders.frontier.bulk import Bulk
from pricelake.spiders.frontier.change_rates import today
from pricelake.spiders.frontier.failures import Setbacks
from pricelake.spiders.frontier.history.known_pages import History, load_history
from pricelake.spiders.frontier.id_enumeration import Counting
from pricelake.spiders.frontier.listing_selection import cover
from pricelake.spiders.frontier.queue import Frontier, Page, Role
from pricelake.spiders.frontier.routes import Refresh, Search, Walk
from pricelake.spiders.frontier.visit import Visit
from pricelake.spiders.job import Job, Report
from pricelake.spiders.logbook import Logbook
from pricelake.spiders.middlewares.conditional_get import Copies
from pricelake.spiders.middlewares.throttle import Pace
from pricelake.spiders.urls.links import Link, Links, Rank
from pricelake.spiders.urls.rules.spot_checks import SpotChecks

MIN_SHARE_ON_CARDS = 0.5
MIN_BUDGET_TO_COUNT = 40


class Itinerary:
    def __init__(self, job: Job, logbook: Logbook) -> None:
        self._job, self._logbook = job, logbook
        site = job.site
        book = url_rules.Rulebook()
        if not job.is_probe:
            book = url_rules.read(Home(job.home).lake, site.name)
        logbook.url_rules_version = book.version
        self._spot_checks = SpotChecks(book, logbook.note)
        self.links = Links(site, book.in_force, self._spot_checks.meet)
        self.pace = Pace(site.throttle.delay)
        self.cut = False
        """A request was wanted, and not sent."""
        self._starts = [url for url in site.start_urls if url != site.bulk_url]
        self._memory = self._recall()
        self.frontier = Frontier(self._memory.classes)
        self.copies = Copies(Home(job.home), site, self.links, self._memory)
        self.route, self._is_walk = self._choose_route()
        self._budget = self.route.budget if isinstance(self.route, Budgeted) else None
        known_series = [] if self._is_walk else self._memory.series
        self._counting = Counting(self.links, self.frontier, logbook, known_series)
        self._may_count = not (job.confined or self._budget)
        if self._budget:
            self._keep_to_budget(self._budget)
        elif site.refresh.budget and not job.is_probe:
            logbook.note("refresh.budget does not limit a walk, a bulk interface or a search")
        self._setbacks = Setbacks(logbook, self.pace, len(self._starts))
        # These go first, and the frontier waits for them: bulk pages may make it needless, and
        # start pages say which edition of the shop to keep to.
        self._leading: deque[Page] = deque()
        self._leading_open = 0
        self._bulk = Bulk(self.frontier, logbook)
        self._by_pages = self._finished = False
        if site.bulk_url:
            self._lead(site.bulk_url, "bulk")
        else:
            self._start()

    @property
    def spent(self) -> bool:
        """Whether the job has sent all the requests that it may."""
        limit = self._job.site.max_pages
        return self._logbook.report.requests >= min(limit, self._budget or limit)

    def next_page(self) -> Page | None:
        if self._logbook.stopped or self.spent:
            return None
        if self._leading:
            return self._leading.popleft()
        return self.route.next_page() if self._by_pages and not self._leading_open else None

    def idle(self) -> None:
        """No request is open. If none is queued either, the route has its say, then counting."""
        if self._leading_open or not self._by_pages or self.frontier.has_next():
            return
        for url, key in self._spot_checks.due():
            self.frontier.add(Link(url, key, Rank.PRODUCT), "listed")
        if not (self._finished or self.frontier.has_next()):
            self._finished = True
            doubtful = self._logbook.gaps or self._setbacks.doubtful or self.frontier.set_aside()[0]
            self.route.finish(doubtful=bool(doubtful))
        if self._may_count and not (self.spent or self.frontier.has_next()):
            self._may_count = False
            self._counting.begin(throughout=self._is_walk)

    def add_sitemap(self, href: str, referrer: str | None, dated: float | None = None) -> None:
        if url := urls.normalise(href, referrer):
            self.route.add_sitemap(url, referrer, dated)

    def had_offers(self, page: Page) -> bool:
        """Whether an earlier crawl read an offer there."""
        known = self._memory.product(page.key)
        return bool(known and known.offers)

    def was_withdrawn(self, visit: Visit) -> bool:
        """Whether a product's address now redirects to a listing or the home page."""
        end = self.links.key(visit.url)
        if not self.had_offers(visit.page) or end == visit.page.key:
            return False
        state = self.frontier.state(end) if visit.outcome == "redirect" else visit.outcome
        return state == "listing" or (state == "other" and urlsplit(visit.url).path == "/")

    def visited(self, visit: Visit) -> None:
        page = visit.page
        if page.role in ("start", "bulk"):
            self._leading_open -= 1
        self._spare_pages(visit)
        if page.role == "bulk":
            self._read_bulk(visit)
            return
        if page.role == "start" and visit.outcome in ("product", "listing", "other"):
            self.links.settle(visit.url, visit.found.document)
            self.add_sitemap(urljoin(visit.url, "/sitemap.xml"), None)
        if visit.found.cut_short:
            self._logbook.gap(f"{visit.url}: {visit.found.cut_short}")
        self.route.visited(visit)
        self._spot_checks.visited(page.url, visit.outcome, visit.detail, visit.found.readings)
        if page.role != "sitemap":
            # A redirect to a page that was already met must not overwrite what that came to.
            end = page.key if visit.outcome == "redirect" else self.links.key(visit.url)
            offers = map(visit.identity, visit.found.readings)
            self.frontier.close({page.key, end}, page.url, visit.outcome, offers)
            self.frontier.learn(
                page, visit.outcome, page.referrer and self.links.key(page.referrer)
            )
        known = self._memory.product(page.key)
        self._counting.visited(visit, known=bool(known) and not self._is_walk)
        self._setbacks.weigh(visit, known=self.had_offers(page))

    def conclude(self) -> Report:
        count, example = self.frontier.set_aside()
        if count:
            note = f"gave up on {count} addresses whose like led to no new offer, such as {example}"
            self._logbook.report.notes.append(note)
        self.idle()
        is_short = self.cut or self._leading or (self._by_pages and self.frontier.pop())
        if self.spent and is_short and not self._budget:
            limit = self._job.site.max_pages
            self._logbook.gap(f"stopped at max_pages, {limit} requests", always_named=True)
        self._setbacks.conclude()
        by_bulk = not self._by_pages
        self._count_freshness()
        return self._logbook.close(
            whole=self.route.whole,
            exhaustive=self.route.exhaustive or (by_bulk and self.route.whole),
            walked=self._is_walk or by_bulk,
        )

    def _recall(self) -> History:
        return load_history(Home(self._job.home).lake, self._job.site.name, self.links)

    def _choose_route(self) -> tuple[Walk, bool]:
        """The route, and whether it opens every page that it meets."""
        job, memory = self._job, self._memory
        period = timedelta(days=job.site.refresh.walk_days)
        is_due = job.full or not memory.walked_at or datetime.now(UTC) - memory.walked_at >= period
        parts = job.site, self.links, self.frontier
        if job.confined:
            return Search(*parts, History() if is_due else memory, self._logbook), is_due
        if not is_due and job.site.refresh.budget and not job.site.bulk_url:
            return Budgeted(*parts, memory, self._logbook, budget=job.site.refresh.budget), False
        on_cards = np.unique(memory.shown.targets)
        # With few cards a refresh saves little, and has no listings in which to find what is new.
        if is_due or len(on_cards) <= MIN_SHARE_ON_CARDS * np.count_nonzero(memory.offers):
            return Walk(*parts, memory, self._logbook), True
        starts = filter(None, (memory.end(self.links.key(url)) for url in self._starts))
        for row in cover(memory.shown, memory.onward, [start.row for start in starts]):
            url = memory.at(row).url
            if link := self.links.next_page(url, url):
                self.frontier.add(link, "listed")
        return Refresh(*parts, memory, self._logbook), False

    def _keep_to_budget(self, budget: int) -> None:
        """The first start page says which edition to keep to. Known others take their turn."""
        self._logbook.count(budget=budget)
        first, *others = self._starts
        self._starts = [
            first,
            *(url for url in others if not self._memory.page(self.links.key(url))),
        ]
        if budget >= MIN_BUDGET_TO_COUNT:
            self._counting.begin(throughout=False)

    def _count_freshness(self) -> None:
        memory, route = self._memory, self.route
        if not (self._by_pages and route.memory.offers.any()):
            return
        # What a complete walk did not see is delisted, and so not stale.
        seen = route.priced | (route.exhaustive and not self._logbook.gaps)
        now, tomorrow = (round(1e6 * memory.fresh_share(seen, today(), days)) for days in (0, 1))
        self._logbook.count(fresh_ppm=now, fresh_next_day_ppm=tomorrow)

    def _lead(self, url: str, role: Role) -> None:
        self._leading.append(Page(self.links.key(url), url, role, 0, None))
        self._leading_open += 1

    def _start(self) -> None:
        self._by_pages = True
        for url in self._starts:
            self.frontier.claim(Link(url, self.links.key(url), Rank.START))
            self._lead(url, "start")

    def _read_bulk(self, visit: Visit) -> None:
        bulk = self._bulk
        for url in bulk.read(visit):
            self._lead(url, "bulk")
        if self._leading_open or not bulk.trouble or self._logbook.stopped:
            return
        if not (self._starts or bulk.records):
            self._logbook.fail(bulk.trouble)
        elif not bulk.is_off:
            self._logbook.gap(bulk.trouble)
        if self._starts:
            self._logbook.note(f"read the shop's pages instead of {bulk.trouble}")
            self._start()

    def _spare_pages(self, visit: Visit) -> None:
        """A full record leaves its page nothing to add."""
        for record in visit.records:
            if url := record.offer.url:
                self.frontier.cover(self.links.key(url))
                self.frontier.cover(self.links.key(self._product_page(url)))

    @staticmethod
    def _product_page(url: str) -> str:
        """The address less its choice of variant."""
        return url.removesuffix(f"?{urls.variant_query(url)}")
