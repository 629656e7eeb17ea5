"""Feeds Scrapy from the frontier, one request at a time, so that each reply can change the next."""

from collections import deque
from typing import Self, cast

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from pricelake.spiders.shop import ShopSpider


class FrontierScheduler(BaseScheduler):
    def __init__(self, spider: ShopSpider) -> None:
        self._spider = spider
        self._begun: deque[Request] = deque()  # Redirects and retries, which go first.

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast(ShopSpider, crawler.spider))

    def has_pending_requests(self) -> bool:
        """Scrapy asks this once no request is open, to learn whether the crawl is over."""
        if not self._begun:
            with self._spider.status.catching():
                self._spider.planner.idle()
            if request := self.next_request():
                self._spider.crawler.engine.crawl(request)  # Wakes the engine.
        return bool(self._begun)

    def enqueue_request(self, request: Request) -> bool:
        self._begun.append(request)
        return True

    def next_request(self) -> Request | None:
        with self._spider.status.catching():
            return self._begun.popleft() if self._begun else self._spider.next_request()
        return None
