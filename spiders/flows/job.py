"""Starts a flow in the crawler's subprocess."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from lake.home import Home
from lake.sites import Site
from spiders.crawler import process
from spiders.crawler.job import Report
from spiders.flows import secrets


@dataclass(frozen=True)
class FlowJob:
    home: Path
    site: Site
    batch_id: str | None
    """Without one, nothing is written."""
    queries: list[str]
    secrets: dict[str, str] = field(repr=False)
    full: bool = False
    trace: bool = False


def run_flow(
    home: Home,
    site: Site,
    batch_id: str | None = None,
    watched: Iterable[str] = (),
    *,
    full: bool = False,
    trace: bool = False,
) -> Report:
    queries = list(dict.fromkeys([*site.queries, *watched]))
    job = FlowJob(home.path, site, batch_id, queries, secrets.resolve(site), full, trace)
    try:
        report: Report = process.call("spiders.flows.spider:work", job, site.name)
    except process.Crashed as crash:
        raise process.Crashed(secrets.Mask(job.secrets.values())(str(crash))) from None
    return report
