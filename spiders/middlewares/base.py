"""What the middlewares share: the crawl's status, and the policy that a request falls under."""

from functools import cached_property
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.utils.spider import DefaultSpider

from pricelake.config.sites import Throttle
from pricelake.core import urls
from pricelake.lake.home import Home
from pricelake.spiders.job import Job
from pricelake.spiders.policy import Pace, SitePolicy
from pricelake.spiders.request_options import RequestOptions
from pricelake.spiders.status import CrawlStatus
from pricelake.spiders.urls.hosts import OwnHosts


def request_options(crawler: Crawler) -> RequestOptions:
    """The site's or, where one spider visits many sites, those of its settings."""
    job: Job | None = crawler.settings["JOB"]
    return job.request_options if job else crawler.settings.get("REQUEST_OPTIONS", RequestOptions())


class Middleware:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.status = crawler, CrawlStatus.of(crawler)
        self.job: Job = crawler.settings["JOB"]
        """None, unless the spider works on one site."""
        self._site_policy: SitePolicy | None = crawler.settings["SITE_POLICY"]
        self._by_host: dict[str, SitePolicy] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @cached_property
    def home(self) -> Home:
        return Home(self.job.home)

    def policy(self, request: Request) -> SitePolicy:
        if "site_policy" not in request.meta:
            request.meta["site_policy"] = self._site_policy or self._host_policy(request.url)
        policy: SitePolicy = request.meta["site_policy"]
        return policy

    def may_send(self, request: Request) -> bool:
        return not (self.policy(request).status.stopped or self.status.stopped or self.status.spent)

    def _host_policy(self, url: str) -> SitePolicy:
        """With no site, each host is one. Only in `scrapy shell` and `fetch` did a user name it."""
        if (host := urls.host(url) or "") not in self._by_host:
            is_named, pace = self.crawler.spidercls is DefaultSpider, Pace(Throttle().delay)
            self._by_host[host] = SitePolicy(OwnHosts(host), pace, CrawlStatus(), is_named)
        return self._by_host[host]
