"""The generic spider: it walks a shop by its sitemaps and links, and reads every page."""

import re
import zlib
from collections.abc import AsyncIterator, Iterable
from typing import Any
from urllib.parse import urljoin

from scrapy import Request, Spider, signals
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response
from twisted.python.failure import Failure

from lake import urls
from lake.offer import Reading
from lake.schema import Outcome
from spiders.crawler import replies
from spiders.crawler.conduct.rule import Disallowed, Forbidden, Unsent
from spiders.crawler.conduct.throttle import Pace
from spiders.crawler.frontier import Frontier, Page
from spiders.crawler.job import Job
from spiders.crawler.links import Link, Links, Rank, declared_language
from spiders.crawler.logbook import SAMPLES, Logbook, header, shown
from spiders.crawler.setbacks import Setbacks
from spiders.crawler.settings import MAX_PAGE_BYTES, MAX_REDIRECTS, MAX_SITEMAP_BYTES
from spiders.crawler.shapes import page_number
from spiders.extraction import read_reply

PROBE_SITEMAPS = 5
_DOWNLOAD = re.compile(rb"(image|audio|video|font)/|application/(pdf|zip|octet-stream)")


class ShopSpider(Spider):
    name = "shop"

    def __init__(self, job: Job, logbook: Logbook, known: Iterable[str]) -> None:
        super().__init__()
        self.job, self.logbook = job, logbook
        self.pace = Pace(job.site.throttle.delay)
        self.links = Links(job.site)
        self._frontier = Frontier()
        self._frontier.remember(link for url in known if (link := self.links.link(url, url)))
        self._setbacks = Setbacks(logbook, self.pace, len(job.site.start_urls))
        self._sitemaps = 0
        self._cut = self._walked = False

    async def start(self) -> AsyncIterator[Request]:
        self.crawler.signals.connect(self._skip_download, signals.headers_received)
        self.crawler.signals.connect(self._raised, signals.spider_error)
        for url in self.job.site.start_urls:
            key = self.links.key(url)
            self._frontier.claim(Link(url, key, Rank.START))
            yield self._request(url, Page(key, url, "start", 0, None))

    @property
    def spent(self) -> bool:
        """Whether the job has sent all the requests that it may, or needs."""
        report = self.logbook.report
        sampled = self.job.is_probe and len(report.samples) >= SAMPLES
        return sampled or report.requests >= self.job.site.max_pages

    def has_next(self) -> bool:
        """Scrapy asks this once no request is open, to learn whether the crawl is over."""
        if self.logbook.stopped or self.spent:
            return False
        if not self._frontier.has_next() and not self._walked:
            self._end_walk()
            if request := self.next_request():
                self.crawler.engine.crawl(request)  # Wakes the engine.
                return True
        return self._frontier.has_next()

    def next_request(self) -> Request | None:
        # Start pages say which edition of the shop to keep to, so the rest waits for them.
        if self.logbook.stopped or self.spent or self._setbacks.starts_open:
            return None
        page = self._frontier.pop()
        return self._request(page.url, page) if page else None

    def add_sitemap(self, href: str, referrer: str | None) -> None:
        url = urls.normalise(href, referrer)
        if not url or (self.job.is_probe and self._sitemaps >= PROBE_SITEMAPS):
            return
        self._sitemaps += 1
        self._frontier.add(Link(url, f"sitemap {url}", Rank.SITEMAP), "sitemap", referrer)

    def closed(self, reason: str) -> None:
        count, example = self._frontier.set_aside()
        if count:
            note = f"gave up on {count} addresses whose like led to no new offer, such as {example}"
            self.logbook.report.notes.append(note)
        if self.spent and not self._walked:
            self._end_walk()
        if self.spent and (self._cut or self._frontier.pop()):
            limit = self.job.site.max_pages
            self.logbook.gap(f"stopped at max_pages, {limit} requests", always_named=True)
        if reason != "finished":
            self.logbook.fail(f"the crawler stopped early: {reason}")
        self._setbacks.conclude()

    def parse(self, response: Response, **_: Any) -> Request | None:
        request = response.request
        assert request
        page: Page = request.meta["page"]
        if target := replies.redirect_target(response):
            return self._redirect(request, response, target)
        status = f"HTTP {response.status}"
        if response.status in (404, 410):
            self._close(request, response, "gone", status)
        elif response.status == 401:
            self._close(request, response, "forbidden", f"{status}: it needs a login")
        elif response.status == 429 or (response.status >= 300 and replies.is_wall(response)):
            self._close(request, response, "blocked", status)
        elif response.status >= 300:
            self._close(request, response, "failed", status)
        elif page.role == "sitemap":
            self._read_sitemap(request, response)
        else:
            self._read_page(request, response, page)
        return None

    def _end_walk(self) -> None:
        """If the walk may have missed offers, go on to ask for those that were seen before."""
        self._walked = True
        if self.logbook.gaps or self._setbacks.doubtful or self._frontier.set_aside()[0]:
            self._frontier.add_known()

    def _request(self, url: str, page: Page, hops: tuple[Response, ...] = ()) -> Request:
        meta = {
            "page": page,
            "hops": hops,
            "referrer": shown(hops[-1].url) if hops else page.referrer,
            "download_maxsize": MAX_SITEMAP_BYTES if page.role == "sitemap" else MAX_PAGE_BYTES,
        }
        return Request(url, self.parse, errback=self._unanswered, meta=meta, dont_filter=True)

    def _redirect(self, request: Request, response: Response, target: str) -> Request | None:
        page, hops = request.meta["page"], request.meta["hops"]
        key = self.links.key(target)
        state = self._frontier.state(key) if page.role != "start" else None
        if len(hops) >= MAX_REDIRECTS:
            self._close(request, response, "failed", f"more than {MAX_REDIRECTS} redirects")
        elif page.role in ("listed", "linked") and self.links.shuns(target):
            self._close(request, response, "forbidden", f"it redirects to {shown(target)}")
        elif state in ("product", "listing", "other", "gone"):
            self._close(request, response, "gone" if state == "gone" else "redirect", shown(target))
        else:
            if page.role != "sitemap":
                self._frontier.claim(Link(shown(target), key, Rank.OTHER))
            return self._request(target, page, (*hops, response.replace(body=b"")))
        return None

    def _read_sitemap(self, request: Request, response: Response) -> None:
        source, count = shown(response.url), 0
        try:
            for url, is_sitemap in replies.sitemap_entries(response):
                count += 1
                if is_sitemap:
                    self.add_sitemap(url, source)
                elif link := self.links.link(url, source):
                    self._frontier.add(link, "listed", source)
        except (OSError, EOFError, ValueError, SyntaxError, zlib.error) as error:
            self._close(request, response, "failed", f"unreadable: {replies.cause(error)}")
        else:
            self._close(request, response, "sitemap" if count else "other", f"{count} addresses")

    def _read_page(self, request: Request, response: Response, page: Page) -> None:
        url, content_type = shown(response.url), header(response, "Content-Type")
        found = read_reply(response.body, url, content_type=content_type, site=self.job.site)
        if not (found.document or found.readings) and b"<html" in response.body[:1024].lower():
            self._close(request, response, "failed", "its HTML could not be read")
            return
        if found.readings:
            self.logbook.observe(response, found.readings)
        if page.role == "start":
            self.links.settle(url, found.document)
            self.add_sitemap(urljoin(url, "/sitemap.xml"), None)
        if found.document and found.kind != "blocked":
            report = self.logbook.report
            report.language = report.language or declared_language(found.document)
            # Long listings, and chains of products, are not deep.
            depth = 0 if found.readings else page.depth + (page_number(url) is None)
            self._frontier.follow(self.links.on_page(found.document, url), url, depth)
        detail = {"blocked": "a challenge page", "gone": "it says that nothing is there"}
        offers = [_identity(reading, url) for reading in found.readings]
        self._close(request, response, found.kind, detail.get(found.kind), offers)

    def _unanswered(self, failure: Failure) -> None:
        request, error = failure.request, failure.value  # type: ignore[attr-defined]
        if isinstance(error, Unsent):
            self._cut = True
            self._log_hops(request, "redirect")
        elif error:
            outcome: Outcome = "forbidden" if isinstance(error, Forbidden) else "failed"
            disallowed = isinstance(error, Disallowed)
            self._close(request, None, outcome, replies.cause(error), disallowed=disallowed)

    def _close(
        self,
        request: Request,
        response: Response | None,
        outcome: Outcome,
        detail: str | None,
        offers: Iterable[str] = (),
        *,
        disallowed: bool = False,
    ) -> None:
        page: Page = request.meta["page"]
        # An offer is known by the address that was asked for, so that is gone too.
        self._log_hops(request, "gone" if outcome == "gone" else "redirect")
        self.logbook.fetched(request, response, outcome, detail)
        if page.role != "sitemap":
            keys = {page.key, self.links.key(request.url)}
            self._frontier.close(keys, page.url, outcome, offers)
        known = self._frontier.knows(page.key)
        self._setbacks.weigh(page, outcome, detail, known=known, disallowed=disallowed)

    def _log_hops(self, request: Request, outcome: Outcome) -> None:
        for hop in request.meta["hops"]:
            target = shown(replies.redirect_target(hop) or "")
            self.logbook.fetched(hop.request, hop, outcome, target)

    def _skip_download(self, headers: Headers, request: Request) -> None:
        page = request.meta.get("page")
        is_download = _DOWNLOAD.match(headers.get("Content-Type") or b"")
        if page and page.role != "sitemap" and is_download:
            raise StopDownload(fail=False)

    def _raised(self, failure: Failure, response: Response) -> None:
        error = failure.value
        assert error
        self.logbook.fail(
            f"{type(error).__name__} while reading {shown(response.url)}: {replies.cause(error)}"
        )


def _identity(reading: Reading, url: str) -> str:
    """Enough to tell a new offer from one that was met under another address."""
    offer = reading.offer
    item = reading.item_id or offer.sku or reading.canonical_url or url.partition("?")[0]
    return repr((item, offer.name, offer.variant, offer.price))
