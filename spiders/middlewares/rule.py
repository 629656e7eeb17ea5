"""What the rules share: the spider that they serve, and the ways to turn a request down."""

from typing import TYPE_CHECKING, Self, cast

from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest

if TYPE_CHECKING:
    from pricelake.spiders.shop import ShopSpider


class Forbidden(IgnoreRequest):
    """The request must not be sent. The message says why."""


class Disallowed(Forbidden):
    """By robots.txt."""


class Unsent(IgnoreRequest):
    """The crawl stopped, or spent its budget, before the request's turn came."""


class Rule:
    def __init__(self, spider: "ShopSpider") -> None:
        self.spider = spider
        self.logbook = spider.logbook

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast("ShopSpider", crawler.spider))
