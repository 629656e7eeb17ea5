"""Lands one price file as one batch for each of its sites."""

import hashlib
import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa

from pricelake.config import yaml_file
from pricelake.config.sites import Site, check_is_one_site, site_or_default
from pricelake.core.errors import PricelakeError, StorageError
from pricelake.core.tables.dates import in_utc
from pricelake.core.tables.rows import RowReader
from pricelake.core.tables.table import Row
from pricelake.core.text import tidy
from pricelake.importing import own_site
from pricelake.importing.formats import file_errors
from pricelake.importing.offer_tables import OfferTable, in_sheet, offer_tables
from pricelake.importing.options import Options
from pricelake.importing.own_columns import CostReader, without_private_cells
from pricelake.importing.shops import shop_in, sites_of
from pricelake.lake import batch_rows, batches, costs, renames
from pricelake.lake.batch_writer import BatchWriter
from pricelake.lake.home import Home

logger = logging.getLogger(__name__)

_UNREADABLE = "that cannot be read"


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
                rows = (row for row in offers.table.rows() if not row.skipped)
                shops |= dict.fromkeys(shop_in(row, offers.shop_column or 0) for row in rows)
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
                    written = _write_rows(table, name, names, writers, each, now, cost_rows)
                    for shop, note in written:
                        notes[shop].append(note)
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
    for batch in reversed(batches.catalogue(home.lake, site.name)):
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


def _write_rows(
    offers: OfferTable,
    file_name: str | None,
    names: Mapping[str, str],
    writers: Mapping[str | None, BatchWriter],
    options: Mapping[str | None, Options],
    now: datetime,
    cost_rows: list[pa.Table],
) -> Iterator[tuple[str | None, str]]:
    """Yields each shop's notes. Shops of one currency and locale are read together.

    `names` has the names that a table without any keeps, by SKU.
    """
    table, source = offers.table, f"{file_name}[{offers.label}]" if offers.label else file_name
    alike = defaultdict(set)
    for shop in writers:
        alike[options[shop].currency, options[shop].locale].add(shop)

    def shop_of(row: Row) -> str | None:
        return None if offers.shop_column is None else shop_in(row, offers.shop_column)

    for (currency, locale), shops in alike.items():

        def rows(shops: set[str | None] = shops) -> Iterator[Row]:
            return (row for row in table.rows() if row.skipped or shop_of(row) in shops)

        reader = RowReader(replace(table, rows=rows), offers.columns, currency, locale, now)
        price_at = offers.columns.get("price")
        of_costs = offers.own_columns and CostReader(
            table, offers.own_columns, price_at, currency, locale
        )
        skipped, first = Counter[str](), dict[str, int]()
        for row in rows():
            if row.skipped:
                skipped[row.skipped] += 1
                first.setdefault(row.skipped, row.line)
                continue
            shop, (reading, at) = shop_of(row), reader.read(row)
            if name := names.get(reading.offer.sku or ""):
                reading = replace(reading, offer=replace(reading.offer, name=name))
            if row.fault:
                writers[shop].counts["garbled"] += 1
            # Among dated rows, an undated one would pass for today's price.
            is_dated = at or options[shop].observed_at
            if "observed_at" in offers.columns and not (is_dated or reading.fault):
                reading = replace(reading, fault="no date (fill the cell, or give --observed-at)")
            if offers.is_private:
                reading = without_private_cells(reading, row, table, {*offers.columns.values()})
            if not offers.has_only_costs:
                writers[shop].observe(reading, at or now, f"{source}:{row.line}")
            elif reading.fault:
                skipped[_UNREADABLE] += 1
                first.setdefault(_UNREADABLE, row.line)
            if of_costs and not reading.fault and (at or now) <= datetime.now(UTC):
                of_costs.read(row, reading.offer, writers[shop].batch_id, at or now)
                writers[shop].counts["costs"] += 1
                writers[shop].cover(at or now)
        notes = [
            f"Skipped {count:,} row{'s' * (count > 1)} {why} (first at line {first[why]})."
            for why, count in skipped.items()
        ] + reader.notes()
        if of_costs:
            cost_rows.append(of_costs.rows())
            notes += of_costs.notes()
        where = f" That is in sheet {offers.label!r}." if offers.label else ""
        notes = [*table.notes, *(note + where for note in notes)]
        yield from ((shop, note) for shop in shops for note in notes)
