"""Starts a flow in the crawler's subprocess."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pricelake.config.sites import Site
from pricelake.lake.home import Home
from pricelake.spiders import runner
from pricelake.spiders.flows import secrets
from pricelake.spiders.job import Report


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
        report: Report = runner.call("pricelake.spiders.flows.spider:work", job, site.name)
    except runner.Crashed as crash:
        raise runner.Crashed(secrets.Mask(job.secrets.values())(str(crash))) from None
    return report
