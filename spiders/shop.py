"""The spider: it sends the requests that its itinerary wants, and says what each came to."""

import zlib
from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response
from twisted.python.failure import Failure

from pricelake.core import urls
from pricelake.lake.home import Home
from pricelake.lake.schema import Outcome
from pricelake.spiders import readers, responses
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.frontier.planner import Itinerary
from pricelake.spiders.frontier.queue import Page
from pricelake.spiders.frontier.visit import Visit
from pricelake.spiders.job import Job
from pricelake.spiders.logbook import Logbook, header, shown
from pricelake.spiders.middlewares.rule import Disallowed, Forbidden, Unsent
from pricelake.spiders.settings import MAX_PAGE_BYTES, MAX_REDIRECTS, MAX_SITEMAP_BYTES
from pricelake.spiders.urls.links import Link, Rank
from pricelake.spiders.urls.rules.content import outline


class ShopSpider(Spider):
    name = "shop"

    def __init__(self, job: Job, logbook: Logbook, itinerary: Itinerary) -> None:
        super().__init__()
        self.job, self.logbook, self.itinerary = job, logbook, itinerary
        self.pace, self.links = itinerary.pace, itinerary.links
        self._frontier = itinerary.frontier
        self._site, self._home = job.site, Home(job.home)

    async def start(self) -> AsyncIterator[Request]:
        self.crawler.signals.connect(self._skip_download, signals.headers_received)
        self.crawler.signals.connect(self._raised, signals.spider_error)
        while request := self.next_request():
            yield request

    def has_next(self) -> bool:
        """Scrapy asks this once no request is open, to learn whether the crawl is over."""
        self.itinerary.idle()
        if request := self.next_request():
            self.crawler.engine.crawl(request)  # Wakes the engine.
        return request is not None

    def next_request(self) -> Request | None:
        page = self.itinerary.next_page()
        return self._request(page.url, page) if page else None

    def closed(self, reason: str) -> None:
        if reason != "finished":
            self.logbook.fail(f"the crawler stopped early: {reason}")

    def parse(self, response: Response, **_: Any) -> Request | None:
        request = response.request
        assert request
        page: Page = request.meta["page"]
        if target := responses.redirect_target(response):
            return self._redirect(request, response, target)
        status = f"HTTP {response.status}"
        if response.status == 304 and request.meta["conditional"]:
            return self._read_copy(request, response)
        if response.status in (404, 410):
            self._close(request, response, "gone", status)
        elif response.status == 401:
            self._close(request, response, "forbidden", f"{status}: it needs a login")
        elif response.status == 429 or (response.status >= 300 and responses.is_wall(response)):
            self._close(request, response, "blocked", status)
        elif response.status >= 300:
            self._close(request, response, "failed", status)
        elif page.role == "sitemap":
            self._read_sitemap(request, response)
        else:
            self._read_page(request, response)
        return None

    def _request(
        self, url: str, page: Page, hops: tuple[Response, ...] = (), *, afresh: bool = False
    ) -> Request:
        conditions = (
            {} if afresh or page.role == "sitemap" else self.itinerary.copies.conditions(url)
        )
        meta = {
            "conditional": bool(conditions),
            "page": page,
            "hops": hops,
            "referrer": shown(hops[-1].url) if hops else page.referrer,
            "download_maxsize": MAX_PAGE_BYTES if page.is_found else MAX_SITEMAP_BYTES,
        }
        return Request(
            url,
            self.parse,
            headers=conditions,
            errback=self._unanswered,
            meta=meta,
            dont_filter=True,
        )

    def _read_copy(self, request: Request, response: Response) -> Request | None:
        if copy := self.itinerary.copies.restore(response):
            self._read_page(request, copy)
            return None
        self.logbook.fetched(request, response, "failed", "its copy is gone; to be tried again")
        return self._request(request.url, request.meta["page"], request.meta["hops"], afresh=True)

    def _redirect(self, request: Request, response: Response, target: str) -> Request | None:
        page, hops = request.meta["page"], request.meta["hops"]
        key = self.links.key(target)
        state = self._frontier.state(key) if page.role not in ("start", "bulk") else None
        if len(hops) >= MAX_REDIRECTS:
            self._close(request, response, "failed", f"more than {MAX_REDIRECTS} redirects")
        elif page.is_found and self.links.shuns(target) and not self.links.shuns(page.url):
            self._close(request, response, "forbidden", f"it redirects to {shown(target)}")
        elif state in ("product", "listing", "other", "gone"):
            self._close(request, response, "gone" if state == "gone" else "redirect", shown(target))
        else:
            if page.role not in ("sitemap", "bulk"):
                self._frontier.claim(Link(shown(target), key, Rank.OTHER))
            return self._request(target, page, (*hops, response.replace(body=b"")))
        return None

    def _read_sitemap(self, request: Request, response: Response) -> None:
        source, count = shown(response.url), 0
        try:
            for url, is_sitemap, dated in responses.sitemap_entries(response):
                count += 1
                if is_sitemap:
                    self.itinerary.add_sitemap(url, source, dated)
                else:
                    self.itinerary.route.add_listed(url, source, dated)
        except (OSError, EOFError, ValueError, SyntaxError, zlib.error) as error:
            self._close(request, response, "failed", f"unreadable: {responses.cause(error)}")
        else:
            self._close(request, response, "sitemap" if count else "other", f"{count} addresses")

    def _read_page(self, request: Request, response: Response) -> None:
        url, content_type = shown(response.url), header(response, "Content-Type")
        found = request.meta.pop("found", None) or readers.read(  # A shard may have read it.
            response.body, url, content_type=content_type, site=self._site, home=self._home
        )
        if found.kind == "other" and not found.document:
            had_offers = self.itinerary.had_offers(request.meta["page"])
            if had_offers or b"<html" in response.body[:1024].lower():
                why = next((one.source for one in found.evidence if one.field == "kind"), "unknown")
                self._close(request, response, "failed", f"it could not be read: {why}")
                return
        if found.readings:
            self.logbook.observe(response, found.readings)
        for note in found.notes:
            self.logbook.note(note)
        details = {
            "blocked": "a challenge page",
            "gone": "it says that nothing is there",
            "listing": " ".join(filter(None, (urls.normalise(n, url) for n in found.next_urls))),
        }
        if found.kind == "other" and found.document and request.meta["page"].role != "bulk":
            details["other"] = outline(found.document)
        self._close(request, response, found.kind, details.get(found.kind) or None, found)

    def _unanswered(self, failure: Failure) -> None:
        request, error = failure.request, failure.value  # type: ignore[attr-defined]
        if isinstance(error, Unsent):
            self.itinerary.cut = True
            self._log_hops(request, "redirect", shown(request.url))
        elif error:
            outcome: Outcome = "forbidden" if isinstance(error, Forbidden) else "failed"
            disallowed = isinstance(error, Disallowed)
            self._close(request, None, outcome, responses.cause(error), disallowed=disallowed)

    def _close(
        self,
        request: Request,
        response: Response | None,
        outcome: Outcome,
        detail: str | None,
        found: Extraction | None = None,
        *,
        disallowed: bool = False,
    ) -> None:
        end = detail if detail and outcome == "redirect" else shown(request.url)
        found = found or Extraction("other")
        visit = Visit(request.meta["page"], end, outcome, detail, found, response, disallowed)
        # An offer is known by the address that was asked for, so that is gone too.
        is_gone = outcome == "gone" or self.itinerary.was_withdrawn(visit)
        self._log_hops(request, "gone" if is_gone else "redirect", end)
        own = "gone" if is_gone and outcome == "redirect" else outcome
        self.logbook.fetched(request, response, own, detail)
        self.itinerary.visited(visit)

    def _log_hops(self, request: Request, outcome: Outcome, end: str) -> None:
        for hop in request.meta["hops"]:
            self.logbook.fetched(hop.request, hop, outcome, end)

    def _skip_download(self, headers: Headers, request: Request) -> None:
        page = request.meta.get("page")
        if page and page.is_found and responses.is_download(headers):
            raise StopDownload(fail=False)

    def _raised(self, failure: Failure, response: Response) -> None:
        error = failure.value
        assert error
        self.logbook.fail(
            f"{type(error).__name__} while reading {shown(response.url)}: {responses.cause(error)}"
        )
