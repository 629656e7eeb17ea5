"""A shop's spider: it fetches the pages that the frontier wants, and yields their offers."""

import zlib
from collections.abc import AsyncIterator, Iterator
from functools import partial
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from pricelake.core import urls
from pricelake.spiders import responses
from pricelake.spiders.base import SiteSpider
from pricelake.spiders.exceptions import Disallowed, Unsent
from pricelake.spiders.frontier.named_pages import only_product
from pricelake.spiders.frontier.pages_planner import PagesPlanner
from pricelake.spiders.frontier.planner import Planner
from pricelake.spiders.frontier.visit import Visit
from pricelake.spiders.items import OffersItem, StoredReply
from pricelake.spiders.job import Job
from pricelake.spiders.middlewares import shards
from pricelake.spiders.policy import SitePolicy
from pricelake.spiders.readers.magento import store_header
from pricelake.spiders.responses import header, logged_url
from pricelake.spiders.signals import page_read, page_visited, pages_settled, send, sitemap_found
from pricelake.spiders.urls.rules.content import outline


class ShopSpider(SiteSpider):
    name = "shop"
    custom_settings = {  # noqa: RUF012
        "SCHEDULER": "pricelake.spiders.scheduler.FrontierScheduler",
        "SPIDER_MIDDLEWARES_BASE": {},  # They act on a callback's requests, and it yields none.
        "WARN_ON_GENERATOR_RETURN_VALUE": False,  # The check parses the callback's source.
    }
    planner_class = Planner

    def __init__(self, job: Job, policy: SitePolicy) -> None:
        super().__init__(job, policy)
        self.planner = (PagesPlanner if job.site.pages else self.planner_class)(job, policy)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **arguments: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **arguments)
        crawler.signals.connect(spider.planner.visited, page_visited)
        crawler.signals.connect(spider.planner.add_sitemap, sitemap_found)
        crawler.signals.connect(spider.planner.settled, pages_settled)
        crawler.signals.connect(spider._idle, signals.spider_idle)
        if spider.job.batch_id and spider.job.site.shards > 1 and shards.redis_url():
            settings = crawler.settings
            settings["DOWNLOADER_MIDDLEWARES"].update(settings["SHARD_MIDDLEWARE"], "spider")
        return spider

    async def start(self) -> AsyncIterator[Request]:
        while request := self.next_request():
            yield request

    def next_request(self) -> Request | None:
        if not (page := self.planner.next_page()):
            return None
        meta = {
            "page": page,
            "referrer": page.referrer,
            "may_redirect": partial(self.planner.may_redirect, page),
            "known_page": self.planner.known_page if page.role != "sitemap" else None,
            "expects_html": page.is_found,
        }
        if not page.is_found:
            meta["download_maxsize"] = self.settings["SITEMAP_MAXSIZE"]
        headers = {} if page.is_found else store_header(page.url)
        return Request(
            page.url, self.parse, headers=headers, errback=self.errback, meta=meta, dont_filter=True
        )

    def parse(self, response: Response, **_: Any) -> Iterator[OffersItem]:
        assert response.request
        if unread := responses.why_unread(response):
            visit = Visit(response.request, response, *unread)
        elif response.meta["page"].role == "sitemap":
            visit = self._parse_sitemap(response.request, response)
        else:
            visit = self._parse_page(response.request, response)
        at = responses.answered_at(visit.request)  # Before the fetch log's rows, which may delist.
        send(self.crawler.signals, page_visited, visit=visit)
        role = visit.page.role
        if role == "sample" or (role == "resized" and visit.outcome != "listing"):
            return
        reply = StoredReply(header(response, "Content-Type"), response.body)
        send(self.crawler.signals, page_read, url=visit.url, at=at, reply=reply, found=visit.found)
        if readings := visit.found.readings:
            yield OffersItem(visit.url, at, readings, reply)

    def errback(self, failure: Failure) -> None:
        request, error = failure.request, failure.value  # type: ignore[attr-defined]
        if isinstance(error, Unsent):
            self.planner.unsent(request)
        elif error:
            why = responses.why_unanswered(error)
            visit = Visit(request, None, *why, disallowed=isinstance(error, Disallowed))
            send(self.crawler.signals, page_visited, visit=visit)

    def _idle(self) -> None:
        if not self.status.coverage:
            with self.status.catching():
                self.planner.conclude()

    def _parse_sitemap(self, request: Request, response: Response) -> Visit:
        entries: list[responses.SitemapEntry] = []
        try:
            entries.extend(responses.sitemap_entries(response))
        except (OSError, EOFError, ValueError, SyntaxError, zlib.error) as error:
            why = f"unreadable: {responses.cause(error)}"
            return Visit(request, response, "failed", why, entries=entries)
        count = f"{len(entries)} URLs"
        return Visit(request, response, "sitemap" if entries else "other", count, entries=entries)

    def _parse_page(self, request: Request, response: Response) -> Visit:
        page, url = request.meta["page"], logged_url(response.url)
        # A shard may have read it already.
        found = request.meta.pop("extraction", None) or self.read(response)
        self.job.shop.learn(found)
        is_garbled = found.kind == "other" and not found.document
        if self.job.site.pages:
            found = only_product(found, page.url, url)
        looks_like_html = b"<html" in response.body[:1024].lower()
        if is_garbled and (looks_like_html or self.planner.had_offers(page)):
            why = next((one.source for one in found.evidence if one.field == "kind"), "unknown")
            return Visit(request, response, "failed", f"it could not be read: {why}")
        details = {
            "blocked": "a challenge page",
            "gone": "it says that nothing is there",
            "listing": " ".join(filter(None, (urls.normalise(n, url) for n in found.next_urls))),
        }
        if found.kind == "other" and found.document and page.role != "bulk":
            details["other"] = outline(found.document)
        return Visit(request, response, found.kind, details.get(found.kind) or None, found)
