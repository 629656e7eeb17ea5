"""Read access to the published warehouse."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import duckdb
from duckdb import DuckDBPyConnection

from pricelake.core.errors import OldWarehouse, PricelakeError, StorageError, is_full_disk
from pricelake.core.formatting import sql_literal
from pricelake.lake.home import Home
from pricelake.search import ranking, related, suggestions
from pricelake.search.lookups import Row as Row
from pricelake.search.lookups import read_rows
from pricelake.search.matchers import match
from pricelake.search.products import Product
from pricelake.search.records import current_id, read_product
from pricelake.search.request import (
    MAX_LIMIT,
    Amount,
    Request,
    Results,
    Suggestions,
    check_range,
    check_text,
)
from pricelake.search.snapshot import Snapshot
from pricelake.search.vocabulary import Vocabulary


class Warehouse:
    """Safe to share among threads. Each call reads the latest published build."""

    def __init__(self, home: Home) -> None:
        self._path = home.warehouse
        self._lock = threading.Lock()
        self._snapshot: Snapshot | None = None
        self._opened: tuple[int, int] | None = None
        self._latest()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._replace(None)

    def sql(self, query: str, parameters: Sequence[object] = ()) -> list[Row]:
        """The rows of a query, as dicts. Times are in UTC."""
        with self.session() as db:
            return read_rows(db, query, parameters)

    @contextmanager
    def relation(self, query: str) -> Iterator[duckdb.DuckDBPyRelation]:
        """A query that runs as it is read, for a result too large to hold."""
        with self.session() as db:
            yield db.sql(query)

    @contextmanager
    def session(self) -> Iterator[DuckDBPyConnection]:
        """A cursor that stays on one build, and has temporary tables of its own."""
        with self._reading() as snapshot, snapshot.cursor() as db:
            yield db

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        """The latest build, for lookups by key. One that is used often answers from memory."""
        with self._reading() as snapshot:
            snapshot.uses += 1
            yield snapshot

    def tables(self) -> list[str]:
        """A warehouse lacks an upgrade's tables until its next build."""
        with self._reading() as snapshot:
            return [name for name in snapshot.tables if not name.startswith("work.")]

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        offset: int = 0,
        mode: str = "bm25",
        site: str | None = None,
        brand: str | None = None,
        min_price: Amount | None = None,
        max_price: Amount | None = None,
        in_stock: bool = False,
        condition: str | None = None,
        sort: str = "relevance",
        category: str | None = None,
    ) -> list[Product]:
        """The products that best match some words, each with the offers that pass the filters."""
        request = Request(
            query, limit, offset, mode, site, brand, min_price, max_price, in_stock, condition,
            sort, category,
        )  # fmt: skip
        with self._searching() as vocabulary:
            found = match(vocabulary, query, mode)
            return ranking.results(vocabulary, found, request, counts=False).products

    def results(
        self, query: str, limit: int = 10, *, counts: bool = True, **options: Any
    ) -> Results:
        """What `search` finds with the same arguments, with counts and the corrected query."""
        request = Request(query, limit, **options)
        with self._searching() as vocabulary:
            found = match(vocabulary, query, request.mode)
            return ranking.results(vocabulary, found, request, counts=counts)

    def suggest(self, prefix: str, limit: int = 8) -> list[str]:
        """Queries that finish what has been typed so far, without its typos."""
        check_text("query", prefix)
        check_range("limit", limit, 1, suggestions.MAX_SUGGESTIONS)
        with self._searching() as vocabulary:
            return suggestions.phrases(vocabulary, prefix, limit)

    def suggestions(self, prefix: str) -> Suggestions:
        """Queries, and the products that the first of them finds."""
        phrases = self.suggest(prefix, 6)
        with self._searching() as vocabulary:
            return Suggestions(phrases, suggestions.products(vocabulary, [*phrases, prefix][0]))

    def product(self, product_id: int) -> Product | None:
        """The product with this id, or the one that it was merged into."""
        with self.snapshot() as snapshot:
            return read_product(snapshot, product_id)

    def alternatives(self, product_id: int, k: int = 5) -> list[Product]:
        """The k other products most like this one, nearest first. An unknown id has none."""
        check_range("number of alternatives", k, 1, MAX_LIMIT)
        with self._searching() as vocabulary:
            product = read_product(vocabulary.snapshot, product_id)
            return related.alternatives(vocabulary, product, k) if product else []

    def current_id(self, kind: str, given: int) -> int:
        """The id of an "offer" or a "product", or of the one that it was merged into."""
        with self.snapshot() as snapshot:
            return current_id(snapshot, kind, given)

    @contextmanager
    def _searching(self) -> Iterator[Vocabulary]:
        try:
            with self.snapshot() as snapshot:
                yield Vocabulary(snapshot)
        except (duckdb.CatalogException, duckdb.BinderException) as error:
            raise OldWarehouse from error

    @contextmanager
    def _reading(self) -> Iterator[Snapshot]:
        """The latest build. Damage shows only here, as DuckDB checks each block as it reads it."""
        snapshot = self._latest()
        try:
            yield snapshot
        except duckdb.IOException as error:
            cause = str(error).splitlines()[0]
            if is_full_disk(error):
                raise StorageError(
                    "There is no space left for the result. Free some, and run it again."
                ) from error
            if "Corrupt database" not in cause and str(self._path) not in cause:
                raise
            raise PricelakeError(
                f"{self._path} is damaged ({cause}). `pricelake build` puts it back."
            ) from error

    def _latest(self) -> Snapshot:
        try:
            file = self._path.stat()
        except NotADirectoryError:
            raise PricelakeError(f"{self._path.parent} is a file. Give the home folder.") from None
        except FileNotFoundError:
            raise PricelakeError(
                f"There is no warehouse at {self._path} yet. Start with `pricelake add URL` and "
                "`pricelake run`, or `pricelake import FILE --site NAME`."
            ) from None
        with self._lock:
            if self._snapshot and self._opened == (file.st_ino, file.st_mtime_ns):
                return self._snapshot
            self._replace(snapshot := Snapshot(self._attach()))
            self._opened = file.st_ino, file.st_mtime_ns
            return snapshot

    def _replace(self, snapshot: Snapshot | None) -> None:
        """The old one's connection closes by itself once the queries still on it have ended."""
        if self._snapshot:
            self._snapshot.is_current = False
        self._snapshot = snapshot

    def _attach(self) -> DuckDBPyConnection:
        # duckdb.connect(path) would hand back the replaced file if this process still has it open.
        db = duckdb.connect(config={"autoinstall_known_extensions": False})
        try:
            return db.execute(f"ATTACH {sql_literal(str(self._path))} AS warehouse (READ_ONLY)")
        except duckdb.Error as error:
            raise PricelakeError(
                f"Cannot open the warehouse: {error}\nIf another program has it open, open it "
                f"read-only there. If {self._path} is damaged, `pricelake build` puts it back."
            ) from error
