"""Lands one price file as one batch."""

import hashlib
import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import orjson

from pricelake.config import yaml_file
from pricelake.config.sites import Site, site_or_default
from pricelake.core.errors import PricelakeError, StorageError
from pricelake.core.tables import headers
from pricelake.core.tables.dates import in_utc
from pricelake.core.tables.feeds import on_sale_at
from pricelake.core.tables.rows import RowReader
from pricelake.core.text import tidy
from pricelake.importing.formats import file_errors, open_table
from pricelake.lake import batch_rows, batches
from pricelake.lake.batch_writer import BatchWriter
from pricelake.lake.home import Home

logger = logging.getLogger(__name__)


def import_file(
    home: Home,
    path: Path,
    site_name: str,
    *,
    currency: str | None = None,
    locale: str | None = None,
    columns: Mapping[str, str] | None = None,
    observed_at: datetime | None = None,
    complete: bool = False,
) -> str:
    """Write a raw batch, unless this file with these options is one, and return its id.

    `currency` and `observed_at` are for rows that give none, and `locale` is for columns that read
    two ways. `columns` maps a field to its header. `complete` delists what the file lacks.
    """
    site = site_or_default(home, site_name)
    given = {"currency": currency or site.currency, "locale": locale or site.locale}
    checked = yaml_file.check("import", Site, {"name": site.name, "start_urls": []} | given)
    currency, locale, columns = checked.currency, checked.locale, dict(columns or {})
    observed_at = in_utc(observed_at) if observed_at else None
    with file_errors(path):
        fingerprint = _fingerprint(path, [currency, locale, columns, observed_at, complete])
    for batch in reversed(batches.catalogue(home.lake, site.name)):
        # The file itself is the best backup of a batch that was retracted as damaged.
        if batch.manifest.fingerprint == fingerprint and not (
            batch.status == "retracted" and batch_rows.damaged(home.lake, [batch])
        ):
            logger.info("%s is already in the lake, as batch %s", path, batch.id)
            return batch.id

    writer = BatchWriter(home.lake, site)
    try:
        with file_errors(path):
            notes = _write_rows(writer, path, columns, checked, observed_at)
        writer.flush("observations")
    except BaseException as error:
        with suppress(OSError):
            writer.discard()
        if isinstance(cause := error.__cause__, StorageError):  # It is no fault of the file's.
            raise cause from None
        raise
    if complete and writer.counts["garbled"]:
        notes.append("Nothing is delisted, as some rows are too garbled to tell their offers.")
    writer.commit(
        kind="import",
        scope="import",
        whole=complete,
        complete=complete and not writer.counts["garbled"],
        fingerprint=fingerprint,
        notes=notes,
    )
    logger.info("%s: read %d rows of %s", site.name, writer.counts["observations"], path.name)
    for note in notes:
        logger.info("%s: %s", site.name, note)
    return writer.batch_id


def _fingerprint(path: Path, options: list[object]) -> str:
    if path.exists() and not path.is_file():  # A pipe could be read only once.
        raise PricelakeError("it is not a file. Name one file at a time.")
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(orjson.dumps(options, option=orjson.OPT_SORT_KEYS))
    return digest.hexdigest()


def _write_rows(
    writer: BatchWriter,
    path: Path,
    columns: Mapping[str, str],
    site: Site,
    observed_at: datetime | None,
) -> list[str]:
    """Returns the manifest's notes."""
    name, now = tidy(path.name), datetime.now(UTC)
    table = on_sale_at(open_table(path, columns), observed_at or now)
    chosen = headers.assign(table.headers, columns)
    reader = RowReader(table, chosen, site.currency, site.locale)
    for row in table.rows():
        reading, at = reader.read(row)
        if row.fault:
            writer.counts["garbled"] += 1
        # Among dated rows, an undated one would pass for today's price.
        if "observed_at" in chosen and not (at or observed_at or reading.fault):
            reading = replace(reading, fault="no date (fill the cell, or give --observed-at)")
        writer.observe(reading, at or observed_at or now, f"{name}:{row.line}")
    if not writer.counts["observations"]:
        raise PricelakeError("it has headers but no rows. Export it again.")
    notes = [*table.notes, *reader.notes()]
    if ignored := headers.ignored(table.headers, chosen):
        notes.append(f"Ignored the columns {ignored}. --column FIELD=HEADER reads one.")
    return notes
