"""Sets a crawl up as for any spider of ours, and then gives Scrapy the user's in its place."""

import asyncio
import inspect
import re
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.spiders import SitemapSpider

from pricelake.config.sites import urls_of
from pricelake.core.errors import PricelakeError
from pricelake.spiders.base import SiteSpider
from pricelake.spiders.items import OffersItem
from pricelake.spiders.own import loader
from pricelake.spiders.own.settings import OUR_PRIORITY, Conduct
from pricelake.spiders.own.visits import Visits
from pricelake.spiders.pipelines import BatchPipeline
from pricelake.spiders.signals import link_followed, request_ended
from pricelake.spiders.status import Coverage

_SITEMAP = re.compile(r"sitemap|/robots\.txt$|\.xml(\.gz)?$", re.IGNORECASE)
_LIMITS = {
    "depth/request_ignored_count": "DEPTH_LIMIT",
    "urllength/request_ignored_count": "URLLENGTH_LIMIT",
}


class OwnSpider(SiteSpider):
    name = "own"

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **arguments: Any) -> Any:
        ours = super().from_crawler(crawler, *args, **arguments)
        assert ours.job.site.spider
        kind = loader.load(ours.home, ours.job.site.spider)
        try:
            theirs = ours._set_up(kind)
        except Exception as error:
            why = loader.described(ours.home, error)
            raise PricelakeError(
                f"The spider {kind.name} of {inspect.getfile(kind)} cannot be set up: {why}. "
                "Check it, and `spider_args` and `scrapy_settings` in the site file."
            ) from None
        ours._listen()
        return theirs

    def _set_up(self, kind: type[Spider]) -> Spider:
        crawler, settings, site = self.crawler, self.crawler.settings, self.job.site
        conduct = Conduct(settings)
        crawler.spidercls = kind = _with_start(kind)
        kind.update_settings(settings)
        conduct.add(site.scrapy_settings)
        own_urls, kind.start_urls = getattr(kind, "start_urls", []), list(site.start_urls)
        arguments: dict[str, Any] = {**site.spider_args, **self.job.secrets}
        if "start_urls" in inspect.signature(kind).parameters:
            arguments.setdefault("start_urls", list(site.start_urls))
        spider = kind.from_crawler(crawler, **arguments)
        self._point(spider, vars(spider).get("start_urls", own_urls))

        crawler.addons.load_settings(settings)  # Now, so that they do not have the last word.
        conduct.enforce(self.status.note)
        delay = settings.getfloat("DOWNLOAD_DELAY"), getattr(spider, "download_delay", 0)
        self.policy.pace.delay = max(self.policy.pace.delay, *delay)
        settings.setdict({"ADDONS": {}, "DOWNLOAD_DELAY": 0}, OUR_PRIORITY)
        return spider

    def _point(self, spider: Any, own_urls: object) -> None:
        """At the site, so that one spider can serve several."""
        site = self.job.site
        if own_urls and own_urls != site.start_urls:
            self.status.log("the site's start_urls take the place of the spider's own")
        spider.start_urls = list(site.start_urls)
        if isinstance(spider, SitemapSpider):
            named = list(filter(_SITEMAP.search, site.start_urls))
            spider.sitemap_urls = named or spider.sitemap_urls or list(site.start_urls)
        if allowed := getattr(spider, "allowed_domains", None):
            hosts = (urlsplit(f"//{host}").hostname for host in site.named_hosts)
            spider.allowed_domains = [*allowed, *hosts]

    def _listen(self) -> None:
        # Not one of ITEM_PIPELINES, where the user's settings could put it out of its place.
        self._batch = BatchPipeline(self.job, self.status) if self.job.batch_id else None
        self._visits = visits = Visits(self.job, self.policy, self._store)
        self._closing: asyncio.Task[None] | None = None
        self._has_entered = urls_of(self.job.site).is_entered_by([])
        """Whether it has asked for anything that is this store's, and no other's."""
        manager = self.crawler.signals
        for signal in (signals.spider_error, signals.item_error):
            manager.disconnect(self.status.raised, signal)  # One page's error ends no crawl.
            manager.connect(visits.raised, signal)
        manager.connect(visits.dropped, signals.item_dropped)
        manager.connect(visits.followed, link_followed)
        manager.connect(self._scraped, signals.item_scraped)
        manager.connect(self._ended, request_ended)
        manager.connect(self._conclude, signals.spider_closed, weak=False)

    def _store(self, item: OffersItem) -> None:
        if self._batch:
            self._batch.process_item(item)

    def _scraped(self, item: object, response: object) -> None:
        with self.status.catching():
            self._visits.scraped(item, response)

    def _ended(self, request: Request, logged: Request, ending: Response | BaseException) -> None:
        engine = self.crawler.engine
        assert engine.scraper.slot
        self._has_entered = self._has_entered or urls_of(self.job.site).is_entered_by([request.url])
        self._visits.close(but=engine.scraper.slot.active.__contains__)
        self._visits.ended(request, logged, ending)
        if self._visits.is_cut_short and not self._closing:
            self._closing = asyncio.create_task(engine.close_spider_async(reason="cut short"))

    def _conclude(self, reason: str) -> None:
        site, status = self.job.site, self.status
        if reason == "shutdown":
            status.fail("it was stopped before its end, so its batch does not count")
            return
        with status.catching():
            self._visits.conclude()
            if not self._has_entered:
                status.fail(
                    f"the spider asked for nothing at {site.start_urls[0]}, so it read another "
                    "store. Let it start from `self.start_urls`, or give the store `spider_args`"
                )
            if self._visits.is_cut_short and not status.stopped:
                status.gap(f"stopped at max_pages, {site.max_pages} requests", always_named=True)
            elif reason != "finished" and not status.stopped:
                status.gap(f"the spider was closed early: {reason!s:.200}", always_named=True)
            for stat, limit in _LIMITS.items():
                if count := self.crawler.stats.get_value(stat):
                    status.gap(f"{limit} left out {count:,} links", always_named=True)
            is_whole = site.whole_shop is not False
            status.conclude(Coverage(is_whole, is_whole, walked=True))
        if self._batch:
            self._batch.close_spider()


class _WithStartRequests:
    """Scrapy no longer has this method, which an older spider may reach through `super()`."""

    start_urls: list[str]

    def start_requests(self) -> Iterator[Request]:
        return (Request(url, dont_filter=True) for url in self.start_urls)


def _with_start(kind: type[Spider]) -> type[Spider]:
    """Scrapy would pass over an older spider's `start_requests` without a word."""
    first = next(vars(one) for one in kind.__mro__ if {"start", "start_requests"} & set(vars(one)))
    if "start" in first:
        return kind

    async def start(spider: Any) -> AsyncIterator[Any]:
        requests: Iterable[Any] = spider.start_requests() or ()
        for request in requests:
            yield request

    members = {"start": start, "__module__": kind.__module__}
    return type(kind.__name__, (kind, _WithStartRequests), members)
