"""The spider for a site with a `flow`: it sends the steps' requests, and yields their offers."""

import asyncio
from collections.abc import AsyncIterator, Callable

from scrapy import Request
from scrapy.http import Response

from pricelake.config.sites import urls_of
from pricelake.spiders.base import SiteSpider
from pricelake.spiders.exceptions import Unsent
from pricelake.spiders.flows.faults import Broken, Disallowed, Walled
from pricelake.spiders.flows.functions import functions
from pricelake.spiders.flows.interpreter import Interpreter
from pricelake.spiders.flows.products import Products
from pricelake.spiders.flows.session import Download, Session
from pricelake.spiders.frontier.named_pages import NamedPages
from pricelake.spiders.items import OffersItem
from pricelake.spiders.job import Job
from pricelake.spiders.responses import logged_url
from pricelake.spiders.status import Coverage, CrawlStatus


class FlowSpider(SiteSpider):
    name = "flow"
    # Steps may send back what a page holds, so a page is masked only when it is stored.
    custom_settings = {"COOKIES_ENABLED": True, "MASK_REPLIES": False}  # noqa: RUF012

    async def start(self) -> AsyncIterator[OffersItem]:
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


async def run_flow(
    job: Job, status: CrawlStatus, download: Download, emit: Callable[[OffersItem], object]
) -> None:
    """One run, from the first step to what its end means for the crawl."""
    site, session = job.site, Session(job, status, download, emit)
    is_whole = bool(site.whole_shop)
    products = Products(session, opens_all=job.full or is_whole or not job.batch_id)
    named = NamedPages(job.pages, status)
    try:
        variables = functions(session.home, site) | {"queries": list(site.queries)}
        variables |= {name: [value] for name, value in job.secrets.items()}
        interpreter = Interpreter(session, products, variables, trace=job.trace)
        await interpreter.run()
        if _has_entered(session):  # Or a tracked URL would pass for the flow's own request.
            await interpreter.read_named(named)
    except Unsent:
        if not status.stopped:
            status.gap(f"stopped at max_pages, {site.max_pages} requests", always_named=True)
    except Broken as fault:
        stop = status.block if isinstance(fault, Walled | Disallowed) else status.fail
        line = f", line {fault.line}" if fault.line else ""
        url = f", at {logged_url(fault.url)}" if fault.url else ""
        stop(f"the flow of {site.name}{line}{url}: {fault}")
    if not _has_entered(session):
        status.fail(
            f"the flow asked for nothing at {site.start_urls[0]}, so it read another store. "
            "Write its URLs without the first `/`, or give the store a `flow` of its own"
        )
    session.flush()
    job.shop.unconfirmed_cards = products.unconfirmed()
    by_flow = Coverage(is_whole, is_whole, walked=not products.spared)
    status.conclude(named.conclude() if site.pages else by_flow)


def _has_entered(session: Session) -> bool:
    return bool(session.site.pages) or urls_of(session.site).is_entered_by(session.asked)
