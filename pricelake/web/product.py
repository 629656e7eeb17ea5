"""All that is known of one product: its offers and their sources, its history, its alternatives."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Annotated

from fastapi import Path
from pydantic import BaseModel, Field

from pricelake.core.formatting import sql_columns
from pricelake.search.lookups import Lookup
from pricelake.search.products import Product
from pricelake.search.records import MOST_OFFERS, read_product
from pricelake.search.related import alternatives
from pricelake.search.vocabulary import Vocabulary
from pricelake.search.warehouse import Warehouse
from pricelake.web.charts import Chart, step_chart
from pricelake.web.price_verdict import WINDOW_DAYS, Verdict, judge
from pricelake.web.published import Current, NotFound
from pricelake.web.queries import FromQuery, Model, Params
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


def _by_product(model: type[Model], table: str, rest: str) -> Lookup[list[Model]]:
    """The columns that a model names, from a query that begins at its FROM."""
    query = f"SELECT product_id AS key, {sql_columns(model.model_fields)} {rest}"
    most = _MOST_DAYS if table == "price_daily" else MOST_OFFERS
    return Lookup("product_id", query, table, most, lambda rows: [model(**row) for row in rows])


_MOST_DAYS = 2_000_000
# Until the first build after an upgrade, the warehouse has no stores and no shop_count.
_SUMMARY = _by_product(
    Summary,
    "products",
    """FROM (SELECT least(*COLUMNS('^(site|shop)_count$')) AS shop_count, * FROM products)
    WHERE $among""",
)
_OFFERS = _by_product(
    TracedOffer,
    "offers",
    """FROM (FROM offers WHERE $among AND status = 'listed')
    JOIN (SELECT product_id, best_offer_id FROM products WHERE $among) USING (product_id)
    LEFT JOIN (
        SELECT offer_id, valid_from AS read_at, url AS read_from, extractor AS read_by,
            batch_id AS read_in
        FROM price_history WHERE valid_to IS NULL
    ) USING (offer_id)
    ORDER BY offer_id IS DISTINCT FROM best_offer_id, NOT fresh OR flag IS NOT NULL,
        availability IS NOT DISTINCT FROM 'out_of_stock', base_price, currency, price, offer_id""",
)
_HISTORY = """
    FROM (
        SELECT product_id, site, day, currency, coalesce(closing_price, price) AS price
        FROM price_daily WHERE $among
        QUALIFY day > max(day) OVER (PARTITION BY product_id) - {days:d}
    )
    ORDER BY site, day, currency"""
# Stock holds until it is read again, so an ongoing spell lasts as long as the other shops' prices.
_SOLD_OUT = """
    FROM (
        WITH priced AS (SELECT product_id, site, day FROM price_daily WHERE $among),
        spells AS (
            SELECT product_id, s.site, last_priced, started_at::DATE AS first_day, greatest(
                s.last_seen::DATE, ended_at::DATE - 1, CASE WHEN ongoing THEN last_priced END
            ) AS last_day
            FROM (FROM stockouts WHERE $among) s
            JOIN (FROM offers WHERE $among) USING (product_id, offer_id)
            LEFT JOIN (
                SELECT product_id, max(day) AS last_priced FROM priced GROUP BY product_id
            ) USING (product_id)
            WHERE coalesce(condition, 'new') = 'new'
        )
        SELECT DISTINCT product_id, site, day
        FROM (SELECT *, first_day + unnest(range(last_day - first_day + 1))::INT AS day FROM spells)
        ANTI JOIN priced USING (product_id, site, day)
        QUALIFY day > greatest(max(day) OVER (PARTITION BY product_id), last_priced) - {days:d}
    )
    ORDER BY site, day"""
# In the best offer's own currency, so that exchange rates make no bargain. price_daily also holds
# wholesale prices and both tax bases, which the best price leaves out.
_EARLIER = Lookup(
    "product_id",
    f"""WITH own AS (FROM offers WHERE $among), best AS (
        SELECT product_id, own.currency, price_seen::DATE AS seen, p.tax_included
        FROM (FROM products WHERE $among) p JOIN own USING (product_id)
        WHERE offer_id = best_offer_id
    ), unlike AS (
        SELECT product_id, site FROM own JOIN best USING (product_id)
        WHERE min_order > 1 OR own.tax_included <> best.tax_included
    )
    SELECT product_id AS key, min(price) AS price
    FROM (FROM price_daily WHERE $among) JOIN best USING (product_id, currency)
    ANTI JOIN unlike USING (product_id, site)
    WHERE day < seen AND day >= seen - {WINDOW_DAYS} GROUP BY product_id, day""",
    "price_daily",
    _MOST_DAYS,
    lambda rows: [row["price"] for row in rows],
)
_MATCHES = _by_product(
    Match,
    "matches",
    f"""FROM matches
    WHERE $among AND other_product_id = product_id AND decision IN ('matched', 'confirmed')
    QUALIFY row_number() OVER (PARTITION BY product_id ORDER BY offer_id, other_offer_id)
        <= {MAX_MATCHES}
    ORDER BY offer_id, other_offer_id""",
)
_COMPARABLES = _by_product(
    Comparable,
    "comparables",
    """FROM (
        FROM comparables
        UNION ALL BY NAME
        SELECT c.other_product_id AS product_id, other_site AS site, other_unit_price AS unit_price,
            c.product_id AS other_product_id, name AS other_name, c.site AS other_site,
            c.unit_price AS other_unit_price, currency, price_unit, reason
        FROM comparables c
    )
    WHERE $among ORDER BY other_unit_price, other_product_id""",
)


@lru_cache
def _period(days: int) -> tuple[Lookup[list[DayPrice]], Lookup[list[SoldOutDay]]]:
    """Only the usual period is held in memory for all products."""
    prices = _by_product(DayPrice, "price_daily", _HISTORY.format(days=days))
    sold_out = _by_product(SoldOutDay, "price_daily", _SOLD_OUT.format(days=days))
    if days == WINDOW_DAYS:
        return prices, sold_out
    return replace(prices, most_rows=0), replace(sold_out, most_rows=0)


def get_product(
    warehouse: Current, product_id: ProductId, params: FromQuery[HistoryParams]
) -> ProductDetail:
    """One product. An id that was merged away gives the product that took it in."""
    with warehouse.snapshot() as snapshot:
        if not (known := read_product(snapshot, product_id)):
            raise NotFound(f"There is no product {product_id}.")

        def read(lookup: Lookup[list[Model]], table: str = "products") -> list[Model]:
            return snapshot.value(lookup, known.product_id) if table in snapshot.tables else []

        [product], offers = read(_SUMMARY), read(_OFFERS)[:MAX_OFFERS]
        best = next((offer for offer in offers if offer.offer_id == product.best_offer_id), None)
        prices, sold_out = _period(params.days)
        return ProductDetail(
            product=product,
            offers=offers,
            verdict=_verdict(best, snapshot.value(_EARLIER, known.product_id)) if best else None,
            history=read(prices),
            sold_out=read(sold_out, "stockouts"),
            matches=read(_MATCHES),
            comparables=read(_COMPARABLES, "comparables")[:MAX_MATCHES],
            alternatives=alternatives(Vocabulary(snapshot), known, ALTERNATIVES),
        )


def list_offers(warehouse: Warehouse, product: Summary, limit: int) -> list[TracedOffer]:
    with warehouse.snapshot() as snapshot:
        return snapshot.value(_OFFERS, product.product_id)[:limit]


def history_days(detail: ProductDetail, days: int) -> list[DayPrice | SoldOutDay]:
    """The last days of which anything is known, be it only that the product was sold out."""
    known: list[DayPrice | SoldOutDay] = [*detail.history, *detail.sold_out]
    before = _before(detail, days)
    return sorted((one for one in known if one.day > before), key=lambda one: (one.site, one.day))


def history_charts(detail: ProductDetail, days: int) -> dict[str | None, Chart]:
    """One for each currency, with the shops in the order of their offers."""
    series: dict[str | None, dict[str, dict[date, Decimal | str]]] = {}
    for offer in detail.offers:
        series.setdefault(offer.currency, {}).setdefault(offer.site, {})
    before = _before(detail, days)
    for seen in detail.history:
        if seen.day > before:
            series.setdefault(seen.currency, {}).setdefault(seen.site, {})[seen.day] = seen.price
    for gone in detail.sold_out:
        for sites in series.values():
            if gone.day > before and gone.site in sites:
                sites[gone.site][gone.day] = SOLD_OUT
    return {currency: chart for currency, sites in series.items() if (chart := step_chart(sites))}


def _before(detail: ProductDetail, days: int) -> date:
    known = [one.day for one in detail.history] + [one.day for one in detail.sold_out]
    return max(known, default=date.max) - timedelta(days)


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


def _verdict(best: TracedOffer, earlier: list[Decimal]) -> Verdict:
    assert best.price is not None
    assert best.currency is not None
    return judge(best.price, best.currency, earlier)
