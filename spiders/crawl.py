"""The steps that start a spider: a crawl into a batch, a shard, a trace, and a single fetch."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from pricelake.config.site_files import load_site
from pricelake.config.sites import Site
from pricelake.core import urls
from pricelake.core.errors import PricelakeError
from pricelake.lake import (
    batches,
    catalogue,
    lessons,
    renames,
    running_crawls,
    tracked_urls,
    watchlist,
)
from pricelake.lake.batch_writer import BatchWriter
from pricelake.lake.home import Home
from pricelake.lake.lease import Lease
from pricelake.lake.storage import Lake
from pricelake.spiders import runner
from pricelake.spiders.frontier.searches import is_confined, with_searches
from pricelake.spiders.job import Job, Moved, Report
from pricelake.spiders.known_shop import load_shop
from pricelake.spiders.middlewares import browser, shards
from pricelake.spiders.request_options import RequestOptions
from pricelake.spiders.secrets import resolve
from pricelake.spiders.urls.hosts import OwnHosts

logger = logging.getLogger(__name__)

UNFINISHED_KEPT = 5
"""Of a site that fails again and again."""


def crawl(home: Home, site_name: str, *, full: bool = False) -> str:
    """Return the batch's id, also when the crawl went wrong: its manifest then says why.

    `full` asks for a walk of the whole site, where a refresh would do. A marketplace, or a
    flow's shop, is also searched for what is on the watchlist.
    """
    with open_crawl(home, site_name, full=full) as job:
        report, batch_id = runner.run(spider_for(job.site), job), job.batch_id
        if report.crashed:
            # In a batch of its own, as the crawler may have got as far as its manifest.
            record = BatchWriter(home.lake, job.site)
            record.commit(
                kind="crawl", scope="site", whole=True, complete=False, error=report.error
            )
            batch_id = record.batch_id
    assert batch_id
    log_report(site_name, report, batch_id)
    return batch_id


def spider_for(site: Site) -> str:
    """Which of ours crawls it. `own` runs the user's."""
    return "own" if site.spider else "flow" if site.has_session else "shop"


@contextmanager
def open_crawl(home: Home, site_name: str, *, full: bool) -> Iterator[Job]:
    """The job of a site's next batch. No other crawl of the site runs until it is closed."""
    site = load_site(home, site_name)
    if not site.start_urls:
        raise PricelakeError(f"The site {site.name} has no `start_urls` or `pages` to crawl.")
    if site.pages:
        if unused := [key for key in ("bulk_url", "queries", "flow") if getattr(site, key)]:
            logger.info("%s: `pages` takes the place of `%s`", site.name, "` and `".join(unused))
    elif site.bulk_url and lessons.read(home.lake, site.name) and has_pages(site):
        logger.info(
            "%s: reading its pages in place of bulk_url, as it was taught on them", site.name
        )
        pages = [url for url in site.start_urls if url != site.bulk_url]
        site = site.model_copy(update={"bulk_url": None, "start_urls": pages})
    job = job_for(home, site, (watch.query for watch in watchlist.watches(home.lake)))
    if site.shards > 1 and not shards.redis_url():
        logger.info("%s: without %s, one worker crawls it all", site.name, shards.REDIS_VARIABLE)
    if site.pages:
        logger.info("%s: reading its %d pages", site.name, len(job.pages))
    else:
        logger.info("%s: crawling %s", site.name, ", ".join(job.site.start_urls))
        job = replace(job, pages=tracked_urls.pages(home.lake, site.name))
    digest = job.request_options.digest
    with _crawling(home.lake, site.name, digest) as (batch_id, unfinished):
        if not full and (full := _last_digest(home.lake, site.name) not in (None, digest)):
            logger.info(
                "%s: its headers, cookies, locale or proxy changed, so all is read", site.name
            )
        job = replace(job, shop=load_shop(home.lake, site.name))
        # A flow's pages belong to a session, so it is not resumed.
        resumed = () if site.has_session else unfinished
        yield replace(job, batch_id=batch_id, full=full, unfinished=resumed)


def has_pages(site: Site) -> bool:
    """Whether a crawl could do without the site's bulk interface."""
    return any(url != site.bulk_url for url in site.start_urls)


def crawl_lease(lake: Lake, site: str) -> Lease:
    return Lease(lake, running_crawls.lease_name(site))


