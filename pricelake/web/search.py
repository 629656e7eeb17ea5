"""A search, as a query string asks for it, and what the start page shows instead."""

from datetime import datetime
from decimal import Decimal
from typing import Annotated

from fastapi import Query, Request
from pydantic import BaseModel, Field

from pricelake.lake import search_log
from pricelake.search.products import Product
from pricelake.search.request import CONDITIONS, MAX_OFFSET, MAX_QUERY, MODES, SORTS
from pricelake.search.warehouse import Warehouse
from pricelake.web.published import Current
from pricelake.web.queries import MAX_LIMIT, FromQuery, Params, select


class SearchParams(Params):
    q: str = Field(default="", max_length=MAX_QUERY, description="Words, a model or a barcode.")
    limit: int = Field(default=20, ge=1, le=MAX_LIMIT)
    offset: int = Field(default=0, ge=0, le=MAX_OFFSET)
    sort: str = Field(default="relevance", json_schema_extra={"enum": [*SORTS]})
    mode: str = Field(default="bm25", json_schema_extra={"enum": [*MODES]})
    site: str | None = None
    brand: str | None = None
    min_price: Decimal | None = None
    max_price: Decimal | None = None
    in_stock: bool = False
    condition: str | None = Field(default=None, json_schema_extra={"enum": [*CONDITIONS]})


class SearchResults(BaseModel):
    total: int
    offset: int
    limit: int
    corrected: str | None = Field(description="The query as understood, if it was misspelled.")
    products: list[Product]
    sites: dict[str, int] = Field(description="How many products each site would give as a filter.")
    brands: dict[str, int]


class Suggestions(BaseModel):
    suggestions: list[str]


class Overview(BaseModel):
    products: int
    offers: int
    sites: int
    last_seen: datetime | None
    brands: list[str]


_OVERVIEW = """
    FROM (
        SELECT
            coalesce(sum(offers), 0) AS offers, count(*) FILTER (offers > 0) AS sites,
            max(last_good_at) AS last_seen
        FROM site_health
    ),
    (SELECT count(*) AS products FROM products WHERE offer_count > 0),
    (
        SELECT coalesce(list(brand ORDER BY size DESC, brand)[:6], []) AS brands
        FROM (
            SELECT brand, count(*) AS size FROM products
            WHERE offer_count > 0 AND length(brand) <= 30 GROUP BY brand
        )
    )"""


def search_products(
    request: Request, warehouse: Current, params: FromQuery[SearchParams]
) -> SearchResults:
    """Products that match, each with its offers."""
    search_log.record(request.app.state.published.home, params.q)
    results = warehouse.results(params.q, **params.model_dump(exclude={"q"}))
    return SearchResults(offset=params.offset, limit=params.limit, **vars(results))


def suggest(warehouse: Current, q: Annotated[str, Query(max_length=MAX_QUERY)] = "") -> Suggestions:
    """Ways to finish what has been typed."""
    return Suggestions(suggestions=warehouse.suggest(q))


def read_overview(warehouse: Warehouse) -> Overview:
    return select(warehouse, Overview, _OVERVIEW)[0]
