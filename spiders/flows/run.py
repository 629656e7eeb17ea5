"""One run of a flow, from its first step to what its end means for the crawl."""

from collections.abc import Callable

from pricelake.spiders.exceptions import Unsent
from pricelake.spiders.flows.faults import Broken, Disallowed, Walled
from pricelake.spiders.flows.functions import functions
from pricelake.spiders.flows.interpreter import Interpreter
from pricelake.spiders.flows.products import Products
from pricelake.spiders.flows.session import Download, Session
from pricelake.spiders.items import OffersItem
from pricelake.spiders.job import Job
from pricelake.spiders.responses import logged_url
from pricelake.spiders.status import Coverage, CrawlStatus


async def run_flow(
    job: Job, status: CrawlStatus, download: Download, emit: Callable[[OffersItem], object]
) -> None:
    site, session = job.site, Session(job, status, download, emit)
    products = Products(session, opens_all=job.full or site.whole_shop or not job.batch_id)
    try:
        variables = functions(session.home, site) | {"queries": list(site.queries)}
        variables |= {name: [value] for name, value in job.secrets.items()}
        await Interpreter(session, products, variables, trace=job.trace).run()
    except Unsent:
        if not status.stopped:
            status.gap(f"stopped at max_pages, {site.max_pages} requests", always_named=True)
    except Broken as fault:
        stop = status.block if isinstance(fault, Walled | Disallowed) else status.fail
        line = f", line {fault.line}" if fault.line else ""
        url = f", at {logged_url(fault.url)}" if fault.url else ""
        stop(f"the flow of {site.name}{line}{url}: {fault}")
    session.flush()
    status.conclude(Coverage(site.whole_shop, site.whole_shop, walked=not products.spared))
