"""One published build, and what a process keeps of it in memory."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cached_property
from typing import Any, TypeVar

import duckdb
from duckdb import DuckDBPyConnection

from pricelake.core.formatting import sql_literal
from pricelake.search.lookups import (
    AMONG,
    MOST_WITH_PREFIX,
    Array,
    Columns,
    HeldRows,
    Keyed,
    Lookup,
    Row,
    Taken,
    Value,
    read_rows,
)

FEW_USES = 10
"""Up to here, as in one command, only the rows that are needed are read."""
MOST_BYTES = 500_000_000
"""Of the queries that are held whole."""
MOST_CELLS = 1_000_000
"""Of the rows that are kept as Python values. Past that, they are all forgotten."""
FEW_CELLS = 500_000
"""A lookup with no more is held as Python values, which are quicker than Arrow's but larger."""
_CELL_BYTES = 100
_ROWS_AT_ONCE = 1_000_000

Key = TypeVar("Key", int, str)


class Snapshot:
    """Safe to share among threads. Queries are loaded whole by a thread that nothing waits for."""

    def __init__(self, db: DuckDBPyConnection) -> None:
        self._db = db
        self.uses = 0
        self.is_current = True
        self._values: defaultdict[Keyed, dict[Any, Any]] = defaultdict(dict)
        self._cells = 0
        self._held: dict[Keyed, Columns | HeldRows] = {}
        self._made: dict[Keyed, dict[Any, Any]] = {}
        self._room = MOST_BYTES
        self._loaders: dict[Keyed, threading.Thread] = {}
        self._one_loader = threading.Lock()
        self._beside_loader = threading.Lock()

    def cursor(self) -> DuckDBPyConnection:
        return self._db.cursor().execute("USE warehouse")

    @cached_property
    def tables(self) -> list[str]:
        """A warehouse lacks an upgrade's tables until its next build. Some are as work.NAME."""
        with self.cursor() as db:
            own = db.execute("SHOW TABLES FROM warehouse.main").fetchall()
            work = db.execute("SHOW TABLES FROM warehouse.work").fetchall()
        return [name for (name,) in own] + [f"work.{name}" for (name,) in work]

    @cached_property
    def column_names(self) -> set[tuple[str, str]]:
        """Each after its table's. Those of an upgrade, too, come with its next build."""
        with self.cursor() as db:
            return set(
                db.execute("SELECT table_name, column_name FROM duckdb_columns()").fetchall()
            )

    def columns(self, keyed: Keyed, keys: Array) -> Taken:
        if not isinstance(found := self._held.get(keyed), Columns):
            with self._turn(keyed):
                if not isinstance(found := self._held.get(keyed), Columns):
                    # A long list is parsed far quicker as one string.
                    among = f"{keyed.key} IN (SELECT unnest('{keys.tolist()}'::BIGINT[]))"
                    with self.cursor() as db:
                        found = Columns([db.execute(keyed.query.replace(AMONG, among))])
        return found.take(keys)

    def value(self, lookup: Lookup[Value], key: Key) -> Value:
        return self.values(lookup, [key])[key]

    def values(self, lookup: Lookup[Value], keys: Iterable[Key]) -> dict[Key, Value]:
        """Callers share these, and must not change them."""
        if (made := self._made.get(lookup)) is None:
            with self._turn(lookup):
                if (made := self._made.get(lookup)) is None:
                    return self._kept(lookup, list(keys))
        nothing = lookup.make([])
        return {key: made.get(key, nothing) for key in keys}

    def wait(self) -> None:
        """Until what has been asked for so far is held, or has proved too large."""
        for loader in list(self._loaders.values()):
            loader.join()

    def _kept(self, lookup: Lookup[Value], wanted: list[Key]) -> dict[Key, Value]:
        if self._cells > MOST_CELLS:
            self._values, self._cells = defaultdict(dict), 0
        known = self._values[lookup]
        if missing := {key for key in wanted if key not in known}:
            for key, rows in self._read(lookup, missing).items():
                self._cells += 4 + sum(map(len, rows))
                known[key] = lookup.make(rows)
        return {key: known[key] for key in wanted}

    def _read(self, lookup: Lookup[Value], keys: set[Key]) -> dict[Key, list[Row]]:
        if lookup.by_prefix:
            return {key: self._starting(lookup, str(key)) for key in keys}
        if isinstance(held := self._held.get(lookup), HeldRows):
            rows = held.of(keys)
        else:
            listed = (sql_literal(key) if isinstance(key, str) else f"{key:d}" for key in keys)
            rows = self._select(lookup, f"{lookup.key} IN ({', '.join(listed)})")
        found = _by_key(rows)
        return {key: found[key] for key in keys}

    def _starting(self, lookup: Lookup[Value], prefix: str) -> list[Row]:
        if isinstance(held := self._held.get(lookup), HeldRows):
            return held.starting(prefix)
        among = f"starts_with({lookup.key}, {sql_literal(prefix)})"
        return self._select(lookup, among, f" LIMIT {MOST_WITH_PREFIX}")

    def _select(self, lookup: Lookup[Value], among: str, limit: str = "") -> list[Row]:
        with self.cursor() as db:
            return read_rows(db, lookup.query.replace(AMONG, among) + limit, ())

    def _turn(self, keyed: Keyed) -> AbstractContextManager[object]:
        """Starts to load a query that is in regular use. Until that ends, its readers take turns.

        Dozens at once would leave the loader so little time that they kept themselves slow.
        """
        if self.uses > FEW_USES and keyed.most_rows and keyed not in self._loaders:
            loader = threading.Thread(target=self._load, args=[keyed], name="hold", daemon=False)
            if self._loaders.setdefault(keyed, loader) is loader:
                loader.start()
        is_loading = keyed in self._loaders and self._loaders[keyed].is_alive()
        return self._beside_loader if is_loading else nullcontext()

    def _load(self, keyed: Keyed) -> None:
        # A query that fails here is still run for each search, which reports the error.
        with self._one_loader, suppress(duckdb.Error, OSError), self.cursor() as db:
            if not (self.is_current and threading.main_thread().is_alive()):
                return
            counted = f"SELECT count(*) FROM (FROM {keyed.table} LIMIT {keyed.most_rows + 1})"
            if (rows := db.execute(counted).fetchall()[0][0]) > keyed.most_rows:
                return
            whole: Columns | HeldRows
            if isinstance(keyed, Lookup):
                whole = HeldRows(db.sql(keyed.query.replace(AMONG, "true")), self._room)
            else:
                whole = Columns(_in_ranges(db, keyed, 1 + rows // _ROWS_AT_ONCE))
            if whole.nbytes <= self._room:
                self._hold(keyed, whole)

    def _hold(self, keyed: Keyed, whole: Columns | HeldRows) -> None:
        self._room -= whole.nbytes
        if (
            isinstance(keyed, Lookup)
            and isinstance(whole, HeldRows)
            and not keyed.by_prefix
            and whole.cells <= min(FEW_CELLS, self._room / _CELL_BYTES)
        ):
            self._room -= _CELL_BYTES * whole.cells
            found = _by_key(whole.all())
            self._made[keyed] = {key: keyed.make(rows) for key, rows in found.items()}
        else:
            self._held[keyed] = whole


def _in_ranges(db: DuckDBPyConnection, keyed: Keyed, count: int) -> Iterator[DuckDBPyConnection]:
    """Sorting all rows at once would take several times the memory that holds them."""
    ends = f"SELECT coalesce(min({keyed.key}), 0), coalesce(max({keyed.key}), 0) FROM {keyed.table}"
    [(lowest, highest)] = db.execute(ends).fetchall()
    step = (highest - lowest) // count + 1
    for start in range(lowest, highest + 1, step):
        among = f"{keyed.key} BETWEEN {start} AND {min(start + step - 1, highest)}"
        yield db.execute(keyed.query.replace(AMONG, among))


def _by_key(rows: list[Row]) -> defaultdict[Any, list[Row]]:
    found = defaultdict(list)
    for row in rows:
        found[row.pop("key")].append(row)
    return found
