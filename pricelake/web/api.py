"""The JSON API. A route's docstring is its description in the OpenAPI schema."""

from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query, Request
from pydantic import BaseModel

from pricelake.core.errors import PricelakeError
from pricelake.lake import search_log
from pricelake.search.request import MAX_QUERY
from pricelake.web import discovery, health, product, search, trends
from pricelake.web.published import Current
from pricelake.web.queries import FromQuery, Rows, SiteParams

ProductId = Annotated[int, Path(ge=0, lt=2**63)]


class Error(BaseModel):
    detail: str


async def _reject_unknown_params(request: Request) -> None:
    """A mistyped filter must not pass for one that was applied."""
    operations = (path["get"] for path in request.app.openapi()["paths"].values())
    (operation,) = (one for one in operations if one["operationId"] == request.scope["route"].name)
    known = [one["name"] for one in operation.get("parameters", []) if one["in"] == "query"]
    for name in request.query_params:
        if name not in known:
            raise PricelakeError(
                f"There is no parameter {name[:40]!r}. It takes: {', '.join(known) or 'none'}."
            )


routes = APIRouter(
    dependencies=[Depends(_reject_unknown_params)],
    generate_unique_id_function=lambda route: route.name,
    responses={
        "4XX": {"model": Error, "description": "400: a wrong parameter. 404: an unknown id."},
        503: {"model": Error, "description": "There is no warehouse yet."},
    },
)


@routes.get("/search")
def search_products(
    request: Request, warehouse: Current, params: FromQuery[search.SearchParams]
) -> search.SearchResults:
    """Products that match, each with its offers."""
    search_log.record(request.app.state.published.home, params.q)
    return search.find(warehouse, params)


@routes.get("/suggest")
def suggest(
    warehouse: Current, q: Annotated[str, Query(max_length=MAX_QUERY)] = ""
) -> search.Suggestions:
    """Ways to finish what has been typed."""
    return search.Suggestions(suggestions=warehouse.suggest(q))


@routes.get("/products/{product_id}")
def get_product(
    warehouse: Current, product_id: ProductId, params: FromQuery[product.HistoryParams]
) -> product.ProductDetail:
    """One product. An id that was merged away gives the product that took it in."""
    return product.read_product(warehouse, product_id, params)


@routes.get("/price-index")
def get_price_index(warehouse: Current, params: FromQuery[trends.IndexParams]) -> trends.Index:
    """Each site's daily price index, for all that it sells or for one category."""
    return trends.read_index(warehouse, params)


@routes.get("/movers")
def list_movers(warehouse: Current, params: FromQuery[trends.MoversParams]) -> Rows[trends.Mover]:
    """Products whose best price moved, the biggest move first."""
    return trends.read_movers(warehouse, params)


@routes.get("/deals")
def list_deals(warehouse: Current, params: FromQuery[trends.DealsParams]) -> Rows[trends.Deal]:
    """Offers under their own lowest price of the 30 days before, the deepest first."""
    return trends.read_deals(warehouse, params)


@routes.get("/discovery")
def get_discovery(
    warehouse: Current, params: FromQuery[discovery.TopicParams]
) -> discovery.Discovery:
    """The sites found for a topic, the best first, and the harvest of its latest run."""
    return discovery.read_discovery(warehouse, params)


@routes.get("/sites")
def get_sites(warehouse: Current) -> health.Health:
    """Each site's health, and the held batches that wait for a decision."""
    return health.read_health(warehouse)


@routes.get("/batches")
def list_batches(warehouse: Current, params: FromQuery[SiteParams]) -> Rows[health.Batch]:
    """Crawls and imports, newest first."""
    return health.read_batches(warehouse, params)


@routes.get("/quarantine")
def list_quarantine(
    warehouse: Current, params: FromQuery[SiteParams]
) -> Rows[health.QuarantinedRow]:
    """Rows that validation rejected, newest first."""
    return health.read_quarantine(warehouse, params)
