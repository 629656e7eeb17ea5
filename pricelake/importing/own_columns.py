"""The columns that only your own catalogue has. No note or error here quotes one of their cells."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from pricelake.core.errors import PricelakeError
from pricelake.core.offer import Reading
from pricelake.core.tables import amounts, headers
from pricelake.core.tables.amounts import Amount
from pricelake.core.tables.conventions import Convention
from pricelake.core.tables.rows import is_empty
from pricelake.core.tables.table import Row, Table
from pricelake.importing import plain_cells
from pricelake.importing.cells import Mask, grouped, mask
from pricelake.importing.chunks import Chunk
from pricelake.importing.price_columns import says
from pricelake.lake import costs
from pricelake.lake.schema import MONEY

_LARGEST = 10**13
_STEP = Decimal("0.0001")
_ITEM = ["batch_id", "observed_at", "sku", "name", "variant", "field"]


def is_private(header: str) -> bool:
    """Whether a column that is not read as part of an offer may give a cost away."""
    return says(header, "cost") or says(header, "margin") or headers.names_own_field(header)


def without_private_cells(reading: Reading, row: Row, table: Table, read: set[int]) -> Reading:
    """Keep only the source's cells in the columns `read`. A garbled row's could be in any."""
    if reading.raw is None or row.fault:
        return replace(reading, raw=None) if row.fault else reading
    cells = {table.headers[at]: str(row.cells[at]) for at in sorted(read)}
    return replace(reading, raw=orjson.dumps(cells).decode())


class CostReader:
    """Making one reads the whole table, to learn how its numbers are written."""

    def __init__(
        self,
        table: Table,
        columns: Mapping[str, int],
        price_at: int | None,
        currency: str | None,
        locale: str | None,
    ) -> None:
        self._table, self._columns, self._currency, self._locale = table, columns, currency, locale
        self._pieces = [costs.SCHEMA.empty_table()]
        self._dropped: Counter[tuple[str, str]] = Counter()
        self._first_dropped: dict[tuple[str, str], int] = {}
        self._signs = {at: headers.currency_sign(table.headers[at]) for at in columns.values()}
        of_locale = amounts.decimal_mark(locale) if locale else None
        self._conventions: dict[int, Convention[Amount]] = {
            at: Convention(table.headers[at], of_locale)
            for at in (*columns.values(), price_at)
            if at is not None
        }
        for row in table.rows():
            for at, convention in () if row.fault or row.skipped else self._conventions.items():
                convention.see(amounts.meanings(row.cells[at]), row.line, row.cells[at])
        shown = set[str]().union(*(each.shown for each in self._conventions.values()))
        for at in columns.values():
            convention = self._conventions[at]
            if not convention.shown and len(shown) == 1:
                convention.shown = shown
            if convention.doubt:
                line = convention.doubt.partition(":")[0]
                convention.doubt = (
                    f"{line}: a number in column {convention.header!r} reads two ways"
                )
            convention.settle()

    def read(self, chunk: Chunk, offers: pa.RecordBatch, chosen: Mask, batch_id: str) -> None:
        """Keep the figures of the chosen rows. `offers` has the observation of each row."""
        names = pc.if_else(offers["sku"].is_null(), offers["name"], None)
        is_known = mask(pc.coalesce(offers["sku"], names).is_valid())
        place = [pa.repeat(batch_id, len(chunk)), chunk.lines, offers["observed_at"]]
        item = [offers["sku"], names, offers["variant"]]
        dropped = []
        for number, (field, at) in enumerate(self._columns.items()):
            cells = chunk.columns[at]
            plain = plain_cells.amounts(cells)
            groups = grouped(chosen, is_known, offers["currency"], *plain.keys(cells))
            sizes, currencies = np.bincount(groups.numbers), offers["currency"].take(groups.firsts)
            read: list[dict[str, object]] = [{} for _ in groups.firsts]
            firsts = zip(cells.at(groups.firsts), currencies.to_pylist(), strict=True)
            for group, (cell, currency) in enumerate(firsts):
                if not chosen[first := groups.firsts[group]]:
                    continue
                try:
                    if not is_known[first]:
                        raise ValueError("the row has no SKU")
                    read[group] = self._cell(field, at, cell, currency or self._currency)
                except ValueError as why:
                    dropped.append((first, number, field, str(why), int(sizes[group])))
            values = groups.spread([one.get("value") for one in read], MONEY)
            figure = [
                pa.repeat(field, len(chunk)),
                pc.coalesce(plain.values, values),
                groups.spread([one.get("currency") for one in read], pa.string()),
            ]
            is_read = groups.where([bool(one) for one in read])
            rows = pa.table([*place, *item, *figure], schema=costs.SCHEMA)
            self._pieces.append(rows.filter(is_read))
        for first, _, field, reason, count in sorted(dropped):
            self._drop(field, reason, int(chunk.lines[first]), count)

    def rows(self) -> pa.Table:
        """One for each item, field and time. A repeated item must not contradict itself."""
        cells = pa.concat_tables(self._pieces)
        said = ("value", "currency")
        items = cells.group_by(_ITEM, use_threads=False).aggregate(
            [("row", "min"), *((name, how) for name in said for how in ("min", "count_distinct"))]
        )
        items = items.sort_by([("row_min", "ascending"), ("field", "ascending")])
        differ = (pc.field("value_count_distinct") > 1) | (pc.field("currency_count_distinct") > 1)
        for item in items.filter(differ).to_pylist():
            self._drop(item["field"], "a later row of the item disagrees", item["row_min"])
        names = {f"{name}_min": name for name in ("row", *said)}
        return items.filter(~differ).rename_columns(names).select(costs.SCHEMA.names)

    def notes(self) -> Iterator[str]:
        for (field, why), count in self._dropped.items():
            yield (
                f"Left {field} as it was for {count:,} row{'s' * (count > 1)}, where {why} "
                f"(first at line {self._first_dropped[field, why]})."
            )

    def _drop(self, field: str, why: str, line: int, count: int = 1) -> None:
        self._dropped[field, why] += count
        self._first_dropped[field, why] = min(line, self._first_dropped.get((field, why), line))

    def _cell(self, field: str, at: int, cell: object, currency: str | None) -> dict[str, object]:
        if is_empty(cell):
            return {"value": None, "currency": None}
        amount = self._conventions[at].read(amounts.meanings(cell))
        if amount is None or not 0 <= amount.number < _LARGEST:
            raise ValueError("the cell is not a number of 0 or more")
        value = amount.number.quantize(_STEP)
        if field == "units_sold":
            if amount.sign:
                raise ValueError("the cell is not a number of 0 or more")
            return {"value": value, "currency": None}
        if sign := amount.sign or self._signs[at]:
            try:
                currency = amounts.currency_of(sign, currency, self._locale)
            except PricelakeError:
                currency = None
            if not currency:
                raise ValueError("the cell's currency is unclear")
        return {"value": value or None, "currency": currency if value else None}