@contextmanager
def _crawling(lake: Lake, site: str, digest: str) -> Iterator[tuple[str, list[str]]]:
    """Be the site's one crawl. Yields a new batch id, and those of the crawls to resume from."""
    folder = running_crawls.folder(site)
    with crawl_lease(lake, site):
        renames.check_in_use(lake, site)
        begun = [key.rpartition("/")[2] for key in lake.keys(folder)]
        ended = _statuses(lake, site) if begun else {}
        batch_id = batches.new_batch_id(site)
        running_crawls.record(lake, batch_id, request_digest=digest)
        failed = [one for one in begun if ended.get(one, "failed") == "failed"]
        yield batch_id, [one for one in failed if running_crawls.digest_of(lake, one) == digest]

        ended = _statuses(lake, site)
        has_failed = ended.get(batch_id, "failed") == "failed"
        for one in begun[:-UNFINISHED_KEPT] if has_failed else (*begun, batch_id):
            if one not in ended:
                lake.delete_folder(batches.folder(one))
            lake.delete(f"{folder}/{one}")


def _last_digest(lake: Lake, site: str) -> str | None:
    published = (b.manifest for b in catalogue.read(lake, site) if b.status == "published")
    crawls = [manifest for manifest in published if manifest.kind == "crawl"]
    return crawls[-1].request_digest if crawls else None


def _statuses(lake: Lake, site: str) -> dict[str, batches.Status]:
    return {batch.id: batch.status for batch in catalogue.read(lake, site)}


def job_for(home: Home, site: Site, watched: Iterable[str] = ()) -> Job:
    """A job that writes nothing. Mistakes show here, and not as a crash of the crawler."""
    job = _job(home, site)
    browser.check(site)
    if site.spider:
        return replace(job, secrets=resolve(site))
    if site.pages:
        secrets = resolve(site) if site.login else {}
        return replace(job, pages=list(dict.fromkeys(site.pages)), secrets=secrets)
    if not site.flow:
        searching = with_searches(home, site, watched)
        return replace(job, site=searching, confined=is_confined(home, site))
    queries = list(dict.fromkeys([*site.queries, *watched]))
    return replace(job, site=site.model_copy(update={"queries": queries}), secrets=resolve(site))


def _job(home: Home, site: Site) -> Job:
    return Job(home.path, site, request_options=RequestOptions.of(site, home))


def log_report(site_name: str, report: Report, batch_id: str | None) -> None:
    logger.info("%s: %s%s", site_name, report, f", in batch {batch_id}" if batch_id else "")
    for note in report.notes:
        logger.info("%s: %s", site_name, note)
    if report.error or report.blocked:
        ending = "failed" if report.error else "was blocked"
        logger.info("%s: the crawl %s: %s", site_name, ending, report.error or report.blocked)


def crawl_shard(home: Home, site_name: str, shard: int) -> None:
    """Fetch and read one shard's pages for the site's crawl, which runs elsewhere, to its end."""
    site = load_site(home, site_name)
    if not (0 < shard < site.shards and shards.redis_url()):
        logger.info("%s: there is no shard %d, or no %s", site.name, shard, shards.REDIS_VARIABLE)
        return
    job = replace(_job(home, site), shop=load_shop(home.lake, site.name))
    report = runner.run("shard", job, shard=shard)
    if report.error:
        raise PricelakeError(f"Shard {shard} of {site.name} left the crawl: {report.error}")
    logger.info("%s: shard %d fetched %d pages", site.name, shard, report.requests)


def trace(home: Home, site_name: str, queries: Sequence[str], max_pages: int) -> Report:
    """Run a site's flow or spider, and write nothing. `queries` replace the usual."""
    site = load_site(home, site_name)
    if not (site.has_session and site.start_urls):
        raise PricelakeError(
            f"The site {site.name} has no `flow` or `spider` to trace. "
            "`pricelake extract URL` shows how one page is read."
        )
    if queries and site.spider:
        raise PricelakeError("--query is for a flow. A spider gets the site's `spider_args`.")
    watched = [] if queries else [watch.query for watch in watchlist.watches(home.lake)]
    site = site.model_copy(update={"queries": queries or site.queries, "max_pages": max_pages})
    job = replace(job_for(home, site, watched), shop=load_shop(home.lake, site.name))
    return runner.run(spider_for(site), replace(job, trace=True))


def fetch(home: Home, site: Site, url: str) -> tuple[str, str | None, bytes]:
    """One page, by the crawler's conduct: its final URL, its content type and its body."""
    browser.check(site)
    # Starting at the `www.` twin of a site's host does not open a private address.
    twins = {urls.host(url)} - site.named_hosts if url in OwnHosts.of(site) else ()
    public = [*site.public_hosts, *twins]
    alone = site.model_copy(update={"start_urls": [url], "bulk_url": None, "public_hosts": public})
    # The headers and cookies are for the hosts of the site, of which the URL may be none.
    report = runner.run("page", replace(_job(home, site), site=alone))
    if not report.reply:
        why = f"Cannot fetch {url}: {report.blocked or report.error}"
        raise Moved(why, report.moved_to) if report.moved_to else PricelakeError(why)
    return report.reply
