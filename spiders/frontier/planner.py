"""Which page a crawl asks for next: the bulk interface, else the start pages and then its route."""

from collections import deque
from collections.abc import Mapping
from urllib.parse import urljoin

from scrapy import Request

from pricelake.core import urls
from pricelake.lake import url_rules
from pricelake.lake.home import Home
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.frontier.budget import Budgeted
from pricelake.spiders.frontier.bulk import Bulk, PageCheck, may_be_another_stores, product_page
from pricelake.spiders.frontier.change_rates import today
from pricelake.spiders.frontier.failures import Failures
from pricelake.spiders.frontier.history.known_pages import History, KnownPage, load_history
from pricelake.spiders.frontier.id_enumeration import IdEnumeration
from pricelake.spiders.frontier.named_pages import NamedPages
from pricelake.spiders.frontier.page_sizes import PageSizes
from pricelake.spiders.frontier.queue import Frontier, QueuedPage, Role
from pricelake.spiders.frontier.result_pages import Listings
from pricelake.spiders.frontier.route_choice import choose_route
from pricelake.spiders.frontier.stand_ins import StandIns
from pricelake.spiders.frontier.visit import Visit
from pricelake.spiders.frontier.visit_log import VisitLog
from pricelake.spiders.job import Job
from pricelake.spiders.policy import SitePolicy
from pricelake.spiders.responses import Unread, logged_url
from pricelake.spiders.status import Coverage
from pricelake.spiders.urls.links import Link, Links, Rank
from pricelake.spiders.urls.rules.spot_checks import SpotChecks

MIN_BUDGET_TO_COUNT = 40
_NOT_THE_STORE = "which may be another store's. Start there, or choose the store by `cookies`"


