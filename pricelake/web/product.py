"""All that is known of one product: its offers and their sources, its history, its alternatives."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Annotated

from fastapi import Path
from pydantic import BaseModel, Field

from pricelake.search.products import Product
from pricelake.search.warehouse import Warehouse
from pricelake.web.charts import Chart, step_chart
from pricelake.web.price_verdict import WINDOW_DAYS, Verdict, judge
from pricelake.web.published import Current, NotFound
from pricelake.web.queries import FromQuery, Params, select
from pricelake.web.trends import MAX_DAYS

MAX_OFFERS = 200
MAX_MATCHES = 20
ALTERNATIVES = 4
SOLD_OUT = "sold out"
ProductId = Annotated[
    int, Path(ge=0, lt=2**63, description="The product's id, as a search gives it.")
]


class HistoryParams(Params):
    days: int = Field(default=WINDOW_DAYS, ge=1, le=MAX_DAYS, description="Days of history.")


class Summary(BaseModel):
    product_id: int
    name: str | None
    brand: str | None
    category: str | None
    gtin: str | None
    mpn: str | None
    site_count: int
    shop_count: int = Field(description="A shop's stores count once.")
    offer_count: int
    best_price: Decimal | None
    currency: str | None
    tax_included: bool | None
    best_offer_id: int | None
    best_shipping: Decimal | None = Field(default=None, description="What it adds to best_price.")
    best_availability: str | None = None
    last_seen: datetime


class TracedOffer(BaseModel):
    """Columns of the offers table, and where the price was first read."""

    offer_id: int
    site: str
    name: str | None
    url: str | None
    price: Decimal | None
    price_max: Decimal | None
    list_price: Decimal | None
    conditional_price: Decimal | None = None
    price_condition: str | None = None
    shipping: Decimal | None
    shipping_cost: Decimal | None = Field(default=None, description="Or by the site's rule.")
    unit_price: Decimal | None
    price_unit: str | None
    currency: str | None
    base_price: Decimal | None
    base_currency: str | None
    tax_included: bool | None
    availability: str | None
    condition: str | None
    variant: str | None
    seller: str | None
    min_order: int | None
    fresh: bool
    flag: str | None
    price_seen: datetime | None
    stock_seen: datetime | None = None
    unlinked: bool = Field(default=False, description="Found only by counting through URLs.")
    last_seen: datetime
    confidence: float | None = Field(default=None, description="That the price was read right.")
    read_at: datetime | None
    read_from: str | None = Field(description="The URL fetched, or the file and line imported.")
    read_by: str | None
    read_in: str | None = Field(description="The batch.")


class DayPrice(BaseModel):
    site: str
    day: date
    price: Decimal = Field(description="At the day's end or, if none held then, the day's lowest.")
    currency: str | None


class SoldOutDay(BaseModel):
    site: str
    day: date


class Match(BaseModel):
    site: str
    other_site: str
    reasons: str


class Comparable(BaseModel):
    """A row of the table comparables, with this product first."""

    site: str
    unit_price: Decimal | None
    other_product_id: int
    other_name: str | None
    other_site: str
    other_unit_price: Decimal | None
    currency: str | None
    price_unit: str | None
    reason: str | None = Field(description="Why they cannot be compared now.")


class ProductDetail(BaseModel):
    product: Summary
    offers: list[TracedOffer] = Field(description=f"The best first; at most {MAX_OFFERS}.")
    verdict: Verdict | None = Field(description="null where there is no best price.")
    history: list[DayPrice] = Field(description="Up to the last day that had a price.")
    sold_out: list[SoldOutDay] = Field(description="Days when a shop had no new one to sell.")
    matches: list[Match] = Field(description="Why the offers are one product.")
    comparables: list[Comparable] = Field(description="What a user has linked it with.")
    alternatives: list[Product]


# Until the first build after an upgrade, the warehouse has no stores and no shop_count.
_SUMMARY = """
    FROM (SELECT least(*COLUMNS('^(site|shop)_count$')) AS shop_count, * FROM products)
    WHERE product_id = ?"""
_OFFERS = """
    FROM (FROM offers WHERE product_id = $1 AND status = 'listed')
    LEFT JOIN (
        SELECT offer_id, valid_from AS read_at, url AS read_from, extractor AS read_by,
            batch_id AS read_in
        FROM price_history WHERE valid_to IS NULL
    ) USING (offer_id)
    ORDER BY offer_id IS DISTINCT FROM $2, NOT fresh OR flag IS NOT NULL,
        availability IS NOT DISTINCT FROM 'out_of_stock', base_price, currency, price, offer_id"""
_HISTORY = """
    FROM (
        SELECT site, day, currency, coalesce(closing_price, price) AS price FROM price_daily
        WHERE product_id = ?
        QUALIFY day > max(day) OVER () - ?::INTEGER
    )
    ORDER BY site, day"""
# Stock holds until it is read again, so an ongoing spell lasts as long as the other shops' prices.
_SOLD_OUT = """
    FROM (
        WITH priced AS (SELECT site, day FROM price_daily WHERE product_id = $1),
        spells AS (
            SELECT s.site, started_at::DATE AS first_day, greatest(
                s.last_seen::DATE,
                ended_at::DATE - 1,
                CASE WHEN ongoing THEN (SELECT max(day) FROM priced) END
            ) AS last_day
            FROM (FROM stockouts WHERE product_id = $1) s
            JOIN (FROM offers WHERE product_id = $1) USING (offer_id)
            WHERE coalesce(condition, 'new') = 'new'
        )
        SELECT DISTINCT site, day
        FROM (SELECT *, first_day + unnest(range(last_day - first_day + 1))::INT AS day FROM spells)
        ANTI JOIN priced USING (site, day)
        QUALIFY day > greatest(max(day) OVER (), (SELECT max(day) FROM priced)) - $2::INTEGER
    )
    ORDER BY site, day"""
# price_daily also holds wholesale prices and both tax bases, which the best price leaves out.
_EARLIER = f"""
    SELECT min(price) AS price FROM price_daily
    WHERE product_id = $1 AND currency = $2 AND day < $3 AND day >= $3 - {WINDOW_DAYS}
        AND site NOT IN (
            SELECT site FROM offers WHERE product_id = $1 AND (min_order > 1 OR tax_included <> $4)
        )
    GROUP BY day"""
_MATCHES = f"""
    FROM matches
    WHERE product_id = $1 AND other_product_id = $1 AND decision IN ('matched', 'confirmed')
    ORDER BY offer_id, other_offer_id LIMIT {MAX_MATCHES}"""
_COMPARABLES = f"""
    FROM (
        FROM comparables WHERE product_id = $1
        UNION ALL BY NAME
        SELECT other_site AS site, other_unit_price AS unit_price, product_id AS other_product_id,
            name AS other_name, site AS other_site, unit_price AS other_unit_price,
            currency, price_unit, reason
        FROM comparables c WHERE c.other_product_id = $1
    )
    ORDER BY other_unit_price, other_product_id LIMIT {MAX_MATCHES}"""


def get_product(
    warehouse: Current, product_id: ProductId, params: FromQuery[HistoryParams]
) -> ProductDetail:
    """One product. An id that was merged away gives the product that took it in."""
    known = warehouse.product(product_id)
    if not known:
        raise NotFound(f"There is no product {product_id}.")
    [product] = select(warehouse, Summary, _SUMMARY, known.product_id)
    offers = list_offers(warehouse, product, MAX_OFFERS)
    best = next((offer for offer in offers if offer.offer_id == product.best_offer_id), None)
    return ProductDetail(
        product=product,
        offers=offers,
        verdict=_verdict(warehouse, product, best) if best else None,
        history=select(warehouse, DayPrice, _HISTORY, product.product_id, params.days),
        sold_out=_sold_out(warehouse, product, params.days),
        matches=select(warehouse, Match, _MATCHES, product.product_id),
        comparables=_comparables(warehouse, product),
        alternatives=warehouse.alternatives(product.product_id, ALTERNATIVES),
    )


def list_offers(warehouse: Warehouse, product: Summary, limit: int) -> list[TracedOffer]:
    chosen = f"{_OFFERS} LIMIT {limit}"
    return select(warehouse, TracedOffer, chosen, product.product_id, product.best_offer_id)


def history_days(detail: ProductDetail, days: int) -> list[DayPrice | SoldOutDay]:
    """The last days of which anything is known, be it only that the product was sold out."""
    known: list[DayPrice | SoldOutDay] = [*detail.history, *detail.sold_out]
    before = max((one.day for one in known), default=date.max) - timedelta(days)
    return sorted((one for one in known if one.day > before), key=lambda one: (one.site, one.day))


def history_charts(detail: ProductDetail, days: int) -> dict[str | None, Chart]:
    """One for each currency, with the shops in the order of their offers."""
    series: dict[str | None, dict[str, dict[date, Decimal | str]]] = {}
    for offer in detail.offers:
        series.setdefault(offer.currency, {}).setdefault(offer.site, {})
    known = history_days(detail, days)
    for seen in known:
        if isinstance(seen, DayPrice):
            series.setdefault(seen.currency, {}).setdefault(seen.site, {})[seen.day] = seen.price
    for seen in known:
        for sites in series.values():
            if isinstance(seen, SoldOutDay) and seen.site in sites:
                sites[seen.site][seen.day] = SOLD_OUT
    return {currency: chart for currency, sites in series.items() if (chart := step_chart(sites))}


def runners_up(detail: ProductDetail) -> dict[str, TracedOffer]:
    """The offers that a buyer may prefer to a best price that has shipping or is a pre-order."""
    if not detail.verdict:
        return {}
    best, *others = detail.offers
    alike = [offer for offer in others if _competes(offer, detail.product)]
    found = {}
    if best.shipping_cost and alike:
        cheapest = min(alike, key=lambda offer: _in_all(offer, detail.product))
        if _in_all(cheapest, detail.product) < _in_all(best, detail.product):
            is_known = cheapest.shipping_cost is not None
            found["Cheaper with shipping" if is_known else "May be cheaper"] = cheapest
    in_stock = [offer for offer in alike if offer.availability == "in_stock"]
    if best.availability == "preorder" and in_stock:
        found["In stock now"] = min(in_stock, key=lambda offer: _in_all(offer, detail.product))
    return found


def _competes(offer: TracedOffer, product: Summary) -> bool:
    """Whether it could have been the best price."""
    return (
        offer.fresh
        and not offer.flag
        and (offer.availability == "in_stock" or not offer.unlinked)
        and offer.availability != "out_of_stock"
        and offer.condition in (None, "new")
        and (offer.min_order or 1) == 1
        and {offer.tax_included, product.tax_included} != {True, False}
        and product.currency in (offer.currency, offer.base_price and offer.base_currency)
    )


def _in_all(offer: TracedOffer, product: Summary) -> Decimal:
    """With any known shipping, in the product's currency."""
    assert offer.price is not None
    compared = offer.price if offer.currency == product.currency else offer.base_price
    assert compared is not None
    return compared * (offer.price + (offer.shipping_cost or 0)) / offer.price


def _sold_out(warehouse: Warehouse, product: Summary, days: int) -> list[SoldOutDay]:
    if "stockouts" not in warehouse.tables():
        return []
    return select(warehouse, SoldOutDay, _SOLD_OUT, product.product_id, days)


def _comparables(warehouse: Warehouse, product: Summary) -> list[Comparable]:
    if "comparables" not in warehouse.tables():
        return []
    return select(warehouse, Comparable, _COMPARABLES, product.product_id)


def _verdict(warehouse: Warehouse, product: Summary, best: TracedOffer) -> Verdict:
    """In the best offer's own currency, so that exchange rates make no bargain."""
    assert best.price is not None
    assert best.currency is not None
    assert best.price_seen is not None
    values = [product.product_id, best.currency, best.price_seen.date(), product.tax_included]
    earlier = [row["price"] for row in warehouse.sql(_EARLIER, values)]
    return judge(best.price, best.currency, earlier)
