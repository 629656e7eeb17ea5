"""Queries by key, whose rows a search reads from DuckDB or from memory, to the same effect."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar

import numpy as np
from duckdb import DuckDBPyConnection, DuckDBPyRelation
from numpy.typing import NDArray

Row = dict[str, Any]
Array = NDArray[Any]
Value = TypeVar("Value", covariant=True)

AMONG = "$among"
"""Stands in a query for the condition that picks some keys."""
MOST_WITH_PREFIX = 5000


@dataclass(frozen=True)
class Keyed:
    """A query whose first column is `key`. As it is, it gives NumPy arrays: see `Columns`."""

    key: str
    query: str
    table: str
    most_rows: int
    """The query is run for all keys, and held in memory, only if `table` has no more than this."""


@dataclass(frozen=True)
class Lookup(Keyed, Generic[Value]):
    """One that gives Python values."""

    make: Callable[[list[Row]], Value]
    """The value of one key, from its rows in the query's order. There may be none."""
    by_prefix: bool = False
    """Whether a key stands for the first MOST_WITH_PREFIX rows whose keys begin with it."""


class Columns:
    """A query's result, which must be in the order of its integer keys and have no NULL.

    A column of text holds each value's place in its sorted `names`, of which the first is "".
    """

    def __init__(self, results: Iterable[DuckDBPyConnection]) -> None:
        """From one or more results, for rising ranges of keys."""
        keys, starts, size, parts = [], [], 0, defaultdict(list)
        for result in results:
            (_, own), *others = result.fetchnumpy().items()
            distinct, begins = runs(np.asarray(own))
            keys.append(distinct)
            starts.append(size + begins)
            size += len(own)
            for name, array in others:
                parts[name].append(np.asarray(array))
        self._keys, self._starts = np.concatenate(keys), np.concatenate([*starts, [size]])
        self._arrays = {name: np.concatenate(parts.pop(name)) for name in list(parts)}
        self.names: dict[str, list[str]] = {}
        for name, array in self._arrays.items():
            if array.dtype == object:
                self.names[name] = sorted({"", *array})
                places = {text: place for place, text in enumerate(self.names[name])}
                self._arrays[name] = np.fromiter(map(places.get, array), np.int32, len(array))

    @property
    def nbytes(self) -> int:
        arrays = (self._keys, self._starts, *self._arrays.values())
        texts = (len(text) + 60 for names in self.names.values() for text in names)
        return sum(array.nbytes for array in arrays) + sum(texts)

    def take(self, keys: Array) -> "Taken":
        first = self._starts[self._keys.searchsorted(keys)]
        ends = self._starts[self._keys.searchsorted(keys, "right")]
        return Taken(self._arrays, self.names, *_ranges(first, ends))


@dataclass(frozen=True)
class Taken:
    """The rows of some keys, in the order in which those were asked for."""

    _arrays: dict[str, Array]
    names: dict[str, list[str]]
    owner: Array
    """For each row, the place of its key among those asked for."""
    _rows: Array

    def __getitem__(self, column: str) -> Array:
        found: Array = self._arrays[column][self._rows]
        return found

    def has(self, column: str, texts: Iterable[str]) -> Array:
        names = self.names[column]
        wanted = np.zeros(len(names), bool)
        for text in texts:
            if (place := bisect_left(names, text)) < len(names) and names[place] == text:
                wanted[place] = True
        return wanted[self[column]]


class HeldRows:
    """All of a lookup's rows, as an Arrow table. Only those asked for become Python values."""

    def __init__(self, result: DuckDBPyRelation, most_bytes: int) -> None:
        import pyarrow as pa

        reader: Any = result.to_arrow_reader(20_000)
        batches, self.nbytes, self.cells = [], 0, 0
        hashes = [np.empty(0, np.int64)]
        for batch in reader:
            self.nbytes += batch.nbytes + 16 * len(batch)
            if self.nbytes > most_bytes:
                return
            batches.append(batch)
            hashes.append(np.fromiter(map(hash, batch.column(0).to_pylist()), np.int64))
        table = pa.Table.from_batches(batches, reader.schema).combine_chunks()
        self.cells = table.num_rows * table.num_columns
        # Each column takes time, and shops leave many empty.
        empty = [n for n in table.column_names[1:] if table[n].null_count == len(table)]
        self._table, self._blank = table.drop_columns(empty), dict.fromkeys(empty)
        self._times = [one.name for one in self._table.schema if pa.types.is_timestamp(one.type)]
        self._names = self._table.column_names
        self._order = np.concatenate(hashes).argsort(kind="stable")
        self._hashes = np.concatenate(hashes)[self._order]

    def all(self) -> list[Row]:
        return self._rows(self._table)

    def of(self, keys: Collection[object]) -> list[Row]:
        """With those of any other key that has the same hash."""
        hashes = np.fromiter(set(map(hash, keys)), np.int64)
        first, ends = self._hashes.searchsorted(hashes), self._hashes.searchsorted(hashes, "right")
        _, rows = _ranges(first, ends)
        return self._rows(self._table.take(self._order[rows])) if len(rows) else []

    def starting(self, prefix: str) -> list[Row]:
        import pyarrow.compute as pc

        found = self._table.filter(pc.starts_with(self._table.column(0), prefix))
        return self._rows(found.slice(0, MOST_WITH_PREFIX))

    def _rows(self, table: Any) -> list[Row]:
        columns = dict(zip(self._names, (one.to_pylist() for one in table.columns), strict=True))
        columns |= {name: map(_in_utc, columns[name]) for name in self._times}
        rows = zip(*columns.values(), strict=True)
        return [dict(zip(self._names, row, strict=True), **self._blank) for row in rows]


def runs(ordered: Array) -> tuple[Array, Array]:
    """The distinct values of a sorted array, and where each begins."""
    begins = np.ones(len(ordered), bool)
    begins[1:] = ordered[1:] != ordered[:-1]
    [starts] = begins.nonzero()
    return ordered[starts], starts


def read_rows(db: DuckDBPyConnection, query: str, parameters: Sequence[object]) -> list[Row]:
    result = db.execute(query, parameters)
    names = [column[0] for column in result.description]
    return [dict(zip(names, map(_in_utc, row), strict=True)) for row in result.fetchall()]


def _in_utc(value: object) -> object:
    return value.replace(tzinfo=value.tzinfo or UTC) if isinstance(value, datetime) else value


def _ranges(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Every number of these ranges, and before it the range that each is from."""
    sizes = ends - starts
    owner = np.arange(len(sizes)).repeat(sizes)
    return owner, np.arange(len(owner)) + (ends - sizes.cumsum()).repeat(sizes)
