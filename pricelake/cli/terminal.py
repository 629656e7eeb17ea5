"""Results as text for a terminal, or as JSON."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from decimal import Decimal

import click
import orjson

from pricelake.core.doubt import describe_candidates
from pricelake.core.formatting import format_amount, format_confidence, format_money, with_terms
from pricelake.core.offer import NEGATIVE_PRICE, Offer, Reading
from pricelake.core.text import tidy
from pricelake.search.products import Product, SiteOffer

MAX_OFFERS = 8
MAX_CELL = 90


def to_json(value: object) -> bytes:
    """Amounts are written as exact JSON numbers, never by way of a float."""
    options = orjson.OPT_INDENT_2 | orjson.OPT_UTC_Z
    return orjson.dumps(
        value, default=lambda exact: orjson.Fragment(format_amount(exact)), option=options
    )


def print_table(rows: Sequence[Mapping[str, object]]) -> None:
    if rows:
        print_columns([list(rows[0]), *(list(row.values()) for row in rows)])


def print_offers(offers: Sequence[Offer]) -> None:
    print_columns(
        [format_money(o.price, o.currency), o.availability, o.name, o.variant, o.url]
        for o in offers
    )


def print_samples(readings: Sequence[Reading]) -> None:
    """With how sure each price is. Below them, what the doubtful ones might be."""
    lines = []
    for one in readings:
        o = one.offer
        fault = "negative" if one.fault == NEGATIVE_PRICE else "doubtful"
        price = fault if one.fault else format_money(o.price, o.currency)
        sure = f"{format_confidence(o.confidence)} confidence" if o.confidence else None
        lines.append([price, o.availability, o.name, o.variant, o.url, sure])
    print_columns(lines)
    for one in readings:
        if one.fault and (candidates := describe_candidates(one.raw)):
            print(f"  {_cell(one.offer.name or one.offer.url)} may cost: {candidates}")


def print_products(products: Sequence[Product]) -> None:
    for place, product in enumerate(products, 1):
        if product.close_match is False and (place == 1 or products[place - 2].close_match):
            print("Looser matches:")
        best = "no best price"
        if product.best_price is not None:
            price = format_money(product.best_price, product.currency)
            best, offer = f"best {price} at {product.best_site}", product.offers[0]
            best = with_terms(best, offer.shipping_cost, offer.currency, offer.availability)
        print(f"{place}. {tidy(product.name)}: {best} (id {product.product_id})")
        print_columns(
            ["  ", o.site, format_money(o.price, o.currency), _remarks(o), o.url]
            for o in product.offers[:MAX_OFFERS]
        )
        if more := len(product.offers[MAX_OFFERS:]):
            print(f"  and {more} more offer{'s' * (more > 1)}")
        if o := product.cheaper_offer:
            where = ", ".join(filter(None, [o.site, _remarks(o)]))
            price = format_money(o.price, o.currency)
            print(f"  The filters left out a cheaper offer: {price} at {_cell(where)}")


def _remarks(offer: SiteOffer) -> str:
    foreign = offer.price and offer.base_currency and offer.currency != offer.base_currency
    converted = offer.base_price and format_money(offer.base_price, offer.base_currency)
    remarks = [
        foreign and (converted or f"no rate to {offer.base_currency}"),
        offer.unit_price and f"{rounded(offer.unit_price, None)}/{offer.price_unit}",
        offer.shipping_cost and f"plus {format_amount(offer.shipping_cost)} shipping",
        offer.variant,
        offer.availability and offer.availability.replace("_", " "),
        offer.condition != "new" and offer.condition,
        (offer.min_order or 1) > 1 and f"min. order {offer.min_order}",
        offer.flag,
        offer.price and not offer.fresh and f"last seen {offer.last_seen:%Y-%m-%d}",
    ]
    return ", ".join(str(remark) for remark in remarks if remark)


def rounded(amount: Decimal | None, currency: str | None) -> str | None:
    from pricelake.core import money  # Babel would slow every command's start.

    return None if amount is None else format_amount(money.rounded(amount, currency))


def print_columns(lines: Iterable[Sequence[object]]) -> None:
    cells = [[_cell(value) for value in line] for line in lines]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for line in cells:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def _cell(value: object) -> str:
    if isinstance(value, Decimal):
        return format_amount(value)
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    text = "" if value is None else tidy(str(value)) or ""
    is_url = text.startswith("http") and " " not in text
    return text if is_url or len(text) <= MAX_CELL else text[: MAX_CELL - 1] + "…"


def advise(next_command: str, *, err: bool = False) -> None:
    """Say what to type next, unless a job of the web pages runs this."""
    from pricelake.lake.jobs import is_in_job

    if not is_in_job():
        click.echo(next_command, err=err)
