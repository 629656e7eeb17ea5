"""The spider that takes a flow's requests through Scrapy, and so through the crawler's conduct."""

from collections.abc import AsyncIterator, Callable
from typing import Any

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess

from pricelake.lake.batch_writer import BatchWriter
from pricelake.lake.home import Home
from pricelake.spiders.flows.faults import Broken, Disallowed, Walled
from pricelake.spiders.flows.functions import functions
from pricelake.spiders.flows.interpreter import Interpreter
from pricelake.spiders.flows.job import FlowJob
from pricelake.spiders.flows.products import Products
from pricelake.spiders.flows.secrets import Mask
from pricelake.spiders.flows.session import Download, Session
from pricelake.spiders.job import Report
from pricelake.spiders.logbook import Logbook, shown
from pricelake.spiders.middlewares.rule import Unsent
from pricelake.spiders.middlewares.throttle import Pace
from pricelake.spiders.settings import scrapy_settings
from pricelake.spiders.urls.links import Links

_SETTINGS = {
    "COOKIES_ENABLED": True,
    "SCHEDULER": "scrapy.core.scheduler.Scheduler",
    "LOG_ENABLED": False,  # Scrapy's log quotes addresses, secrets and all.
}


class FlowRun:
    """One run of a flow. To the conduct's rules, it is the itinerary."""

    def __init__(self, job: FlowJob, tell: Callable[[str], None]) -> None:
        self._job, self._home, self._hide = job, Home(job.home), Mask(job.secrets.values())
        writer = BatchWriter(self._home.lake, job.site, job.batch_id) if job.batch_id else None
        self.logbook = Logbook(tell, writer, self._hide)
        self.links, self.pace = Links(job.site), Pace(job.site.throttle.delay)
        self._walked = self._finished = False

    @property
    def spent(self) -> bool:
        return self.logbook.report.requests >= self._job.site.max_pages

    def add_sitemap(self, href: str, referrer: str | None) -> None:
        """A flow goes only where its steps say."""

    async def run(self, download: Download) -> None:
        job, site = self._job, self._job.site
        session = Session(self._home, site, self.logbook, self._hide, download)
        opens_all = job.full or site.whole_shop or not job.batch_id
        products = Products(session, self.links, opens_all=opens_all)
        try:
            variables = functions(self._home, site) | {"queries": list(job.queries)}
            variables |= {name: [value] for name, value in job.secrets.items()}
            await Interpreter(session, products, variables, trace=job.trace).run()
        except Unsent:
            if not self.logbook.stopped:
                limit = f"stopped at max_pages, {site.max_pages} requests"
                self.logbook.gap(limit, always_named=True)
        except Broken as fault:
            stop = (
                self.logbook.block if isinstance(fault, Walled | Disallowed) else self.logbook.fail
            )
            line = f", line {fault.line}" if fault.line else ""
            url = f", at {shown(fault.url)}" if fault.url else ""
            stop(f"the flow of {site.name}{line}{url}: {fault}")
        session.flush()
        self._walked, self._finished = not products.spared, True

    def conclude(self) -> Report:
        if not self._finished:
            self.logbook.fail("the crawler stopped before the flow's end")
        whole = self._job.site.whole_shop
        return self.logbook.close(whole=whole, exhaustive=whole, walked=self._walked)


class FlowSpider(Spider):
    name = "flow"

    def __init__(self, run: FlowRun) -> None:
        super().__init__()
        self.itinerary, self.logbook, self.links, self.pace = run, run.logbook, run.links, run.pace

    async def start(self) -> AsyncIterator[Any]:
        await self.itinerary.run(self.crawler.engine.download_async)
        yield {}  # Scrapy wants a generator.


def work(job: FlowJob, tell: Callable[[str], None]) -> Report:
    run = FlowRun(job, tell)
    settings = scrapy_settings(job.site, Home(job.home).settings.contact)
    process = AsyncCrawlerProcess(settings | _SETTINGS)
    crawling = process.crawl(FlowSpider, run=run)
    process.start(install_signal_handlers=False)
    crawling.result()
    return run.conclude()
