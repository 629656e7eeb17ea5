"""Feeds Scrapy from the spider's frontier, one request at a time."""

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
        return bool(self._begun) or self._spider.has_next()

    def enqueue_request(self, request: Request) -> bool:
        self._begun.append(request)
        return True

    def next_request(self) -> Request | None:
        return self._begun.popleft() if self._begun else self._spider.next_request()
