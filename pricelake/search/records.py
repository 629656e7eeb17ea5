"""The warehouse's rows as Python values."""

import operator
from dataclasses import fields

from pricelake.core.formatting import sql_columns, sql_literal
from pricelake.search.lookups import Lookup, Row
from pricelake.search.products import Product, SiteOffer
from pricelake.search.snapshot import Snapshot

MOST_OFFERS = 300_000
"""With more, whole rows are not held in memory."""


def _listed(rows: list[Row]) -> list[SiteOffer]:
    return [SiteOffer(**row) for row in rows if row.pop("status") == "listed"]


_NO_COLUMN = ("offers", "cheaper_offer", "close_match")
_PRODUCT = [field.name for field in fields(Product) if field.name not in _NO_COLUMN]
# One plain filter a query, and no join: anything more, and DuckDB scans in place of its index.
_PRODUCTS = Lookup(
    "product_id",
    f"SELECT product_id AS key, best_offer_id, {', '.join(_PRODUCT)} FROM products WHERE $among",
    "products",
    MOST_OFFERS,
    list,
)
_OFFERS = Lookup(
    "product_id",
    f"""SELECT product_id AS key, status, {sql_columns(field.name for field in fields(SiteOffer))}
    FROM offers WHERE $among
    ORDER BY NOT fresh, flag IS NOT NULL, base_price, currency, price, offer_id""",
    "offers",
    MOST_OFFERS,
    _listed,
)


def read_products(snapshot: Snapshot, ids: list[int]) -> list[Product]:
    offers = snapshot.values(_OFFERS, ids)
    products = snapshot.values(_PRODUCTS, ids)
    return [_product(row, offers[one]) for one in ids for row in products[one]]


def _product(row: Row, offers: list[SiteOffer]) -> Product:
    own = row.copy()
    best = own.pop("best_offer_id")
    return Product(**own, offers=sorted(offers, key=lambda offer: offer.offer_id != best))


def read_product(snapshot: Snapshot, product_id: int) -> Product | None:
    if not 0 <= operator.index(product_id) < 2**63:
        return None
    return next(iter(read_products(snapshot, [current_id(snapshot, "product", product_id)])), None)


def current_id(snapshot: Snapshot, kind: str, given: int) -> int:
    query = f"SELECT old_id AS key, id FROM id_aliases WHERE kind = {sql_literal(kind)} AND $among"
    aliases = Lookup("old_id", query, "id_aliases", MOST_OFFERS, list)
    given = operator.index(given)
    return next((row["id"] for row in snapshot.value(aliases, given)), given)
