"""Writes one table's offers and costs into its shops' batches, a chunk at a time."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pricelake.core.offer import Reading
from pricelake.core.tables.rows import BY_CONVENTION, RowReader
from pricelake.core.tables.table import Row, Table
from pricelake.importing.cells import Mask, mask
from pricelake.importing.chunks import Chunk, chunks_of
from pricelake.importing.column_reader import read_columns, telling_rows
from pricelake.importing.offer_tables import OfferTable
from pricelake.importing.options import Options
from pricelake.importing.own_columns import CostReader, without_private_cells
from pricelake.importing.shops import rows_by_shop
from pricelake.lake.batch_writer import BatchWriter, observations
from pricelake.lake.schema import OBSERVATIONS, TIME, conformed

Shop = str | None
"""Its name in the site column, or None in a file of one shop."""

_UNREADABLE = "that cannot be read"


@dataclass
class TableWriter:
    offers: OfferTable
    file_name: str | None
    names: Mapping[str, str]
    """The names that a table without any keeps, by SKU."""
    writers: Mapping[Shop, BatchWriter]
    now: datetime
    cost_rows: list[pa.Table] = field(default_factory=list)

    def write(self, options: Mapping[Shop, Options]) -> Iterator[tuple[Shop, str]]:
        """Yields each shop's notes. Shops of one currency and locale are read together."""
        alike = defaultdict(list)
        for shop in self.writers:
            alike[options[shop].currency, options[shop].locale].append(shop)
        where = f" That is in sheet {self.offers.label!r}." if self.offers.label else ""
        for shops in alike.values():
            notes = [note + where for note in self._write_alike(shops, options[shops[0]])]
            yield from ((s, note) for s in shops for note in (*self.offers.table.notes, *notes))

    def _write_alike(self, shops: Collection[Shop], options: Options) -> list[str]:
        columns, own = self.offers.columns, self.offers.own_columns
        currency, locale, price_at = options.currency, options.locale, columns.get("price")
        learned = {name: at for name, at in columns.items() if name in BY_CONVENTION}
        reader = RowReader(self._telling(shops, learned), columns, currency, locale, self.now)
        of_costs = None
        if own:
            amounts = own if price_at is None else own | {"price": price_at}
            of_costs = CostReader(self._telling(shops, amounts), own, price_at, currency, locale)
        skipped, first = Counter[str](), dict[str, int]()
        for chunk, by_shop, chosen in self._chunks(shops):
            rows, faults = self._read(reader, chunk, chosen, is_dated=bool(options.observed_at))
            left_out = {at: row.skipped for at, row in chunk.marked.items() if row.skipped}
            if self.offers.has_only_costs:
                left_out |= dict.fromkeys(np.flatnonzero(faults).tolist(), _UNREADABLE)
            for position, why in sorted(left_out.items()):
                skipped[why] += 1
                first.setdefault(why, int(chunk.lines[position]))
            for shop, is_its in by_shop.items():
                writer = self.writers[shop]
                if garbled := int((is_its & ~chunk.unmarked).sum()):
                    writer.counts["garbled"] += garbled
                if not self.offers.has_only_costs:
                    writer.observe_many(rows if is_its.all() else rows.filter(is_its))
                if of_costs:
                    is_past = mask(pc.less_equal(rows["observed_at"], datetime.now(UTC)))
                    if (has_costs := is_its & ~faults & is_past).any():
                        of_costs.read(chunk, rows, has_costs, writer.batch_id)
                        writer.counts["costs"] += int(has_costs.sum())
                        writer.cover_many(rows["observed_at"].filter(has_costs))
        notes = [
            f"Skipped {count:,} row{'s' * (count > 1)} {why} (first at line {first[why]})."
            for why, count in skipped.items()
        ] + reader.notes()
        if of_costs:
            self.cost_rows.append(of_costs.rows())
            notes += of_costs.notes()
        return notes

    def _chunks(self, shops: Collection[Shop]) -> Iterator[tuple[Chunk, dict[Shop, Mask], Mask]]:
        """Each chunk, with the rows that are offers of each of these shops, and of any."""
        for chunk in chunks_of(self.offers.table):
            chosen, by_shop = np.zeros(len(chunk), bool), {}
            for shop, is_its in rows_by_shop(chunk, self.offers.shop_column).items():
                if shop in shops:
                    by_shop[shop], chosen = is_its, chosen | is_its
            yield chunk, by_shop, chosen

    def _telling(self, shops: Collection[Shop], columns: Mapping[str, int]) -> Table:
        def rows() -> Iterator[Row]:
            return telling_rows(((one, rows) for one, _, rows in self._chunks(shops)), columns)

        return replace(self.offers.table, rows=rows)

    def _read(
        self, reader: RowReader, chunk: Chunk, chosen: Mask, *, is_dated: bool
    ) -> tuple[pa.RecordBatch, Mask]:
        """An observation for each row, though only the chosen count, and which have a fault."""
        found, is_read = read_columns(reader, chunk, self.offers.columns)
        times = found.get("observed_at", pa.nulls(len(chunk), TIME))
        needs_date = "observed_at" in self.offers.columns and not is_dated
        if needs_date:
            is_read &= mask(times.is_valid())
        found["observed_at"] = times.fill_null(self.now)
        found["kind"] = pa.repeat("row", len(chunk))
        found["extractor"] = pa.repeat(self.offers.table.extractor, len(chunk))
        rows = conformed(pa.record_batch(found), OBSERVATIONS)
        faults = np.zeros(len(chunk), bool)
        if (is_whole := chosen & ~is_read).any():

            def readings() -> Iterator[tuple[Reading, datetime]]:
                for position, row in chunk.rows(is_whole):
                    reading, at = self._read_row(reader, row, needs_date)
                    faults[position] = bool(reading.fault)
                    yield reading, at

            order = np.where(is_whole, len(chunk) + is_whole.cumsum() - 1, np.arange(len(chunk)))
            rows = pa.concat_batches([rows, *observations(readings())]).take(order)
        label = self.offers.label
        source = f"{self.file_name}[{label}]" if label else f"{self.file_name}"
        lines = pa.array(chunk.lines).cast(pa.string())
        rows = _with(rows, "source", pc.binary_join_element_wise(source, lines, ":"))
        if self.names:
            known = [self.names.get(sku) or None for sku in rows["sku"].to_pylist()]
            rows = _with(rows, "name", pc.coalesce(pa.array(known, pa.string()), rows["name"]))
        return rows, faults

    def _read_row(self, reader: RowReader, row: Row, needs_date: bool) -> tuple[Reading, datetime]:
        reading, at = reader.read(row)
        # Among dated rows, an undated one would pass for today's price.
        if needs_date and not (at or reading.fault):
            reading = replace(reading, fault="no date (fill the cell, or give --observed-at)")
        if self.offers.is_private:
            read = {*self.offers.columns.values()}
            reading = without_private_cells(reading, row, self.offers.table, read)
        return reading, at or self.now


def _with(rows: pa.RecordBatch, name: str, values: pa.Array) -> pa.RecordBatch:
    return rows.set_column(rows.schema.get_field_index(name), name, values)
