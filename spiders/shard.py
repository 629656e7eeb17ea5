"""A shard's spider: it fetches and reads the pages that a crawl on another worker orders."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace

from redis.exceptions import RedisError
from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings

from pricelake.spiders.base import SiteSpider
from pricelake.spiders.exceptions import Forbidden
from pricelake.spiders.job import Job
from pricelake.spiders.middlewares import shards
from pricelake.spiders.middlewares.retries import TRANSIENT_ERRORS
from pricelake.spiders.middlewares.shards.messages import END, Answer, Order, connect
from pricelake.spiders.policy import SitePolicy
from pricelake.spiders.responses import cause, encoded

FIRST_WAIT_SECONDS = 60
"""For the crawl to begin. It may also have ended already."""
RETRY_WAIT_SECONDS = 300
"""For a crawl that was lost to be tried again."""
_ANSWER_KEPT_SECONDS = 120
_LEFT_TO_THE_CRAWL = ("robots", "redirects", "proxy_errors", "retries", "throttle")


class ShardSpider(SiteSpider):
    name = "shard"

    def __init__(self, job: Job, policy: SitePolicy, shard: int) -> None:
        super().__init__(job, policy)
        self.shard, self._redis = shard, connect(shards.redis_url() or "")

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        middlewares = {
            path: None if path.split(".")[-2] in _LEFT_TO_THE_CRAWL else order
            for path, order in settings["DOWNLOADER_MIDDLEWARES"].items()
        }
        settings.set("DOWNLOADER_MIDDLEWARES", middlewares, "spider")

    async def start(self) -> AsyncIterator[Request]:
        try:
            async with asyncio.TaskGroup() as under_way:
                async for order in self._orders():
                    under_way.create_task(self._serve(order))
        except* RedisError as errors:
            self.status.fail(f"Redis did not answer: {cause(errors.exceptions[0])}")
        except* Exception as errors:
            self.status.fail(repr(errors.exceptions[0]))
        await self._redis.connection_pool.disconnect()
        return
        yield

    async def _orders(self) -> AsyncIterator[Order]:
        crawl = shards.channel(self.home, self.job.site, 0)
        deadline = time.monotonic() + FIRST_WAIT_SECONDS
        async with self._redis.pubsub(ignore_subscribe_messages=True) as orders:
            await orders.subscribe(shards.channel(self.home, self.job.site, self.shard))
            while time.monotonic() < deadline:
                message = await orders.get_message(timeout=1)
                if message and message["data"] == END:
                    return
                if message or (await self._redis.pubsub_numsub(crawl))[0][1]:
                    deadline = time.monotonic() + RETRY_WAIT_SECONDS
                if message:
                    yield Order.model_validate_json(message["data"])

    async def _serve(self, order: Order) -> None:
        self.status.report.requests += 1
        request = Request(order.url, headers=encoded(order.headers), meta={"expects_html": True})
        try:
            response = await self.crawler.engine.download_async(request)
        except Forbidden as error:
            message = Answer(fault=("forbidden", str(error))).pack()
        except TRANSIENT_ERRORS as error:
            message = Answer(fault=("transient", cause(error))).pack()
        except Exception as error:
            message = Answer(fault=("permanent", cause(error))).pack()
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
                self.job.shop.learn(found := self.read(response))
                sent = replace(found, document=None, evidence=[])
                read = unread.model_copy(update={"found": sent, "is_html": bool(found.document)})
                return read.pack(response.body)
        return unread.pack(response.body)
