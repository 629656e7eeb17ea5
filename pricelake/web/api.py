"""The JSON API. A route's docstring is its description in the OpenAPI schema."""

from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query, Request
from pydantic import BaseModel

from pricelake.core.errors import PricelakeError
from pricelake.lake import search_log
from pricelake.search.request import MAX_QUERY
from pricelake.web import discovery, health, product, search, trends
from pricelake.web.published import Current
from pricelake.web.rows import Listing, Rows

ProductId = Annotated[int, Path(ge=0, lt=2**63)]


class Refusal(BaseModel):
    detail: str


async def _refuse_unknown(request: Request) -> None:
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
    dependencies=[Depends(_refuse_unknown)],
    generate_unique_id_function=lambda route: route.name,
    responses={
        "4XX": {"model": Refusal, "description": "400: a wrong parameter. 404: an unknown id."},
        503: {"model": Refusal, "description": "There is no warehouse yet."},
    },
)


@routes.get("/search")
def search_products(
    request: Request, warehouse: Current, asked: Annotated[search.Search, Query()]
) -> search.Found:
    """Products that match, each with its offers."""
    search_log.record(request.app.state.published.home, asked.q)
    return search.find(warehouse, asked)


@routes.get("/suggest")
def suggest(
    warehouse: Current, q: Annotated[str, Query(max_length=MAX_QUERY)] = ""
) -> search.Suggestions:
    """Ways to finish what has been typed."""
    return search.Suggestions(suggestions=warehouse.suggest(q))


@routes.get("/products/{product_id}")
def get_product(
    warehouse: Current, product_id: ProductId, asked: Annotated[product.HistoryAsked, Query()]
) -> product.Detail:
    """One product. An id that was merged away gives the product that took it in."""
    return product.read_product(warehouse, product_id, asked)


@routes.get("/price-index")
def get_price_index(
    warehouse: Current, asked: Annotated[trends.IndexAsked, Query()]
) -> trends.Index:
    """Each site's daily price index, for all that it sells or for one category."""
    return trends.read_index(warehouse, asked)


@routes.get("/movers")
def list_movers(
    warehouse: Current, asked: Annotated[trends.MoversAsked, Query()]
) -> Rows[trends.Mover]:
    """Products whose best price moved, the biggest move first."""
    return trends.read_movers(warehouse, asked)


@routes.get("/deals")
def list_deals(
    warehouse: Current, asked: Annotated[trends.DealsAsked, Query()]
) -> Rows[trends.Deal]:
    """Offers under their own lowest price of the 30 days before, the deepest first."""
    return trends.read_deals(warehouse, asked)


@routes.get("/discovery")
def get_discovery(
    warehouse: Current, asked: Annotated[discovery.TopicAsked, Query()]
) -> discovery.Discovery:
    """The sites found for a topic, the best first, and the harvest of its latest run."""
    return discovery.read_discovery(warehouse, asked)


@routes.get("/sites")
def get_sites(warehouse: Current) -> health.Health:
    """Each site's health, and the held batches that wait for a decision."""
    return health.read_health(warehouse)


@routes.get("/batches")
def list_batches(warehouse: Current, asked: Annotated[Listing, Query()]) -> Rows[health.Batch]:
    """Crawls and imports, newest first."""
    return health.read_batches(warehouse, asked)


@routes.get("/quarantine")
def list_quarantine(
    warehouse: Current, asked: Annotated[Listing, Query()]
) -> Rows[health.Rejection]:
    """Rows that validation rejected, newest first."""
    return health.read_quarantine(warehouse, asked)
