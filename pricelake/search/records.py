"""The warehouse's rows as Python values."""

import operator
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from pricelake.products import Product, SiteOffer

if TYPE_CHECKING:
    import duckdb

Row = dict[str, Any]

_PRODUCT = ", ".join(field.name for field in fields(Product) if field.name != "offers")
_OFFER = ", ".join(f"o.{field.name}" for field in fields(SiteOffer))


def read_rows(
    db: "duckdb.DuckDBPyConnection", query: str, parameters: Sequence[object]
) -> list[Row]:
    result = db.execute(query, parameters)
    names = [column[0] for column in result.description]
    return [dict(zip(names, map(_in_utc, row), strict=True)) for row in result.fetchall()]


def _in_utc(value: object) -> object:
    return value.replace(tzinfo=value.tzinfo or UTC) if isinstance(value, datetime) else value


def read_products(db: "duckdb.DuckDBPyConnection", ids: list[int]) -> list[Product]:
    if not ids:
        return []
    among = f"product_id IN ({', '.join(map(str, ids))})"
    offers = defaultdict(list)
    listed = f"""
        SELECT product_id, {_OFFER} FROM offers o JOIN products p USING (product_id)
        WHERE {among} AND status = 'listed'
        ORDER BY offer_id IS DISTINCT FROM best_offer_id, NOT fresh, o.currency <> p.currency,
            o.currency, price, offer_id"""
    for row in read_rows(db, listed, ()):
        offers[row.pop("product_id")].append(SiteOffer(**row))
    rows = read_rows(db, f"SELECT {_PRODUCT} FROM products WHERE {among}", ())
    products = [Product(**row, offers=offers[row["product_id"]]) for row in rows]
    return sorted(products, key=lambda product: ids.index(product.product_id))


def read_product(db: "duckdb.DuckDBPyConnection", product_id: int) -> Product | None:
    if not 0 <= operator.index(product_id) < 2**63:
        return None
    merged = db.execute(
        f"SELECT id FROM id_aliases WHERE kind = 'product' AND old_id = {product_id:d}"
    )
    return next(iter(read_products(db, [*(merged.fetchone() or [product_id])])), None)
