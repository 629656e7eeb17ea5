"""What the platforms' exports have in common."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pricelake.core.tables import amounts
from pricelake.core.tables.table import Row, Table, is_blank
from pricelake.core.tables.words import key

UNPUBLISHED, PARENTS = "of unpublished products", "of parent products"

Record = dict[str, Any]
"""A row's cells, by field or by another name that the platform's reader gives them."""


class Export(NamedTuple):
    table: Table
    columns: Mapping[str, int | None]
    """The fields that the platform settles. None is for one that it has no column for."""
    is_known: bool = True
    """Whether every column that can hold the price to pay is accounted for."""


def find(table: Table, **usual: str) -> dict[str, int]:
    """For each name, the column of the first of its usual headers that the table has."""
    keys = [key(header[:200]) for header in table.headers]
    found = {
        name: [keys.index(each) for each in map(key, headers.split(",")) if each in keys]
        for name, headers in usual.items()
    }
    return {name: columns[0] for name, columns in found.items() if columns}


def text(record: Record, name: str) -> str:
    """Exporters put an apostrophe before what a spreadsheet would take for a number."""
    cell = record.get(name)
    return "" if cell is None else str(cell).strip().removeprefix("'")


def is_off(record: Record, name: str) -> bool:
    return text(record, name).lower() not in ("", "1", "1.0", "true", "yes", "enabled")


def records(table: Table, at: Mapping[str, int]) -> Iterator[Record]:
    return ({name: row.cells[at[name]] for name in at} for row in table.rows() if not row.fault)


def inherit(record: Record, parent: Record, names: Sequence[str]) -> None:
    record |= {name: parent.get(name) for name in names if is_blank(record.get(name))}


def drop_false_sale(record: Record) -> None:
    """The platforms charge a sale price only where it is the lower one."""
    sale, price = (amounts.meanings(record.get(field)) for field in ("sale_price", "price"))
    marks = sale.keys() & price.keys()
    if marks and all(sale[mark].number >= price[mark].number > 0 for mark in marks):
        record["sale_price"] = None


def revised(
    table: Table,
    at: Mapping[str, int],
    added: Sequence[str],
    revise: Callable[[Record], str | None],
) -> tuple[Table, dict[str, int]]:
    """The table with `added` columns. `revise` changes each record, or says why to skip it."""
    at = {**at, **{name: len(table.headers) + number for number, name in enumerate(added)}}

    def rows() -> Iterator[Row]:
        for row in table.rows():
            if row.fault:
                yield row
                continue
            cells = [*row.cells, *(None for _ in added)]
            record = {name: cells[column] for name, column in at.items()}
            skipped = revise(record)
            for name, column in at.items():
                cells[column] = record[name]
            yield Row(row.line, cells, skipped=skipped)

    return replace(table, headers=[*table.headers, *("" for _ in added)], rows=rows), at
