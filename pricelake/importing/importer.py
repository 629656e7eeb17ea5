"""Lands one price file as one batch for each of its sites."""

import hashlib
import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa

from pricelake.config import yaml_file
from pricelake.config.site_files import check_is_one_site, site_or_default
from pricelake.config.sites import Site
from pricelake.core.errors import PricelakeError, StorageError
from pricelake.core.tables.dates import in_utc
from pricelake.core.text import tidy
from pricelake.importing import own_site
from pricelake.importing.chunks import chunks_of
from pricelake.importing.formats import file_errors
from pricelake.importing.offer_tables import in_sheet, offer_tables
from pricelake.importing.options import Options
from pricelake.importing.shops import rows_by_shop, sites_of
from pricelake.importing.table_writer import TableWriter
from pricelake.lake import batch_rows, catalogue, costs, renames
from pricelake.lake.batch_writer import BatchWriter
from pricelake.lake.home import Home

logger = logging.getLogger(__name__)


def import_file(home: Home, path: Path, site_name: str, **given: Any) -> str:
    """Write a raw batch, unless this file with these `Options` is one, and return its id."""
    check_is_one_site(home, site_name)
    site = site_or_default(home, site_name)
    options = _for_site(Options(**given), site)
    if options.own:
        own_site.check_free(home, site.name)
    [batch_id] = _land(home, path, {None: site}, options, None)
    if options.own:
        own_site.claim(home, site.name)
    return batch_id


def import_shops(home: Home, path: Path, site_column: str, **given: Any) -> list[str]:
    """The same for each shop that a column names. A fault of the file leaves no batch at all."""
    options = _for_site(Options(**given), None)
    if options.own:
        raise PricelakeError("Your own catalogue is one site. Give --own with --site.")
    shops: dict[str, None] = {}
    with file_errors(path):
        _digest(path)
        for offers in offer_tables(path, options, datetime.now(UTC), site_column):
            with in_sheet(offers.label):
                for chunk in chunks_of(offers.table):
                    shops |= dict.fromkeys(filter(None, rows_by_shop(chunk, offers.shop_column)))
        sites: dict[str | None, Site] = dict(sites_of(home, shops).items())
        if not sites:
            raise PricelakeError("it has headers but no rows. Export it again.")
    return _land(home, path, sites, options, site_column)


def _for_site(options: Options, site: Site | None) -> Options:
    """The options, checked, with the site file's defaults."""
    given = {
        key: getattr(options, key) or getattr(site, key, None) for key in ("currency", "locale")
    }
    checked = yaml_file.check("import", Site, {"name": "import", "start_urls": []} | given)
    at = in_utc(options.observed_at) if options.observed_at else None
    columns = dict(options.columns or {})
    options = replace(options, country=site.country if site else None)
    return replace(
        options, currency=checked.currency, locale=checked.locale, columns=columns, observed_at=at
    )


