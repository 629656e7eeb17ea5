"""Reads a chunk by columns. A RowReader is asked once for each group of cells that are alike."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pricelake.core.errors import PricelakeError
from pricelake.core.offer import PRICE_NOTES
from pricelake.core.tables.rows import MONEY, SALE_DATES, SIZE, RowReader
from pricelake.core.tables.table import Row
from pricelake.importing import plain_cells
from pricelake.importing.cells import Cells, Mask, grouped, mask
from pricelake.importing.chunks import Chunk
from pricelake.importing.plain_cells import Plain
from pricelake.lake.batch_writer import fit_numbers
from pricelake.lake.schema import OBSERVATIONS

_PRICE = (*MONEY, "currency", *SALE_DATES)


class _PlainAmount(Decimal):
    """Stands for a field's amounts in a whole group of rows, and so shows where they end up."""

    field: str


def telling_rows(chunks: Iterable[tuple[Chunk, Mask]], columns: Mapping[str, int]) -> Iterator[Row]:
    """Of the chosen rows, the few that show each way in which these fields' cells are written."""
    for chunk, chosen in chunks:
        chosen, is_first = chosen & chunk.unmarked, np.zeros(len(chunk), bool)
        for field, at in columns.items():
            cells = chunk.columns[at]
            is_first[grouped(chosen, *plain_cells.of_field(field, cells).keys(cells)).firsts] = True
        yield from (row for _, row in chunk.rows(chosen & is_first))


def read_columns(
    reader: RowReader, chunk: Chunk, columns: Mapping[str, int]
) -> tuple[dict[str, pa.Array], Mask]:
    """Columns of observations, and the rows for which they hold: those with nothing unreadable."""
    of_price = (*_PRICE, "observed_at") if columns.keys() & SALE_DATES else _PRICE
    alone = ([field] for field in columns if field not in (*of_price, *SIZE))
    found: dict[str, pa.Array] = {}
    is_read = chunk.unmarked.copy()
    for fields in (of_price, SIZE, *alone):
        cells = {field: chunk.columns[at] for field, at in columns.items() if field in fields}
        values, is_readable = _read_together(reader, cells, len(chunk), fields)
        found |= values
        is_read &= is_readable
    return found, is_read


def _read_together(
    reader: RowReader, cells: Mapping[str, Cells], count: int, fields: Sequence[str]
) -> tuple[dict[str, pa.Array], Mask]:
    """The fields whose values depend on each other."""
    plain = {
        field: plain_cells.of_field(field, column)
        for field, column in cells.items()
        if field in MONEY or len(fields) == 1
    }
    keys = [_is_reduced(cells, plain)] if {"price", "sale_price"} <= cells.keys() else []
    for field, column in cells.items():
        keys += plain[field].keys(column) if field in plain else [column.text]
    groups = grouped(*keys or [np.zeros(count, bool)])
    firsts = {field: column.at(groups.firsts) for field, column in cells.items()}
    amounts = {f: mask(plain[f].values.is_valid())[groups.firsts] for f in plain if f in MONEY}
    read = [
        _values(
            reader,
            {field: column[group] for field, column in firsts.items()},
            [field for field, is_plain in amounts.items() if is_plain[group]],
            is_of_price="price" in fields,
        )
        for group in range(len(groups.firsts))
    ]
    values = [one or {} for one in read]
    if "unit" in fields:
        for one in values:
            one["unread"] = sorted(reader.unread(one).difference(PRICE_NOTES))
    found = {}
    for field in set().union(*values):
        each = [one.get(field) for one in values]
        found[field] = groups.spread(each, OBSERVATIONS.field(field).type)
        for source in amounts:
            is_from = [isinstance(one, _PlainAmount) and one.field == source for one in each]
            if any(is_from):
                found[field] = pc.if_else(groups.where(is_from), plain[source].values, found[field])
        if field in plain and field not in MONEY:
            found[field] = pc.coalesce(plain[field].values.cast(found[field].type), found[field])
    return found, groups.where([one is not None for one in read])


def _is_reduced(cells: Mapping[str, Cells], plain: dict[str, Plain]) -> pa.Array:
    """The one comparison of amounts. Where it cannot be made, neither of the two is left plain."""
    pair = ("price", "sale_price")
    is_known = np.logical_and.reduce(
        [mask(plain[f].values.is_valid()) | mask(cells[f].text.is_null()) for f in pair]
    ) | np.logical_or.reduce([cells[field].matches(r"0*(?:[.,]0+)?") for field in pair])
    plain |= {field: plain[field].only(is_known) for field in pair}
    return pc.greater(plain["price"].values, plain["sale_price"].values)


def _values(
    reader: RowReader, cells: Mapping[str, object], plain: Sequence[str], *, is_of_price: bool
) -> dict[str, Any] | None:
    """None if the row is to be read whole, so that its fault, note or error names its line."""
    values = reader.values(cells)
    if is_of_price:
        for field in filter(values.get, plain):
            number = _PlainAmount(values[field].number)
            number.field, values[field] = field, values[field]._replace(number=number)
        try:
            values, unreadable, _ = reader.priced(values)
        except PricelakeError:
            return None
        if unreadable or reader.lacks_currency(values):
            return None
    elif None in values.values():
        return None
    kept = {field: value for field, value in values.items() if isinstance(value, _PlainAmount)}
    fit_numbers(values)
    return None if "fault" in values else values | kept
