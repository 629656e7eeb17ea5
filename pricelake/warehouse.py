"""Read access to the published warehouse."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Self

from lake.errors import PricelakeError
from lake.home import Home
from pricelake.products import Product, SiteOffer

if TYPE_CHECKING:
    import duckdb

Row = dict[str, Any]

_PRODUCT = ", ".join(field.name for field in fields(Product) if field.name != "offers")
_OFFER = ", ".join(f"o.{field.name}" for field in fields(SiteOffer))


class Warehouse:
    """Safe to share among threads. Each call reads the latest published build."""

    def __init__(self, home: Home) -> None:
        self._path = home.warehouse
        self._lock = threading.Lock()
        self._db: duckdb.DuckDBPyConnection | None = None
        self._opened: tuple[int, int] | None = None
        self._cursor().close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._db = self._opened = None

    def sql(self, query: str, parameters: Sequence[object] = ()) -> list[Row]:
        """The rows of a query, as dicts. Times are in UTC."""
        with self._cursor() as db:
            return _rows(db, query, parameters)

    def search(self, query: str, limit: int = 10) -> list[Product]:
        """The products that best match some words, best first. A typo is forgiven."""
        from pricelake.search import rank

        with self._cursor() as db:
            return _products(db, rank(db, query, limit))

    def _cursor(self) -> "duckdb.DuckDBPyConnection":
        try:
            file = self._path.stat()
        except FileNotFoundError:
            raise PricelakeError(
                f"There is no warehouse at {self._path} yet. Start with `pricelake add URL` and "
                "`pricelake run`, or `pricelake import FILE --site NAME`."
            ) from None
        with self._lock:
            if self._db is None or self._opened != (file.st_ino, file.st_mtime_ns):
                # The old connection closes by itself once the queries still on it have ended.
                self._db, self._opened = self._attach(), (file.st_ino, file.st_mtime_ns)
            return self._db.cursor().execute("USE warehouse")

    def _attach(self) -> "duckdb.DuckDBPyConnection":
        import duckdb

        # duckdb.connect(path) would hand back the replaced file if this process still has it open.
        db = duckdb.connect(config={"autoinstall_known_extensions": False})
        quoted = str(self._path).replace("'", "''")
        try:
            return db.execute(f"ATTACH '{quoted}' AS warehouse (READ_ONLY)")
        except duckdb.Error as error:
            raise PricelakeError(
                f"Cannot open the warehouse: {error}\nIf another program has it open, open it "
                "read-only there. `pricelake build --full` makes it anew."
            ) from error


def _rows(db: "duckdb.DuckDBPyConnection", query: str, parameters: Sequence[object]) -> list[Row]:
    result = db.execute(query, parameters)
    names = [column[0] for column in result.description]
    return [dict(zip(names, map(_in_utc, row), strict=True)) for row in result.fetchall()]


def _in_utc(value: object) -> object:
    return value.replace(tzinfo=value.tzinfo or UTC) if isinstance(value, datetime) else value


def _products(db: "duckdb.DuckDBPyConnection", ids: list[int]) -> list[Product]:
    if not ids:
        return []
    among = f"product_id IN ({', '.join(map(str, ids))})"
    offers = defaultdict(list)
    listed = f"""
        SELECT product_id, {_OFFER} FROM offers o JOIN products p USING (product_id)
        WHERE {among} AND status = 'listed'
        ORDER BY offer_id IS DISTINCT FROM best_offer_id, NOT fresh, o.currency <> p.currency,
            o.currency, price, offer_id"""
    for row in _rows(db, listed, ()):
        offers[row.pop("product_id")].append(SiteOffer(**row))
    rows = _rows(db, f"SELECT {_PRODUCT} FROM products WHERE {among}", ())
    products = [Product(**row, offers=offers[row["product_id"]]) for row in rows]
    return sorted(products, key=lambda product: ids.index(product.product_id))