class Planner:
    def __init__(self, job: Job, policy: SitePolicy) -> None:
        site, status = job.site, policy.status
        self._job, self._status = job, status
        lake = Home(job.home).lake if job.batch_id else None  # A probe leaves it alone.
        book = url_rules.read(lake, site.name) if lake else url_rules.Rulebook()
        status.url_rules_version = book.version
        self._spot_checks = SpotChecks(book, status.note)
        self.links = Links(site, book.in_force, self._spot_checks.meet)
        self._is_cut = False
        """A request was wanted, and not sent."""
        self._starts = [url for url in site.start_urls if url != site.bulk_url]
        self._history = load_history(lake, site.name, self.links) if lake else History()
        self.frontier = Frontier(self._history.classes)
        self.route, self._is_walk = choose_route(
            job, self.links, self.frontier, self._history, status
        )
        self._budget = self.route.budget if isinstance(self.route, Budgeted) else None
        known_series = [] if self._is_walk else self._history.series
        self._enumeration = IdEnumeration(self.links, self.frontier, status, known_series)
        self._may_count = site.guess_urls and not (job.confined or self._budget)
        if self._budget:
            self._keep_to_budget(self._budget)
        elif site.refresh.budget and job.batch_id:
            status.note("refresh.budget does not limit a walk, a bulk interface or a search")
        self._failures = Failures(status, policy.pace, len(self._starts))
        # These go first, and the frontier waits for them: bulk pages may make it needless, and
        # start pages say which edition of the shop to keep to.
        self._leading: deque[QueuedPage] = deque()
        self._leading_open = 0
        self._named = NamedPages((url for url in job.pages if url not in self._starts), status)
        self._bulk = Bulk(self.frontier, status)
        self._page_check = PageCheck(self.links, site)
        self._listings = Listings()
        self._page_sizes = PageSizes(self.links, self.frontier, self._listings, status)
        self._stand_ins = StandIns(self.links, self.frontier, self._history)
        self._log = VisitLog(self.links, self._history, status)
        self._by_pages = self._finished = False
        if site.bulk_url:
            is_checked = self._starts and may_be_another_stores(site, site.bulk_url)
            self._lead(site.bulk_url, "sample" if is_checked else "bulk")
        else:
            self._start()

    def next_page(self) -> QueuedPage | None:
        if self._status.stopped or self._status.spent:
            return None
        if self._leading:
            return self._leading.popleft()
        if self._leading_open:
            return None
        if url := self._named.pop():
            self.frontier.claim(Link(url, key := self.links.key(url), Rank.PRODUCT))
            return QueuedPage(key, url, "named", 0, None)
        return (self.route.next_page() or self._page_sizes.pop()) if self._by_pages else None

    def idle(self) -> None:
        """No request is open. If none is queued either, the route has its say, then counting."""
        if self._leading_open or not self._by_pages or self.frontier.has_next():
            return
        for url, key in self._spot_checks.due():
            self.frontier.add(Link(url, key, Rank.PRODUCT), "listed")
        self.route.check_cards()
        if not (self._finished or self.frontier.has_next()):
            self._finished = True
            missed = self._status.gaps or self._status.unread or any(self._listings.overlaps())
            doubtful = missed or self._failures.doubtful or self.frontier.set_aside()[0]
            self.route.finish(doubtful=bool(doubtful))
        if self._may_count and not (self._status.spent or self.frontier.has_next()):
            self._may_count = False
            self._enumeration.begin(throughout=self._is_walk)
        if not (self._status.spent or self._status.stopped or self.frontier.has_next()):
            self._page_sizes.advance()

    def add_sitemap(self, href: str, referrer: str | None, dated: float | None = None) -> None:
        if url := urls.normalise(href, referrer):
            self.route.add_sitemap(url, referrer, dated)

    def known_page(self, url: str) -> KnownPage | None:
        return self._history.page(self.links.key(url))

    def may_redirect(self, page: QueuedPage, target: str) -> Unread | None:
        """Why a redirect is not worth following. If it is, its target is not fetched again."""
        key, url = self.links.key(target), logged_url(target)
        if page.role == "resized":
            return Unread("redirect", url)
        state = self.frontier.state(key) if page.role not in ("start", "bulk", "sample") else None
        if page.is_found and self.links.shuns(target) and not self.links.shuns(page.url):
            return Unread("forbidden", f"it redirects to {url}")
        if page.role != "sitemap" and self.links.leaves_store(target):
            if page.role == "start":
                return Unread("forbidden", f"it redirects to {url}, {_NOT_THE_STORE}")
            if page.is_found and not self.links.leaves_store(page.url):
                return Unread("forbidden", f"it redirects to {url}")
        if state in ("product", "listing", "other", "gone"):
            return Unread("gone" if state == "gone" else "redirect", url)
        if page.role not in ("sitemap", "bulk", "sample"):
            self.frontier.claim(Link(url, key, Rank.OTHER))
        return None

    def unsent(self, request: Request) -> None:
        self._is_cut |= not ((page := request.meta.get("page")) and page.role == "resized")
        self._status.redirected(request, "redirect", logged_url(request.url))

    def had_offers(self, page: QueuedPage) -> bool:
        """Whether an earlier crawl read an offer there."""
        return self._history.had_offers(page.key)

    def visited(self, visit: Visit) -> None:
        page = visit.page
        if page.role == "sample":
            self._read_sample(visit)
            return
        if page.role == "resized":
            self._page_sizes.read(visit)
            return
        for url, is_sitemap, dated in visit.entries:
            (self.add_sitemap if is_sitemap else self.route.add_listed)(url, visit.url, dated)
        if visit.found.wall:
            last = self._history.page(page.key)
            self._failures.doubtful |= bool(last and last.leads)
        if instead := self._stand_ins.visited(visit):
            self._status.unread[logged_url(page.url)] = instead
        if visit.outcome == "listing":
            self._listings.add(visit.url, visit.found)
            if self.route.exhaustive and self._job.batch_id and page.is_found:
                self._page_sizes.offer(visit)
        is_gone = self._stand_ins.is_gone(visit)
        self._log.add(visit, instead=instead, is_gone=is_gone)
        if page.role in ("start", "bulk"):
            self._leading_open -= 1
        elif page.role == "named":
            self._named.read(page.url, visit.found)
        self._spare_pages(visit)
        if page.role == "bulk":
            self._read_bulk(visit)
            return
        if page.role == "start" and visit.outcome in ("product", "listing", "other"):
            self.links.settle(visit.url, visit.found.document)
            self.add_sitemap(urljoin(visit.url, "/sitemap.xml"), None)
        if visit.found.cut_short:
            self._status.gap(f"{visit.url}: {visit.found.cut_short}")
        if visit.outcome == "product" or is_gone:
            self.route.checks.read(page.key, Extraction("gone") if is_gone else visit.found)
        self.route.visited(visit)
        self._spot_checks.visited(page.url, visit.outcome, visit.detail, visit.found.readings)
        if page.role != "sitemap":
            # A redirect to a page that was already met must not overwrite what that came to.
            end = page.key if visit.outcome == "redirect" else self.links.key(visit.url)
            offers = map(visit.identity, visit.found.readings)
            self.frontier.close({page.key, end}, page.url, visit.outcome, offers)
            referrer_key = page.referrer and self.links.key(page.referrer)
            self.frontier.learn(page, visit.outcome, referrer_key)
        known = self._history.product(page.key)
        self._enumeration.visited(visit, known=bool(known) and not self._is_walk)
        is_made_up_for = not self._is_walk and self._page_sizes.fall_back(visit)
        if not is_made_up_for or visit.outcome == "blocked":
            self._failures.weigh(visit, known=self.had_offers(page))

    def conclude(self) -> None:
        """Say what the crawl has covered and missed, once there is nothing left to fetch."""
        count, example = self.frontier.set_aside()
        if count:
            note = f"gave up on {count} URLs whose like led to no new offer, such as {example}"
            self._status.report.notes.append(note)
        self.idle()
        is_short = self._is_cut or self._leading or (self._by_pages and self.frontier.pop())
        if self._status.spent and is_short and not self._budget:
            limit = self._job.site.max_pages
            self._status.gap(f"stopped at max_pages, {limit} requests", always_named=True)
        for why in self._listings.overlaps():
            self._status.gap(why)
        self._failures.conclude()
        self.route.dates.conclude(self._status)
        self._job.shop.unconfirmed_cards = self.route.checks.unconfirmed()
        by_bulk = not self._by_pages
        self._count_freshness()
        exhaustive = self.route.exhaustive or (by_bulk and self.route.whole)
        self._status.conclude(Coverage(self.route.whole, exhaustive, self._is_walk or by_bulk))

    def settled(self, doubtful: Mapping[str, bool]) -> None:
        """Take in the second readings of some pages."""
        for url, is_doubtful in doubtful.items():
            if known := self.route.history.product(self.links.key(url)):
                self.route.priced[item := self.route.history.item(known)] = True
                self.route.withheld[item] = is_doubtful
        self._count_freshness()

    def _keep_to_budget(self, budget: int) -> None:
        """The first start page says which edition to keep to. Known others take their turn."""
        self._status.counts["budget"] = budget
        self._status.max_requests = min(self._status.max_requests, budget)
        first, *others = self._starts
        self._starts = [first, *(url for url in others if not self.known_page(url))]
        if budget >= MIN_BUDGET_TO_COUNT and self._job.site.guess_urls:
            self._enumeration.begin(throughout=False)

    def _count_freshness(self) -> None:
        history, route = self._history, self.route
        if not (self._by_pages and route.history.offers.any()):
            return
        is_short = self._status.gaps or self._status.unread
        # What a complete walk did not see is delisted, and so not stale.
        seen = (route.priced | (route.exhaustive and not is_short)) & ~route.withheld
        now, tomorrow = (round(1e6 * history.fresh_share(seen, today(), days)) for days in (0, 1))
        self._status.counts["fresh_ppm"], self._status.counts["fresh_next_day_ppm"] = now, tomorrow

    def _lead(self, url: str, role: Role) -> None:
        self._leading.append(QueuedPage(self.links.key(url), url, role, 0, None))
        self._leading_open += 1

    def _start(self) -> None:
        self._by_pages = True
        for url in self._starts:
            self.frontier.claim(Link(url, self.links.key(url), Rank.START))
            self._lead(url, "start")

    def _read_sample(self, visit: Visit) -> None:
        """Compare the bulk interface's first reply with a few pages, before it is believed."""
        bulk_url, check = self._job.site.bulk_url or "", self._page_check
        self._log.add_sample(visit)
        self._leading_open -= 1
        if visit.page.url == bulk_url:
            for link in check.choose(visit):
                self._lead(link.url, "sample")
        else:
            check.see(visit)
        if self._leading_open:
            return
        if why := check.objection(bulk_url):
            self._status.note(f"read the shop's pages instead of `bulk_url`: {why}")
            self._start()
        else:
            self._lead(bulk_url, "bulk")

    def _read_bulk(self, visit: Visit) -> None:
        bulk = self._bulk
        for url in bulk.read(visit):
            self._lead(url, "bulk")
        if self._leading_open or not bulk.trouble or self._status.stopped:
            return
        if not (self._starts or bulk.records):
            self._status.fail(bulk.trouble)
        elif not bulk.is_off:
            self._status.gap(bulk.trouble)
        if self._starts:
            self._status.note(f"read the shop's pages instead of {bulk.trouble}")
            self._start()

    def _spare_pages(self, visit: Visit) -> None:
        """A full record leaves its page nothing to add."""
        for record in visit.records:
            if url := record.offer.url:
                self.frontier.cover(self.links.key(url))
                self.frontier.cover(self.links.key(product_page(url)))
