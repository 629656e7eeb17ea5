"""The crawler's subprocess. It reads a pickled job, and writes progress lines, then a report."""

import os
import pickle
import sys
import threading
from collections.abc import Callable

from scrapy.crawler import AsyncCrawlerProcess

from lake.batch_writer import BatchWriter
from lake.home import Home
from spiders.crawler.glance import Glance
from spiders.crawler.itinerary import Itinerary
from spiders.crawler.job import Job, Report
from spiders.crawler.logbook import Logbook
from spiders.crawler.settings import scrapy_settings
from spiders.crawler.spider import ShopSpider
from spiders.crawler.trial import Trial


def main() -> None:
    job = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with os.fdopen(os.dup(1), "wb") as parent:
        os.dup2(2, 1)  # A stray print must not garble the messages.

        def tell(message: str | Report) -> None:
            pickle.dump(message, parent)
            parent.flush()

        tell(_work(job, tell))


def _die_with_parent() -> None:
    os.read(0, 1)  # Returns when the pipe closes, however the parent ended.
    os._exit(1)


def _work(job: Job, tell: Callable[[str], None]) -> Report:
    home = Home(job.home)
    logbook = Logbook(
        tell, None if job.is_probe else BatchWriter(home.lake, job.site, job.batch_id)
    )
    itinerary = (Glance if job.glance else Trial if job.is_probe else Itinerary)(job, logbook)
    process = AsyncCrawlerProcess(scrapy_settings(job.site, home.settings.contact))
    crawling = process.crawl(ShopSpider, job=job, logbook=logbook, itinerary=itinerary)
    process.start(install_signal_handlers=False)
    crawling.result()
    return itinerary.conclude()


if __name__ == "__main__":
    main()
