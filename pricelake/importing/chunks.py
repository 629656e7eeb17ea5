"""A table as chunks of columns, which is how an import reads it, in bounded memory."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np

from pricelake.core.tables.table import Row, Table
from pricelake.importing.cells import Cells, Mask, Positions

CHUNK_ROWS = 25_000
CHUNK_BYTES = 8 << 20
LOOSE_ROWS = 2000
"""So many at a time are Python objects, which take several times the memory of Arrow's columns."""


@dataclass(frozen=True)
class Chunk:
    lines: Positions
    columns: Sequence[Cells]
    marked: Mapping[int, Row] = field(default_factory=dict)
    """By position, the rows that have a fault or are skipped. `columns` need not hold them."""

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def unmarked(self) -> Mask:
        found = np.ones(len(self), bool)
        found[list(self.marked)] = False
        return found

    def rows(self, chosen: Mask | None = None) -> Iterator[tuple[int, Row]]:
        """Each chosen row, after its position."""
        positions = np.arange(len(self)) if chosen is None else np.flatnonzero(chosen)
        for start in range(0, len(positions), LOOSE_ROWS):
            some = positions[start : start + LOOSE_ROWS]
            records = zip(*(column.at(some) for column in self.columns), strict=True)
            lines = self.lines[some].tolist()
            for position, line, cells in zip(some.tolist(), lines, records, strict=True):
                yield position, self.marked.get(position) or Row(line, cells)


@dataclass(frozen=True)
class ChunkedRows:
    """The `rows` of a Table that has its chunks without making each row a Python object."""

    chunks: Callable[[], Iterator[Chunk]]

    def __call__(self) -> Iterator[Row]:
        return (row for chunk in self.chunks() for _, row in chunk.rows())


def chunks_of(table: Table) -> Iterator[Chunk]:
    """None is empty."""
    if isinstance(table.rows, ChunkedRows):
        return table.rows.chunks()
    return chunked(table.rows(), len(table.headers))


def chunked(rows: Iterable[Row], width: int) -> Iterator[Chunk]:
    rest, blank = iter(rows), [None] * width
    while some := list(islice(rest, LOOSE_ROWS)):
        columns = zip(*(blank if row.fault else row.cells for row in some), strict=True)
        marked = {position: row for position, row in enumerate(some) if row.fault or row.skipped}
        yield Chunk(np.array([row.line for row in some]), [*map(Cells, columns)], marked)
