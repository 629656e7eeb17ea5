"""The pipeline's steps. They take and return ids, and DAG tasks and the CLI call the same ones.

Each imports its stage when called, which keeps DAG parsing and `--help` quick.
"""

import logging
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pricelake.core.errors import PricelakeError, StorageError, collecting
from pricelake.lake.home import Home

if TYPE_CHECKING:
    from pricelake.config.postgres import SyncOptions
    from pricelake.config.report import MailedReport
    from pricelake.config.site_guard import Role
    from pricelake.importing.tracking import Tracked
    from pricelake.pricing.report import Report

logger = logging.getLogger(__name__)

_LEAP = timedelta(days=45)
_UNLEARNED = "unfinished/learning"
"""Names each crawl from before its verdict until URL rules have been learned from it."""


class BatchHeld(PricelakeError):
    """The gate held a batch. Trying again would not change that."""


def crawl(home: Home, site_name: str, full: bool = False) -> str:
    """Crawl a site into a raw batch. A crawl that fails is recorded, and then raised."""
    from pricelake.lake import catalogue
    from pricelake.spiders.crawl import crawl
    from pricelake.transforms import reply_expiry

    batch_id = crawl(home, site_name, full=full)
    landed = {batch.id: batch.manifest for batch in catalogue.read(home.lake, site_name)}
    # After a leap in time, it may be the clock that makes every reply look old.
    leaps = (
        landed[batch_id].dated - one.dated for one in landed.values() if one.batch_id < batch_id
    )
    if min(leaps, default=timedelta(0)) < _LEAP:
        reply_expiry.expire(home, site_name)
    if error := landed[batch_id].error:
        raise PricelakeError(f"The crawl of {site_name} failed (batch {batch_id}): {error}")
    return batch_id


def crawl_shard(home: Home, site_name: str, shard: int) -> None:
    """Take a share of a site's crawl that runs on another worker."""
    from pricelake.spiders.crawl import crawl_shard

    crawl_shard(home, site_name, shard)


def import_file(home: Home, path: Path, site_name: str, **options: Any) -> str:
    """Land a price file as a raw batch, unless it is already one."""
    from pricelake.importing.importer import import_file

    return import_file(home, path, site_name, **options)


def import_shops(home: Home, path: Path, site_column: str, **options: Any) -> list[str]:
    """Land a price file as a raw batch for each shop that one of its columns names."""
    from pricelake.importing.importer import import_shops

    return import_shops(home, path, site_column, **options)


def track_file(
    home: Home,
    path: Path,
    *,
    delay: float | None = None,
    currency: str | None = None,
    encoding: str | None = None,
    complete: bool = False,
    role: "Role | None" = None,
) -> "Tracked":
    """Track a file's `sku` and `url` rows. Crawls then read the pages, and builds tie them."""
    from pricelake.importing.tracking import track_urls
    from pricelake.importing.url_lists import read_url_list

    rows = read_url_list(path, encoding)
    return track_urls(home, rows, delay=delay, currency=currency, complete=complete, role=role)


def discover(home: Home, **options: Any) -> str:
    """Look for sites on a topic, and return the run's id. They show after the next build."""
    from pricelake.spiders.discovery import discover

    return discover(home, **options)


def validate(home: Home, batch_id: str) -> None:
    """Quarantine a batch's bad rows, and raise BatchHeld if the gate holds the whole."""
    from pricelake.expectations.validate import validate
    from pricelake.lake import catalogue

    batch, marker = catalogue.find(home.lake, batch_id), f"{_UNLEARNED}/{batch_id}"
    if batch.status == "pending" and batch.manifest.kind == "crawl":
        home.lake.put(marker, b"")
    validate(home, batch_id)
    batch = catalogue.find(home.lake, batch_id)
    if batch.status == "held":
        home.lake.delete(marker)
        raise BatchHeld(
            f"Batch {batch_id} is held, and the last good data stays: {batch.reason}\n"
            f"If the batch is right after all: pricelake accept {batch_id}"
        )
    _learn_url_rules(home, batch_id)
    home.lake.delete(marker)


def _learn_url_rules(home: Home, batch_id: str) -> None:
    """The crawl counts whether or not anything can be learned from it."""
    from pricelake.spiders.urls.rules.learning import learn

    try:
        with home.lake.storage_errors():
            learn(home.lake, batch_id)
    except StorageError:
        raise
    except PricelakeError as error:
        logger.warning("Could not learn URL rules, so the old ones stay: %s", error)
    except Exception:
        logger.exception("Could not learn URL rules from %s, so the old ones stay", batch_id)


