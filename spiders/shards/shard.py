"""A shard's side, in the crawler's subprocess: fetch and read what the crawl orders."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from redis.exceptions import RedisError
from scrapy import Request, Spider, signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response

from pricelake.config.sites import Site
from pricelake.lake.home import Home
from pricelake.spiders import readers, responses, shards
from pricelake.spiders.job import Report
from pricelake.spiders.logbook import Logbook, header, shown
from pricelake.spiders.middlewares.retries import PASSING_ERRORS
from pricelake.spiders.middlewares.rule import Forbidden
from pricelake.spiders.settings import scrapy_settings
from pricelake.spiders.shards.messages import END, Answer, Found, Order, connect
from pricelake.spiders.urls.links import Links

FIRST_WAIT_SECONDS = 60
"""For the crawl to begin. It may also have ended already."""
RETRY_WAIT_SECONDS = 300
"""For a crawl that was lost to be tried again."""
_ANSWER_KEPT_SECONDS = 120
_LEFT_TO_THE_CRAWL = ("Robots", "Retries", "Throttle")


@dataclass
class ShardSpider(Spider):
    name = "shard"
    __hash__ = Spider.__hash__

    home: Home
    site: Site
    shard: int
    logbook: Logbook

    def __post_init__(self) -> None:
        self.links = Links(self.site)
        self._redis = connect(shards.redis_url() or "")

    async def start(self) -> AsyncIterator[Request]:
        self.crawler.signals.connect(self._skip_download, signals.headers_received)
        try:
            async with asyncio.TaskGroup() as under_way:
                async for order in self._orders():
                    under_way.create_task(self._serve(order))
        except* RedisError as errors:
            self.logbook.fail(f"Redis did not answer: {responses.cause(errors.exceptions[0])}")
        except* Exception as errors:
            self.logbook.fail(repr(errors.exceptions[0]))
        await self._redis.connection_pool.disconnect()
        return
        yield

    async def _orders(self) -> AsyncIterator[Order]:
        crawl = shards.channel(self.home, self.site, 0)
        deadline = time.monotonic() + FIRST_WAIT_SECONDS
        async with self._redis.pubsub(ignore_subscribe_messages=True) as orders:
            await orders.subscribe(shards.channel(self.home, self.site, self.shard))
            while time.monotonic() < deadline:
                message = await orders.get_message(timeout=1)
                if message and message["data"] == END:
                    return
                if message or (await self._redis.pubsub_numsub(crawl))[0][1]:
                    deadline = time.monotonic() + RETRY_WAIT_SECONDS
                if message:
                    yield Order.model_validate_json(message["data"])

    async def _serve(self, order: Order) -> None:
        self.logbook.report.requests += 1
        headers = {name: value.encode("latin-1") for name, value in order.headers.items()}
        try:
            response = await self.crawler.engine.download_async(Request(order.url, headers=headers))
        except Forbidden as error:
            message = Answer(fault=("forbidden", str(error))).pack()
        except PASSING_ERRORS as error:
            message = Answer(fault=("passing", responses.cause(error))).pack()
        except Exception as error:
            message = Answer(fault=("lasting", responses.cause(error))).pack()
        else:
            message = self._answer(response)
        async with self._redis.pipeline() as both:
            both.rpush(order.answer_to, message)
            both.expire(order.answer_to, _ANSWER_KEPT_SECONDS)
            await both.execute()

    def _answer(self, response: Response) -> bytes:
        headers = {
            name.decode("latin-1"): values[-1].decode("latin-1")
            for name, values in response.headers.items()
            if values and name.lower() != b"set-cookie"
        }
        unread = Answer(status=response.status, headers=headers, flags=response.flags)
        # What cannot be read here, the crawl reads itself, and it then reports the cause.
        with suppress(Exception):
            if response.status < 300:
                return unread.model_copy(update={"found": self._read(response)}).pack(response.body)
        return unread.pack(response.body)

    def _read(self, response: Response) -> Found:
        url, content_type = shown(response.url), header(response, "Content-Type")
        found = readers.read(
            response.body, url, content_type=content_type, site=self.site, home=self.home
        )
        return Found(
            kind=found.kind,
            readings=found.readings,
            next_urls=found.next_urls,
            notes=found.notes,
            cut_short=found.cut_short,
            is_html=found.document is not None,
        )

    def _skip_download(self, headers: Headers) -> None:
        if responses.is_download(headers):
            raise StopDownload(fail=False)


def work(job: tuple[Path, Site, int], tell: Callable[[str], None]) -> Report:
    path, site, shard = job
    home, logbook = Home(path), Logbook(tell, None)
    settings = scrapy_settings(site, home.settings.contact)
    del settings["SCHEDULER"]
    settings["DOWNLOADER_MIDDLEWARES"] = {
        rule: order
        for rule, order in settings["DOWNLOADER_MIDDLEWARES"].items()
        if not rule.endswith(_LEFT_TO_THE_CRAWL)
    }
    process = AsyncCrawlerProcess(settings)
    crawling = process.crawl(ShardSpider, home, site, shard, logbook)
    process.start(install_signal_handlers=False)
    crawling.result()
    return logbook.report
