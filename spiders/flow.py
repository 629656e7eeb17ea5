"""The spider for a site with a `flow`: it sends the steps' requests, and yields their offers."""

import asyncio
import logging
from collections.abc import AsyncIterator

from scrapy import Request
from scrapy.http import Response

from pricelake.spiders.base import SiteSpider
from pricelake.spiders.flows.run import run_flow
from pricelake.spiders.items import OffersItem
from pricelake.spiders.secrets import MaskingFormatter


class FlowSpider(SiteSpider):
    name = "flow"
    custom_settings = {"COOKIES_ENABLED": True}  # noqa: RUF012

    async def start(self) -> AsyncIterator[OffersItem]:
        for handler in logging.root.handlers:  # Scrapy's log quotes URLs, secrets and all.
            handler.setFormatter(MaskingFormatter(handler.formatter, self.status.mask))
        items: asyncio.Queue[OffersItem | None] = asyncio.Queue()

        async def download(request: Request) -> Response:
            await items.join()  # So that replies cannot pile up in memory.
            return await self.crawler.engine.download_async(request)

        flow = asyncio.create_task(run_flow(self.job, self.status, download, items.put_nowait))
        flow.add_done_callback(lambda _: items.put_nowait(None))
        while item := await items.get():
            yield item
            items.task_done()
        flow.result()