def validate_pending(home: Home) -> list[PricelakeError]:
    """Validate the batches whose run was cut short after they landed, and return what failed."""
    from pricelake.lake import catalogue

    problems: list[PricelakeError] = []
    unlearned = set(home.lake.keys(_UNLEARNED))
    for site in catalogue.sites(home.lake):
        with collecting(problems):
            for batch in catalogue.stored(home.lake, site):
                if batch.status == "pending" or f"{_UNLEARNED}/{batch.id}" in unlearned:
                    with collecting(problems):
                        validate(home, batch.id)
    return problems


def decide(home: Home, *, accept: str | None = None, retract: str | None = None) -> None:
    """Record both decisions, or neither if one of them cannot be made."""
    from pricelake.expectations import data_docs
    from pricelake.lake import batches, catalogue

    given: dict[batches.Action, str | None] = {"accept": accept, "retract": retract}
    asked = {action: text.strip() for action, text in given.items() if text is not None}
    if len(set(asked.values())) < len(asked):
        raise PricelakeError(f"Cannot both accept and retract {asked['accept']}. Give it once.")
    found = {action: catalogue.decidable(home.lake, one, action) for action, one in asked.items()}
    if len(found) > 1 and found["retract"].id in found["accept"].manifest.supersedes:
        del asked["retract"]  # Its correction takes its place.
    for action, batch_id in asked.items():
        catalogue.decide(home.lake, batch_id, action)
        logger.info("%sed %s", action.capitalize(), batch_id)
    for site in {batch.manifest.site for batch in found.values()}:
        data_docs.publish(home, site)


def accept(home: Home, batch_id: str) -> None:
    """Release a held or retracted batch. It shows after the next build."""
    decide(home, accept=batch_id)


def retract(home: Home, batch_id: str) -> None:
    """Withdraw a batch. It stays in the lake, and leaves the tables with the next build."""
    decide(home, retract=batch_id)


def load_rates(home: Home, source: str) -> int:
    """Store the exchange rates of a file, URL or named feed, and return how many were new."""
    from pricelake.importing.rate_files import read_rates
    from pricelake.lake import rates

    return rates.add(home.lake, read_rates(source, home.settings.proxy))


def refresh_rates(home: Home) -> None:
    """Load the feed that the settings name, if any. A feed that is down stops no build."""
    if feed := home.settings.rates_feed:
        try:
            logger.info("%d new exchange rates from %s", load_rates(home, feed), feed)
        except PricelakeError as error:
            logger.warning("%s", error)


def build(home: Home, full: bool = False) -> None:
    """All the steps below, in one process."""
    from pricelake.transforms import build

    build.build(home, full=full)


def start_build(home: Home, full: bool = False) -> str | None:
    """Plan a build of every validated batch. None if it would change nothing."""
    from pricelake.transforms import build

    return build.start(home, full=full)


def build_parts(home: Home, build_id: str, step: str) -> list[int]:
    """The parts of a step of a build that was planned, which may run side by side."""
    from pricelake.transforms import build

    return list(range(build.parts(home, build_id, step)))


def build_step(home: Home, build_id: str, step: str, part: int | None = None) -> None:
    """Run one part of a step, or else all that is left of the build up to that step's end."""
    from pricelake.transforms import build

    build.run_step(home, build_id, step, part)


def publish(home: Home, build_id: str) -> None:
    from pricelake.transforms import build

    build.publish(home, build_id)


def alert(home: Home) -> None:
    """Send the alerts that the published warehouse calls for, each once."""
    from pricelake.lake import installed
    from pricelake.pricing import alerts

    installed.install(home)  # This worker may not be the one that published.
    alerts.notify(home)


def sync(home: Home, url: str, options: "SyncOptions") -> list[str]:
    """Load the published marts into Postgres, and return what was wrong with any models."""
    from pricelake.lake import installed
    from pricelake.postgres.sync import sync

    installed.install(home)
    return sync(home, url, options)


def report(home: Home, output: Path, wanted: "MailedReport") -> "Report":
    """Write the report that is to be mailed, from the published warehouse."""
    from pricelake.lake import installed
    from pricelake.pricing.report import write_report
    from pricelake.search.warehouse import Warehouse

    installed.install(home)
    with Warehouse(home) as warehouse:
        return write_report(
            warehouse, output, days=wanted.days, suggestions=wanted.suggestions, costs=wanted.costs
        )
