"""What the subprocess does to crawl or probe a shop."""

import gc
from collections.abc import Callable

from scrapy.crawler import AsyncCrawlerProcess

from pricelake.lake.batch_writer import BatchWriter
from pricelake.lake.home import Home
from pricelake.spiders import shards
from pricelake.spiders.frontier.planner import Itinerary
from pricelake.spiders.glance import Glance
from pricelake.spiders.job import Job, Report
from pricelake.spiders.logbook import Logbook
from pricelake.spiders.probe import Trial
from pricelake.spiders.settings import scrapy_settings
from pricelake.spiders.shop import ShopSpider


def work(job: Job, tell: Callable[[str], None]) -> Report:
    home = Home(job.home)
    logbook = Logbook(
        tell, None if job.is_probe else BatchWriter(home.lake, job.site, job.batch_id)
    )
    itinerary = (Glance if job.glance else Trial if job.is_probe else Itinerary)(job, logbook)
    settings = scrapy_settings(job.site, home.settings.contact)
    if not job.is_probe:
        # Before the throttle, which then has nothing to wait for; and after it.
        settings["DOWNLOADER_MIDDLEWARES"]["pricelake.spiders.middlewares.resume.Resume"] = 940
        if job.site.shards > 1 and shards.redis_url():
            settings["DOWNLOADER_MIDDLEWARES"]["pricelake.spiders.shards.delegate.Delegate"] = 960
    settings["CONCURRENT_ITEMS"] = 1  # Or Scrapy starts 100 tasks for each reply.
    process = AsyncCrawlerProcess(settings)
    crawling = process.crawl(ShopSpider, job=job, logbook=logbook, itinerary=itinerary)
    # A page makes thousands of objects, and the collector would go over the libraries' each time.
    gc.freeze()
    gc.set_threshold(20_000)
    process.start(install_signal_handlers=False)
    crawling.result()
    return itinerary.conclude()
