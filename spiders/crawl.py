"""Crawl one site into a batch."""

import logging
from collections.abc import Sequence

from pricelake.config.sites import Site, load_site
from pricelake.core.errors import PricelakeError
from pricelake.lake import watchlist
from pricelake.lake.batch_writer import BatchWriter
from pricelake.lake.home import Home
from pricelake.spiders import runner, shards
from pricelake.spiders.flows import browser
from pricelake.spiders.flows.job import run_flow
from pricelake.spiders.frontier.searches import is_confined, with_searches
from pricelake.spiders.job import Job, Report
from pricelake.spiders.unfinished import crawling

logger = logging.getLogger(__name__)


def crawl(home: Home, site_name: str, *, full: bool = False) -> str:
    """Return the batch's id, also when the crawl went wrong: its manifest then says why.

    `full` asks for a walk of the whole site, where a refresh would do. A marketplace, or a
    flow's shop, is also searched for what is on the watchlist.
    """
    site = load_site(home, site_name)
    if not site.start_urls:
        raise PricelakeError(f"The site {site.name} has no `start_urls` to crawl. List one.")
    lake = home.lake  # A mistake in the settings shows here, not as a crash of the crawler.
    watched = [watch.query for watch in watchlist.watches(lake)]
    if not site.flow:
        site = with_searches(home, site, watched)
    browser.check(site)
    if site.shards > 1 and not shards.redis_url():
        logger.info("%s: without %s, one worker crawls it all", site.name, shards.REDIS_VARIABLE)
    logger.info("%s: crawling %s", site.name, ", ".join(site.start_urls))
    with crawling(lake, site.name) as (batch_id, unfinished):
        try:
            if site.flow:
                report = run_flow(home, site, batch_id, watched, full=full)
            else:
                confined = is_confined(home, site)
                job = Job(home.path, site, batch_id, full, confined, unfinished=unfinished)
                report = runner.run(job)
        except runner.Crashed as crash:
            # In a batch of its own, as the crawler may have got as far as its manifest.
            report, record = Report(error=str(crash)), BatchWriter(lake, site)
            record.commit(
                kind="crawl", scope="site", whole=True, complete=False, error=report.error
            )
            batch_id = record.batch_id
    logger.info("%s: %s, in batch %s", site.name, report, batch_id)
    for note in report.notes:
        logger.info("%s: %s", site.name, note)
    if report.error or report.blocked:
        ending = "failed" if report.error else "was blocked"
        logger.info("%s: the crawl %s: %s", site.name, ending, report.error or report.blocked)
    return batch_id


def crawl_shard(home: Home, site_name: str, shard: int) -> None:
    """Fetch and read one shard's pages for the site's crawl, which runs elsewhere, to its end."""
    site = load_site(home, site_name)
    if not (0 < shard < site.shards and shards.redis_url()):
        logger.info("%s: there is no shard %d, or no %s", site.name, shard, shards.REDIS_VARIABLE)
        return
    try:
        report = runner.call(
            "pricelake.spiders.shards.shard:work", (home.path, site, shard), site.name
        )
    except runner.Crashed as crash:
        report = Report(error=str(crash))
    if report.error:
        raise PricelakeError(f"Shard {shard} of {site.name} left the crawl: {report.error}")
    logger.info("%s: shard %d fetched %d pages", site.name, shard, report.requests)


def trace(home: Home, site_name: str, queries: Sequence[str], max_pages: int) -> Report:
    """Run a site's flow, logging each step, and write nothing. `queries` replace the usual."""
    site = load_site(home, site_name)
    if not (site.flow and site.start_urls):
        raise PricelakeError(
            f"The site {site.name} has no `flow` and `start_urls` to trace. "
            "`pricelake extract URL` shows how one page is read."
        )
    browser.check(site)
    watched = [] if queries else [watch.query for watch in watchlist.watches(home.lake)]
    site = site.model_copy(update={"queries": queries or site.queries, "max_pages": max_pages})
    try:
        return run_flow(home, site, watched=watched, trace=True)
    except runner.Crashed as crash:
        return Report(error=str(crash))


def fetch(home: Home, site: Site, url: str) -> tuple[str, str | None, bytes]:
    """One page, by the crawler's conduct: its final address, its content type and its body."""
    browser.check(site)
    alone = site.model_copy(update={"start_urls": [url], "bulk_url": None})
    try:
        report = runner.run(Job(home.path, alone, None, glance=True))
    except runner.Crashed as crash:
        report = Report(error=str(crash))
    if not report.reply:
        raise PricelakeError(f"Cannot fetch {url}: {report.blocked or report.error}")
    return report.reply
