"""The HTML pages."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from pricelake.config.known_hosts import KnownHosts
from pricelake.core.errors import OldWarehouse
from pricelake.launcher.names import DISCOVER_DAG
from pricelake.search.request import CONDITIONS
from pricelake.web import (
    deals,
    discovery,
    downloads,
    movers,
    price_verdict,
    product,
    product_edits,
    search,
    trends,
)
from pricelake.web.access import user_of
from pricelake.web.published import Current, home_of
from pricelake.web.queries import FromQuery
from pricelake.web.rendering import TEMPLATES, render, root

_SHORTLIST = 8
TEMPLATES.globals |= {
    "CONDITIONS": CONDITIONS,
    "DISCOVER_DAG": DISCOVER_DAG,
    "MAX_DAYS": trends.MAX_DAYS,
    "MIN_DAYS": price_verdict.MIN_DAYS,
}

routes = APIRouter()
routes.add_api_route("/search.csv", search.results_csv)


@routes.get("/")
def search_page(
    request: Request, warehouse: Current, params: FromQuery[search.SearchParams]
) -> Response:
    if params.q.strip():
        return search.results_page(request, warehouse, params)
    if not (overview := search.read_overview(warehouse)).products:
        return render(request, "empty.html")
    try:
        real = deals.list_deals(warehouse, deals.DealsParams(limit=_SHORTLIST))
        fallen = movers.OfferMoversParams(rising=False, limit=_SHORTLIST)
        falls = movers.shortlist(warehouse, fallen)
    except OldWarehouse:
        return render(request, "start.html", overview=overview, deals=None, falls=None)
    return render(request, "start.html", overview=overview, deals=real, falls=falls)


@routes.get("/products/{product_id}")
def product_page(
    request: Request,
    warehouse: Current,
    product_id: product.ProductId,
    params: FromQuery[product.HistoryParams],
) -> Response:
    detail = product.get_product(warehouse, product_id, params)
    if detail.product.product_id != product_id:
        return RedirectResponse(f"{root(request)}/products/{detail.product.product_id}")
    return render(
        request,
        "product.html",
        params=params,
        charts=product.history_charts(detail, params.days),
        runners_up=product.runners_up(detail),
        edits=product_edits.read(request, warehouse, product_id),
        **vars(detail),
    )


@routes.get("/products/{product_id}/offers.csv")
def offers_csv(warehouse: Current, product_id: product.ProductId) -> Response:
    found = product.get_product(warehouse, product_id, product.HistoryParams()).product
    offers = product.list_offers(warehouse, found, downloads.MAX_ROWS + 1)
    return downloads.rows_csv(f"offers {found.name}", [*product.TracedOffer.model_fields], offers)


@routes.get("/products/{product_id}/history.csv")
def history_csv(
    warehouse: Current, product_id: product.ProductId, params: FromQuery[product.HistoryParams]
) -> Response:
    detail = product.get_product(warehouse, product_id, params)
    blank = {"name": detail.product.name, "price": None, "currency": None}
    rows = (
        blank | dict(one) | {"sold_out": isinstance(one, product.SoldOutDay)}
        for one in product.history_days(detail, params.days)
    )
    columns = ("name", "site", "day", "price", "currency", "sold_out")
    return downloads.rows_csv(f"history {detail.product.name}", columns, rows)


@routes.get("/discovery")
def discovery_page(
    request: Request, warehouse: Current, params: FromQuery[discovery.TopicParams]
) -> Response:
    found = discovery.get_discovery(warehouse, params)
    chart = discovery.harvest_chart(found.harvest)
    tracked = KnownHosts(home_of(request)).names if user_of(request).may_edit else {}
    return render(request, "discovery.html", chart=chart, tracked=tracked, **dict(found))


@routes.get("/api")
def api_page(request: Request) -> Response:
    api = request.app.openapi()
    return render(request, "api.html", paths=api["paths"], schemas=api["components"]["schemas"])
