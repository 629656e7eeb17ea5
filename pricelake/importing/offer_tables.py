"""A file's tables, each with its fields' columns and with the rows that are no offers marked."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from pricelake.core.errors import PricelakeError
from pricelake.core.tables import headers
from pricelake.core.tables.feed_attributes import with_attributes_read
from pricelake.core.tables.feeds import on_sale_at
from pricelake.core.tables.table import Table
from pricelake.importing import exports, layout, price_columns
from pricelake.importing.formats import open_tables
from pricelake.importing.options import Options


class OfferTable(NamedTuple):
    table: Table
    columns: dict[str, int]
    shop_column: int | None
    label: str | None
    """Its sheet, if several are read."""


def offer_tables(
    path: Path, options: Options, at: datetime, site_column: str | None = None
) -> list[OfferTable]:
    tables = open_tables(path, options)
    found = []
    for table in tables:
        with in_sheet(label := table.sheet if len(tables) > 1 else None):
            found.append(_offer_table(on_sale_at(table, at), options, site_column, label))
    return found


@contextmanager
def in_sheet(label: str | None) -> Iterator[None]:
    try:
        yield
    except PricelakeError as error:
        if label:
            error.args = (f"sheet {label!r}: {error}",)
        raise


def _offer_table(
    table: Table, options: Options, site_column: str | None, label: str | None
) -> OfferTable:
    stated = options.columns
    shop = headers.column_of(table.headers, site_column) if site_column else None
    unread = {shop, *(at for h in options.ignored for at in headers.columns_of(table.headers, h))}
    unread -= {at for h in stated.values() for at in headers.columns_of(table.headers, h)}
    table = replace(
        table, headers=["" if at in unread else h for at, h in enumerate(table.headers)]
    )
    table = with_attributes_read(table, options.country, options.locale, stated)
    export = exports.recognise(table, stated)
    table = export.table if export else table
    settled = (
        {f: None if at in unread else at for f, at in export.columns.items()} if export else {}
    )
    chosen = headers.assign(table.headers, stated, settled)
    if not export:
        table = layout.products_of(table, chosen)
    if not (export and export.is_known and "price" in chosen):
        price_columns.check(table, chosen, stated)
    notes = list(table.notes)
    if not chosen.keys() & {"price", "sale_price"}:
        notes.append("No column holds the price. --column price=HEADER reads one.")
    if ignored := headers.ignored(table.headers, settled | chosen):
        notes.append(f"Ignored the columns {ignored}. --column FIELD=HEADER reads one.")
    return OfferTable(replace(table, notes=notes), chosen, shop, label)
