"""A file's tables, each with its fields' columns and with the rows that are no offers marked."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from pricelake.core.errors import PricelakeError
from pricelake.core.tables import headers
from pricelake.core.tables.feed_attributes import has_attributes, with_attributes_read
from pricelake.core.tables.feeds import is_feed, on_sale_at
from pricelake.core.tables.rows import MONEY
from pricelake.core.tables.table import Table
from pricelake.importing import exports, layout, own_columns, price_columns
from pricelake.importing.chunks import chunks_of
from pricelake.importing.formats import open_tables
from pricelake.importing.options import Options

_NO_NAMES = (
    "No column holds the name, so each item keeps its own, and a new one is named by its SKU. "
    "--column name=HEADER reads one."
)


class OfferTable(NamedTuple):
    table: Table
    columns: dict[str, int]
    shop_column: int | None
    label: str | None
    """Its sheet, if several are read."""
    own_columns: dict[str, int]
    """Those of `headers.OWN_FIELDS` that are to be kept."""
    is_private: bool
    """Whether a column that is not read may give a cost away."""

    @property
    def lacks_names(self) -> bool:
        """Whether its SKUs stand in for them."""
        return "sku" in self.columns and self.columns["sku"] == self.columns.get("name")

    @property
    def has_only_costs(self) -> bool:
        return "name" not in self.columns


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
    stated = {f: header for f, header in options.columns.items() if f not in headers.OWN_FIELDS}
    stated_own = {f: header for f, header in options.columns.items() if f not in stated}
    if any(stated_own.values()) and not options.own:
        raise PricelakeError(f"only your own catalogue has {min(stated_own)}. Add --own.")
    names = table.headers
    shop = headers.column_of(table.headers, site_column) if site_column else None
    unread = {shop, *(at for h in options.ignored for at in headers.columns_of(table.headers, h))}
    unread -= {at for h in stated.values() for at in headers.columns_of(table.headers, h)}
    table = replace(
        table, headers=["" if at in unread else h for at, h in enumerate(table.headers)]
    )
    taken = {at for h in stated.values() for at in headers.columns_of(table.headers, h)}
    free = ["" if at in taken else header for at, header in enumerate(table.headers)]
    own = headers.matched(free, stated_own, fields=headers.OWN_FIELDS) if options.own else {}
    if is_feed(table.headers) and (has_attributes(table) or _has_codes(table, stated)):
        table = with_attributes_read(table, options.country, options.locale, stated)
    export = exports.recognise(table, stated)
    table = export.table if export else table
    settled = (
        {f: None if at in unread else at for f, at in export.columns.items()} if export else {}
    )
    rest = ["" if at in own.values() else header for at, header in enumerate(table.headers)]
    chosen = headers.matched(rest, stated, settled)
    has_price = bool(chosen.keys() & {"price", "sale_price"})
    if own and "sku" in chosen and "name" not in chosen and not has_price:
        kept = ("sku", "variant", "currency", "observed_at")
        chosen = {field: at for field, at in chosen.items() if field in kept}
        notes = [*table.notes, *_ignored(table, chosen | own)]
        return OfferTable(replace(table, notes=notes), chosen, shop, label, own, True)
    if options.own and "sku" in chosen and "name" not in chosen and has_price:
        chosen["name"] = chosen["sku"]
        table = replace(table, notes=[*table.notes, _NO_NAMES])
    else:
        chosen = headers.assign(rest, stated, settled)
    if not export:
        table = layout.products_of(table, chosen)
    if not (export and export.is_known and "price" in chosen):
        price_columns.check(table, chosen | own, stated)
    notes = list(table.notes)
    if not has_price:
        notes.append("No column holds the price. --column price=HEADER reads one.")
    notes += _ignored(table, settled | chosen | own)
    others = [name for at, name in enumerate(names) if at not in chosen.values()]
    if not options.own and any(map(headers.names_own_field, others)):
        notes.append("Cost, MAP and units sold are kept only with --own.")
    is_private = options.own or any(map(own_columns.is_private, others))
    return OfferTable(replace(table, notes=notes), chosen, shop, label, own, is_private)


def _has_codes(table: Table, stated: Mapping[str, str]) -> bool:
    """Many a plain list is headed id, title and price, and need not be read row by row for that."""
    money = [at for field, at in headers.matched(table.headers, stated).items() if field in MONEY]
    columns = (chunk.columns[at] for chunk in chunks_of(table) for at in money)
    return any(cells.matches(r"(?s).*[A-Z]{3}.*").any() for cells in columns)


def _ignored(table: Table, read: Mapping[str, int | None]) -> list[str]:
    ignored = headers.ignored(table.headers, read)
    return [f"Ignored the columns {ignored}. --column FIELD=HEADER reads one."] * bool(ignored)