def _land(
    home: Home,
    path: Path,
    sites: Mapping[str | None, Site],
    options: Options,
    site_column: str | None,
) -> list[str]:
    """`sites` has each site under its name in the site column, or the only one under None."""
    with file_errors(path):
        digest = _digest(path)
    each = {shop: _for_site(options, site) for shop, site in sites.items()}
    prints = {shop: _fingerprint(digest, each[shop], site_column) for shop in sites}
    is_own = options.own or renames.own_site(home) in {site.name for site in sites.values()}
    # The own prices hold until they are changed, so going back to an earlier file is a change.
    only_last = is_own and not options.observed_at
    landed = {
        shop: _landed(home, path, site, prints[shop], only_last) for shop, site in sites.items()
    }
    writers = {shop: BatchWriter(home.lake, sites[shop]) for shop in sites if not landed[shop]}
    notes: dict[str | None, list[str]] = {shop: [] for shop in writers}
    now = options.observed_at or datetime.now(UTC)
    cost_rows: list[pa.Table] = []
    only_costs: set[bool] = set()
    try:
        with file_errors(path):
            for offers in offer_tables(path, options, now, site_column) if writers else ():
                with in_sheet(offers.label):
                    only_costs.add(offers.has_only_costs)
                    table = offers._replace(is_private=True) if is_own else offers
                    name = tidy(path.name)
                    by_sku = options.own and offers.lacks_names
                    names = own_site.names(home, sites[None].name) if by_sku else {}
                    writing = TableWriter(table, name, names, writers, now)
                    for shop, note in writing.write(each):
                        notes[shop].append(note)
                    cost_rows += writing.cost_rows
            for shop, writer in writers.items():
                if not writer.counts["observations" if False in only_costs else "costs"]:
                    skipped = [note for note in notes[shop] if note.startswith("Skipped")]
                    advice = " ".join(skipped) or "Export it again."
                    raise PricelakeError(f"it has headers but no rows of offers. {advice}")
        for writer in writers.values():
            writer.flush("observations")
        stored = {
            shop: costs.store(home.lake, writer.batch_id, pa.concat_tables(cost_rows))
            for shop, writer in writers.items()
            if cost_rows
        }
    except BaseException as error:
        for writer in writers.values():
            with suppress(OSError):
                writer.discard()
        if isinstance(cause := error.__cause__, StorageError):  # It is no fault of the file's.
            raise cause from None
        raise
    for shop, writer in writers.items():
        said = list(dict.fromkeys(notes[shop]))
        if options.complete and writer.counts["garbled"]:
            said.append("Nothing is delisted, as some rows are too garbled to tell their offers.")
        facts: dict[str, Any] = {"kind": "import", "fingerprint": prints[shop], "notes": said}
        if False in only_costs:
            complete = options.complete and not writer.counts["garbled"]
            facts |= {"scope": "import", "whole": options.complete, "complete": complete}
        else:
            writer.pass_gate()  # It has no offer to judge.
            facts |= {"scope": "costs", "whole": False, "complete": False}
        writer.commit(costs_sha256=stored.get(shop), **facts)
        rows = writer.counts["observations"] or writer.counts["costs"]
        for note in (f"read {rows} rows of {path.name}", *said):
            logger.info("%s: %s", sites[shop].name, note)
    return [landed[shop] or writers[shop].batch_id for shop in sites]


def _digest(path: Path) -> "hashlib._Hash":
    if path.exists() and not path.is_file():  # A pipe could be read only once.
        raise PricelakeError("it is not a file. Name one file at a time.")
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256")


def _fingerprint(of_file: "hashlib._Hash", options: Options, site_column: str | None) -> str:
    """Stored batches hold these, so an option that is not given must add nothing."""
    always = [options.currency, options.locale, options.columns, options.observed_at]
    rare = [options.ignored or None, options.sheets or None, options.encoding, site_column]
    given = [*always, options.complete, *(rare if any(rare) else ()), *["own"] * options.own]
    digest = of_file.copy()
    digest.update(orjson.dumps(given, option=orjson.OPT_SORT_KEYS))
    return digest.hexdigest()


def _landed(home: Home, path: Path, site: Site, fingerprint: str, only_last: bool) -> str | None:
    for batch in reversed(catalogue.read(home.lake, site.name)):
        if batch.manifest.kind == "removal" and batch.status == "published":
            break
        if batch.misdated:
            continue
        # The file itself is the best backup of a batch that was retracted as damaged.
        if batch.manifest.fingerprint == fingerprint and not (
            batch.status == "retracted"
            and (batch_rows.damaged(home.lake, [batch]) or costs.faults(home.lake, [batch]))
        ):
            if site.tax_included is not None and batch.manifest.tax_included == (
                not site.tax_included
            ):
                break
            logger.info("%s is already in the lake, as batch %s", path, batch.id)
            return batch.id
        if only_last and batch.status == "published":
            break
    return None
