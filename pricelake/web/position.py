"""My position: the own SKUs against their rivals, suggestions, MAP violations and the gaps.

Each list has one query, which gives both its page and its CSV. A viewer's query neither selects a
private column nor sorts by one.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Path, Request, Response
from pydantic import Field

from pricelake.core.errors import OldWarehouse, PricelakeError
from pricelake.core.money import rounded
from pricelake.pricing import repricing
from pricelake.pricing.position import CATEGORIES, CHOSEN, LEFT_OUT, MEANINGS, SUMMARY
from pricelake.search.warehouse import Row, Warehouse
from pricelake.web.access import Editor, require_editor, user_of
from pricelake.web.downloads import query_csv
from pricelake.web.published import Current, NotFound, home_of
from pricelake.web.queries import FromQuery, Paging
from pricelake.web.rendering import TEMPLATES, render
from pricelake.web.writes import start_job

OfferId = Annotated[int, Path(ge=0, lt=1 << 63)]
_Text = Annotated[str | None, Field(max_length=1000)]
_MAX_CHOICES = 1000
_TABLES = {"price_position", "price_suggestions", "map_violations", "comparison_gaps"}
_STANDINGS = {
    None: "true",
    "cheapest": "rank = 1",
    "between": "rank BETWEEN 2 AND rival_count",
    "dearest": "rank > rival_count",
    "uncompared": "rank IS NULL",
}
_ORDERS = {
    "dearest": "market_index DESC",
    "cheapest": "market_index",
    "change": "abs(index_change) DESC",
    "sku": "sku",
}
_PRIVATE_ORDERS = {"margin": "margin", "sold": "units_sold DESC"}
_OPEN_COLUMNS = """
    sku, name, variant, brand, category, price, shipping, landed_price, currency, availability,
    "map", rank, rival_count, market_index, index_change, min_price, median_price, max_price,
    cheapest_site, cheapest_url, weakest_match, reason, offer_id, product_id"""
_CHOSEN = f"""({CHOSEN} AND (
    $3::VARCHAR IS NULL OR contains(lower(concat_ws(' ', sku, brand, name, variant)), lower($3))
))"""
_RIVALS = """
    SELECT
        p.sku, p.name, r.site, r.seller, r.name AS rival_name, r.price, r.shipping, r.landed_price,
        p.currency,
        if(
            r.reason IS NULL AND p.reason IS NULL,
            r.landed_price::DOUBLE / p.landed_price::DOUBLE - 1,
            NULL
        ) AS above_yours,
        o.price AS shop_price, o.currency AS shop_currency, r.availability, r.reason,
        r.match_probability, r.last_seen, r.url, r.offer_id
    FROM work.rival_offers r
    JOIN price_position p ON p.offer_id = r.own_offer_id
    JOIN offers o ON o.offer_id = r.offer_id
    WHERE r.own_offer_id = ?
    ORDER BY r.reason IS NOT NULL, r.landed_price NULLS LAST, r.offer_id"""
_GAPS = """
    SELECT site, own, reason, offers, left_out FROM comparison_gaps
    ORDER BY left_out DESC, offers DESC, site, reason"""


TEMPLATES.filters["rounded"] = rounded
TEMPLATES.globals |= {
    "MAX_RIVAL_OFFERS": 200,
    "SITE_KEYS": {
        "no tax basis": "tax_included",
        "no tax rate": "tax_rate",
        "no tax rate for margin": "tax_rate",
        "shipping unknown": "shipping",
    },
}


def _require_tables(warehouse: Current) -> None:
    if not set(warehouse.tables()) >= _TABLES:
        raise OldWarehouse


routes = APIRouter(prefix="/position", dependencies=[Depends(_require_tables)])


class Choice(Paging):
    brand: _Text = None
    category: _Text = None
    q: _Text = None

    @property
    def values(self) -> tuple[object, ...]:
        return self.brand, self.category, self.q and self.q.strip()


class SkuParams(Choice):
    standing: Literal["cheapest", "between", "dearest", "uncompared"] | None = None
    sort: Literal["dearest", "cheapest", "change", "sku", "margin", "sold"] = "dearest"


class SuggestionParams(Choice):
    show: Literal["changes", "all"] = "changes"


class ViolationParams(Choice):
    show: Literal["ongoing", "all"] = "ongoing"


class GapParams(Choice):
    site: _Text = None
    reason: _Text = None


@dataclass(frozen=True)
class _Query:
    text: str
    values: tuple[object, ...]

    def csv(self, warehouse: Warehouse, name: str) -> Response:
        return query_csv(warehouse, name, self.text, *self.values)


def _columns(request: Request) -> str:
    return _OPEN_COLUMNS + ", cost, margin, units_sold" * user_of(request).may_edit


def _skus(request: Request, params: SkuParams) -> _Query:
    if params.sort in _PRIVATE_ORDERS:
        require_editor(request)
    text = f"""
        SELECT {_columns(request)} FROM {_CHOSEN} WHERE {_STANDINGS[params.standing]}
        ORDER BY {(_ORDERS | _PRIVATE_ORDERS)[params.sort]} NULLS LAST, sku, offer_id"""
    return _Query(text, params.values)


def _suggestions(params: SuggestionParams) -> _Query:
    text = f"""
        SELECT
            s.sku, s.name, variant, brand, category, s.price, suggested_price, s.currency, change,
            cost, margin, rule, target, target_price, limited_by, s.reason, note, rival_site,
            rival_price, rival_url, match_probability, offer_id
        FROM price_suggestions s JOIN {_CHOSEN} USING (offer_id)
        WHERE $4 OR suggested_price IS NOT NULL AND suggested_price IS DISTINCT FROM s.price
        ORDER BY abs(change) DESC NULLS LAST, s.sku, offer_id"""
    return _Query(text, (*params.values, params.show == "all"))


def _violations(params: ViolationParams) -> _Query:
    text = f"""
        SELECT
            v.sku, v.name, variant, brand, category, site, seller, v."map", v.price, lowest_price,
            v.currency, under_by, first_seen, last_seen, ended_at, ongoing, match_probability,
            rival_name, url, v.offer_id, own_offer_id
        FROM map_violations v JOIN {_CHOSEN} p ON p.offer_id = own_offer_id
        WHERE $4 OR ongoing
        ORDER BY ongoing DESC NULLS LAST, under_by DESC, own_offer_id, v.offer_id, first_seen"""
    return _Query(text, (*params.values, params.show == "all"))


def _left_out(params: GapParams) -> _Query:
    text = f"""
        SELECT
            p.sku, p.name, p.variant, p.brand, p.category, o.site, g.reason, o.last_seen, o.url,
            g.offer_id, own_offer_id
        FROM ({LEFT_OUT}) g
        JOIN {_CHOSEN} p ON p.offer_id = own_offer_id
        JOIN offers o ON o.offer_id = g.offer_id
        WHERE o.site = coalesce($4, o.site) AND g.reason = coalesce($5, g.reason)
        ORDER BY p.sku, own_offer_id, o.site, g.offer_id, g.reason"""
    return _Query(text, (*params.values, params.site, params.reason))


def _choices(warehouse: Warehouse, names: str) -> list[str]:
    """The commonest of the names that an expression lists for each SKU."""
    query = f"""
        SELECT min(choice) AS choice
        FROM (SELECT unnest({names}) AS choice FROM price_position)
        WHERE choice <> '' GROUP BY lower(choice) ORDER BY count(*) DESC, 1 LIMIT {_MAX_CHOICES}"""
    return sorted((row["choice"] for row in warehouse.sql(query)), key=str.casefold)


def _render_list(
    request: Request,
    warehouse: Warehouse,
    template: str,
    params: Choice,
    query: _Query,
    **values: Any,
) -> Response:
    if not warehouse.sql("SELECT 1 FROM price_position LIMIT 1"):
        return render(request, "position/empty.html")
    [counted] = warehouse.sql(f"SELECT count(*) AS total FROM ({query.text})", query.values)
    rows = warehouse.sql(f"{query.text} LIMIT {params.limit} OFFSET {params.offset}", query.values)
    return render(
        request,
        f"position/{template}.html",
        params=params,
        rows=rows,
        page=dict(params) | counted,
        brands=_choices(warehouse, "[brand]"),
        categories=_choices(warehouse, CATEGORIES),
        **values,
    )


@routes.get("")
def skus_page(request: Request, warehouse: Current, params: FromQuery[SkuParams]) -> Response:
    query = _skus(request, params)
    [summary] = warehouse.sql(f"{SUMMARY} FROM {_CHOSEN}", params.values)
    return _render_list(request, warehouse, "skus", params, query, summary=summary)


@routes.get("/skus.csv")
def skus_csv(request: Request, warehouse: Current, params: FromQuery[SkuParams]) -> Response:
    return _skus(request, params).csv(warehouse, "position")


def _find_sku(request: Request, warehouse: Warehouse, offer_id: int) -> Row:
    query = f"SELECT {_columns(request)} FROM price_position WHERE offer_id = ?"
    if found := warehouse.sql(query, [offer_id]):
        return found[0]
    raise NotFound("Your catalogue lists no such item.")


@routes.get("/skus/{offer_id}")
def sku_page(request: Request, warehouse: Current, offer_id: OfferId) -> Response:
    suggested = []
    if user_of(request).may_edit:
        suggested = warehouse.sql("FROM price_suggestions WHERE offer_id = ?", [offer_id])
    under_map = "SELECT offer_id FROM map_violations WHERE ongoing AND own_offer_id = ?"
    return render(
        request,
        "position/sku.html",
        item=_find_sku(request, warehouse, offer_id),
        rivals=warehouse.sql(_RIVALS, [offer_id]),
        suggestion=next(iter(suggested), None),
        under_map={row["offer_id"] for row in warehouse.sql(under_map, [offer_id])},
        meanings=MEANINGS,
    )


@routes.get("/skus/{offer_id}/rivals.csv")
def rivals_csv(request: Request, warehouse: Current, offer_id: OfferId) -> Response:
    item = _find_sku(request, warehouse, offer_id)
    return query_csv(warehouse, f"rivals {item['sku'] or offer_id}", _RIVALS, offer_id)


@routes.get("/suggestions")
def suggestions_page(
    request: Request, _: Editor, warehouse: Current, params: FromQuery[SuggestionParams]
) -> Response:
    mistake, is_stale = None, False
    try:
        is_stale = repricing.check_rules(home_of(request))[1]
    except repricing.RulesNotBuilt:
        is_stale = True
    except PricelakeError as error:
        mistake = str(error)
    has_rules = home_of(request).pricing_rules.exists()
    rules = {"mistake": mistake, "is_stale": is_stale, "has_rules": has_rules}
    return _render_list(request, warehouse, "suggestions", params, _suggestions(params), **rules)


@routes.get("/suggestions.csv")
def suggestions_csv(_: Editor, warehouse: Current, params: FromQuery[SuggestionParams]) -> Response:
    return _suggestions(params).csv(warehouse, "suggestions")


@routes.get("/map")
def map_page(request: Request, warehouse: Current, params: FromQuery[ViolationParams]) -> Response:
    return _render_list(request, warehouse, "map", params, _violations(params))


@routes.get("/map.csv")
def map_csv(warehouse: Current, params: FromQuery[ViolationParams]) -> Response:
    return _violations(params).csv(warehouse, "map violations")


@routes.get("/gaps")
def gaps_page(request: Request, warehouse: Current, params: FromQuery[GapParams]) -> Response:
    gaps, query = warehouse.sql(_GAPS), _left_out(params)
    return _render_list(request, warehouse, "gaps", params, query, gaps=gaps, meanings=MEANINGS)


@routes.get("/gaps.csv")
def gaps_csv(warehouse: Current) -> Response:
    return query_csv(warehouse, "comparison gaps", _GAPS)


@routes.get("/left-out.csv")
def left_out_csv(warehouse: Current, params: FromQuery[GapParams]) -> Response:
    return _left_out(params).csv(warehouse, "offers left out")


@routes.post("/rates")
def load_rates(request: Request) -> Response:
    return start_job(request, "Load the ECB's exchange rates", ["rates", "ecb"], "/position/gaps")
