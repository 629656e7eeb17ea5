"""What the spiders that work on one site share: they are set up from a job."""

from contextlib import AbstractContextManager, ExitStack, nullcontext
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings

from pricelake.config.site_files import load_site
from pricelake.core.errors import PricelakeError
from pricelake.lake.home import Home
from pricelake.spiders.crawl import job_for, log_report, open_crawl, spider_for
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.job import Job
from pricelake.spiders.middlewares import browser
from pricelake.spiders.policy import SitePolicy
from pricelake.spiders.readers import read
from pricelake.spiders.responses import header, logged_url
from pricelake.spiders.secrets import Mask
from pricelake.spiders.signals import page_read
from pricelake.spiders.status import CrawlStatus


def configure(settings: BaseSettings, home: Home, concurrency: int) -> None:
    """Name the home's contact to shops, and say how many requests may be open at once."""
    if contact := home.settings.contact:
        settings.set("USER_AGENT", f"{settings['USER_AGENT']} (+{contact})", "spider")
    for name in ("CONCURRENT_REQUESTS", "CONCURRENT_REQUESTS_PER_DOMAIN"):
        settings.set(name, concurrency, "spider")


class SiteSpider(Spider):
    """The runner gives it a `job`. Under `scrapy crawl`, `-a site=NAME` makes one."""

    writes_batch = True

    def __init__(self, job: Job, policy: SitePolicy) -> None:
        super().__init__()
        self.job, self.policy, self.status = job, policy, policy.status
        self.home = Home(job.home)

    def read(self, response: Response) -> Extraction:
        url, kind = logged_url(response.url), header(response, "Content-Type")
        site, shop = self.job.site, self.job.shop
        return read(response.body, url, content_type=kind, site=site, home=self.home, shop=shop)

    @classmethod
    def from_crawler(
        cls, crawler: Crawler, job: Job | None = None, *args: Any, **arguments: Any
    ) -> Self:
        with ExitStack() as held:
            if by_hand := job is None:
                job = held.enter_context(cls._job_from(**arguments))
                arguments = {}
            assert job
            site, settings, status = job.site, crawler.settings, CrawlStatus.of(crawler)
            status.max_requests, status.mask = site.max_pages, Mask(job.hidden)
            policy = SitePolicy.of(site, status)
            settings.setdict({"JOB": job, "SITE_POLICY": policy}, "spider")
            configure(settings, Home(job.home), site.throttle.concurrency)
            if site.render:
                settings["DOWNLOADER_MIDDLEWARES"].update(settings["RENDER_MIDDLEWARE"], "spider")
                settings.set("PLAYWRIGHT_LAUNCH_OPTIONS", browser.launch_options(), "spider")
            spider = super().from_crawler(crawler, job, policy, **arguments)
            if job.keeps_pages:
                crawler.signals.connect(status.keep_page, page_read)
            if by_hand:
                held.callback(log_report, site.name, status.report, job.batch_id)
                crawler.signals.connect(held.pop_all().close, signals.engine_stopped, weak=False)
            return spider

    @classmethod
    def _job_from(
        cls, site: str = "", home: str = "", full: str = "false", **unknown: str
    ) -> AbstractContextManager[Job]:
        if unknown or not site or full not in ("true", "false"):
            raise PricelakeError(
                f"Run it as: scrapy crawl {cls.name} -a site=NAME [-a home=FOLDER] [-a full=true]"
            )
        stated = load_site(opened := Home(home), site)
        if (other := spider_for(stated)) != cls.name.replace("probe", "shop"):
            has = {"own": "a `spider`", "flow": "a `flow`", "shop": "no `flow` or `spider`"}[other]
            raise PricelakeError(f"{site} has {has}. Crawl it with the spider `{other}`.")
        if cls.writes_batch:
            return open_crawl(opened, site, full=full == "true")
        return nullcontext(job_for(opened, stated))
