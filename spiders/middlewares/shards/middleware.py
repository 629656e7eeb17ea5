"""The crawl's side: hands each request that may go to the shard that owns its URL."""

import time
import uuid
import zlib
from contextlib import suppress
from dataclasses import replace

from redis.exceptions import RedisError
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Response
from w3lib.encoding import html_to_unicode

from pricelake.core.html_parser import parse_html
from pricelake.spiders.exceptions import Forbidden
from pricelake.spiders.middlewares import shards
from pricelake.spiders.middlewares.base import Middleware
from pricelake.spiders.middlewares.shards.messages import END, Answer, Order, connect
from pricelake.spiders.responses import cause, encoded, header
from pricelake.spiders.settings import DOWNLOAD_TIMEOUT

ANSWER_SECONDS = DOWNLOAD_TIMEOUT + 30
_FAULTS = {"forbidden": Forbidden, "transient": DownloadFailedError, "permanent": ValueError}


class ShardMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        site = self.job.site
        self._channels = [shards.channel(self.home, site, shard) for shard in range(site.shards)]
        self._redis = connect(shards.redis_url() or "")
        self._presence = self._redis.pubsub()
        self._given_up = {0}  # Shard 0 is the crawl itself.
        crawler.signals.connect(self._begin, signals.spider_opened)
        crawler.signals.connect(self._end, signals.spider_closed)

    async def process_request(self, request: Request) -> Response | None:
        request.meta.pop("extraction", None)  # Of an earlier try.
        shard = zlib.crc32(request.url.encode()) % len(self._channels)
        if not request.meta.get("expects_html") or shard in self._given_up:
            return None
        headers = {k.decode(): v[-1].decode("latin-1") for k, v in request.headers.items() if v}
        order = Order(url=request.url, headers=headers, answer_to=f"pricelake:{uuid.uuid4().hex}")
        try:
            if not await self._send(shard, order):
                return None
            answer, body = Answer.unpack(await self._wait(shard, order))
        except RedisError as error:
            self._go_alone(error)
            raise DownloadFailedError("Redis was lost") from error
        if answer.fault:
            raise _FAULTS[answer.fault[0]](answer.fault[1])
        self.status.counts[f"shard_{shard}"] += 1
        sent = encoded(answer.headers)
        response = Response(request.url, answer.status, sent, body, answer.flags, request)
        if answer.found:
            # The page is parsed again for its links, which is a small part of reading it.
            _, text = html_to_unicode(header(response, "Content-Type"), body)
            document = parse_html(text) if answer.is_html else None
            request.meta["extraction"] = replace(answer.found, document=document)
        return response

    async def _send(self, shard: int, order: Order) -> bool:
        channel = self._channels[shard]
        # Two workers on one shard, as after a task was started twice, would both fetch the page.
        is_alone = await self._listeners(channel) == 1
        return is_alone and bool(await self._redis.publish(channel, order.model_dump_json()))

    async def _wait(self, shard: int, order: Order) -> bytes:
        deadline = time.monotonic() + ANSWER_SECONDS
        while not (popped := await self._redis.blpop([order.answer_to], 1)):  # type: ignore[misc]
            if is_silent := time.monotonic() > deadline:
                self._given_up.add(shard)
            if is_silent or not await self._listeners(self._channels[shard]):
                self.status.note(f"the worker of shard {shard} was lost with a page")
                raise DownloadFailedError(f"the worker of shard {shard} was lost")
        return bytes(popped[1])

    async def _listeners(self, channel: str) -> int:
        [(_, count)] = await self._redis.pubsub_numsub(channel)
        return int(count)

    async def _begin(self) -> None:
        try:
            await self._presence.subscribe(self._channels[0])
        except RedisError as error:
            self._go_alone(error)

    async def _end(self) -> None:
        with suppress(RedisError):
            # After a failure they wait, for the crawl's next try.
            for channel in () if self.status.report.error else self._channels[1:]:
                await self._redis.publish(channel, END)
            await self._redis.connection_pool.disconnect()

    def _go_alone(self, error: RedisError) -> None:
        self._given_up.update(range(len(self._channels)))
        self.status.note(f"went on without shards, as Redis did not answer: {cause(error)}")
