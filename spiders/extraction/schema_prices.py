"""The prices that a schema.org offer states, and which of them anyone pays for one item."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from pricelake.core.money import in_minor_units
from pricelake.core.offer import Offer, PriceCondition
from pricelake.core.quantities import Measure, measure_after
from pricelake.spiders.extraction.linked_data import Item
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.schema_properties import (
    amount_of,
    items_of,
    text_of,
    types_of,
    values_of,
)

_MAX_PRICES = 20
_CHARGES = frozenset({"deliverychargespecification", "paymentchargespecification"})
_LIST_PRICE = re.compile("(?i)list ?price|strikethrough|srp|rrp|regular|minimumadvertised|invoice")
_NO_SALE = re.compile("(?i)lease|rent|repair|maintain|dispose|construction|buy$")
_ANYONE = re.compile(r"(?i)end.?user|consumer|public$|individual|\ball\b|everyone")
_TIME = re.compile(r"(?i)(?:per |1 |/ ?)?(?:mon|ann|wee|day|(?:month|year|week)(?:ly)?|mo)")
_UNIT_CODES = {"KGM": "kg", "GRM": "g", "LTR": "l", "CLT": "cl", "MLT": "ml", "LBR": "lb"}
_UNIT_CODES |= {"ONZ": "oz", "OZA": "fl oz", "GLL": "gal"}


@dataclass(frozen=True, slots=True)
class StatedPrice:
    amount: Decimal
    currency: str | None
    high: Decimal | None
    is_list: bool
    is_barred: bool
    """Nobody buys the item outright for it: a member's or subscriber's price, a lease, a fee."""
    condition: PriceCondition | None
    least: int | None
    """How many must be ordered."""
    is_dated: bool
    is_in_force: bool
    is_sale: bool
    has_tax: bool | None
    measure: Measure
    """How much it is the price of, such as 1 kg."""
    is_per_unit: bool

    @property
    def standing(self) -> tuple[int, ...]:
        """The lowest is the ordinary price. Any of the later flaws is borne if all have it."""
        return (
            self.is_barred,
            not self.is_in_force,
            self.condition is not None,
            self.is_list,
            self.least or 1,
            self.is_per_unit,
            self.has_tax is False,
        )


def stated_prices(offer: Item, page: HtmlPage) -> list[StatedPrice]:
    """An offer's own price and those of its specifications, the ordinary one first."""
    parts = items_of(offer, "priceSpecification")[:_MAX_PRICES]
    found = [price for part in parts if (price := _price(part, offer, page))]
    if own := _price(offer, offer, page):
        # A specification of the same amount says what kind of price the offer's own is.
        same = [one for one in found if one.amount == own.amount and not one.is_list]
        same = [one for one in same if own.currency in (None, one.currency)]
        others = [one for one in found if one not in same]
        is_sole = all(one.is_barred or one.is_list or one.is_per_unit for one in others)
        if same and not is_sole:
            found = [*(replace(one, high=own.high) for one in same), *others]
        else:
            measure = same[0].measure if same else own.measure
            found.insert(0, replace(own, measure=measure))
    return _ranked(found, is_fixed=own is not None)


def priced(offer: Offer, prices: list[StatedPrice]) -> Offer:
    """The offer with the first of these prices as its own, and with what the others add."""
    if not prices:
        return offer
    best = prices[0]
    alike = [
        one
        for one in prices
        if one.currency == best.currency
        and {one.has_tax, best.has_tax} != {True, False}
        and (one.is_in_force or not best.is_in_force)
        and (not one.is_per_unit or one.measure == best.measure)
    ]
    price = None if best.is_barred else best.amount
    cheaper = [one for one in alike if not one.is_list and (not price or one.amount < price)]
    special = next((one for one in cheaper if one.condition or (one.least or 1) > 1), None)
    offer = replace(offer, currency=best.currency)
    if special:
        condition = special.condition or "quantity"
        offer = replace(offer, conditional_price=special.amount, price_condition=condition)
    if not price:
        return offer
    former = [one.amount for one in alike if one.is_list or _undercuts(best, one)]
    return replace(
        offer,
        price=price,
        price_max=best.high if best.high and best.high > price else None,
        list_price=min((amount for amount in former if amount > price), default=None),
        min_order=best.least,
        quantity=best.measure[0],
        unit=best.measure[1],
    )


def outranks(ours: list[StatedPrice], theirs: list[StatedPrice]) -> bool:
    """Whether, of two offers of one item, the first has the ordinary price and the other not."""
    if not (ours and theirs):
        return False
    return ours[0].standing < theirs[0].standing or _undercuts(ours[0], theirs[0])


def currency_of(item: Item, page: HtmlPage) -> str | None:
    """What an offer or a specification names, else what the offer's specifications do."""
    parts = [item, *items_of(item, "priceSpecification")[:_MAX_PRICES]]
    parts.sort(key=lambda part: bool(_LIST_PRICE.search(text_of(part, "priceType") or "")))
    sign = next((sign for part in parts if (sign := text_of(part, "priceCurrency"))), None)
    return page.currency_of(sign) if sign else None


def in_force(start: str | None, end: str | None, at: datetime | None) -> bool:
    """Whether a time, by default now, is within two ISO 8601 dates. A last day counts whole."""
    now = _in_utc(at or datetime.now(UTC))
    first, last = _time(start), _time(end)
    grace = timedelta(days=1 if len(end or "") <= len("2000-01-01") else 0)
    return (not first or first <= now) and (not last or now - last <= grace)


def _ranked(prices: list[StatedPrice], *, is_fixed: bool) -> list[StatedPrice]:
    """`is_fixed` says that the offer has a price of its own, which a list price never replaces."""
    if len(prices) < 2:
        return [replace(one, is_barred=True) if one.is_list else one for one in prices]
    has_ended = not is_fixed and all(not one.is_in_force for one in prices if not one.is_list)
    usable = (
        replace(one, is_barred=True) if one.is_list and (one.is_dated or not has_ended) else one
        for one in prices
    )
    best, *others = sorted(usable, key=lambda one: one.standing)
    sale = min((o for o in others if _undercuts(o, best)), key=lambda o: o.amount, default=best)
    return [sale, *(one for one in (best, *others) if one is not sale)]


def _undercuts(sale: StatedPrice, usual: StatedPrice) -> bool:
    is_alike = (sale.standing, sale.currency) == (usual.standing, usual.currency)
    return is_alike and sale.is_sale and not usual.is_sale and sale.amount < usual.amount


def _price(part: Item, offer: Item, page: HtmlPage) -> StatedPrice | None:
    """A specification's price, on its own terms and its offer's. `part` may be the offer itself."""
    stated = amount_of(part, "price") or amount_of(part, "lowPrice") or amount_of(part, "minPrice")
    if not stated or types_of(part) & _CHARGES:
        return None
    terms = offer | part
    currency = currency_of(part if text_of(part, "priceCurrency") else offer, page)
    if not (amount := in_minor_units(stated, currency)):
        return None
    high = amount_of(part, "highPrice") or amount_of(part, "maxPrice")
    kind = text_of(part, "priceType") or ""
    start, end = text_of(terms, "validFrom"), text_of(terms, "validThrough")
    reference = next(iter(items_of(part, "referenceQuantity")), part)
    code = text_of(reference, "unitCode") or text_of(reference, "unitText") or ""
    size = amount_of(reference, "value") or Decimal(1)
    measure = measure_after(f"/{size:f} {_UNIT_CODES.get(code, code)}") if code else (None, None)
    component = (text_of(part, "priceComponentType") or "").lower()
    is_metered = values_of(part, "billingIncrement") and not measure[0]
    is_billed = values_of(part, "billingDuration") or _TIME.fullmatch(code) or is_metered
    is_no_sale = _NO_SALE.search(text_of(terms, "businessFunction") or "")
    is_part = is_no_sale or values_of(terms, "leaseLength") or component
    condition: PriceCondition | None = None
    if "subscription" in component or (is_billed and not is_part):
        condition = "subscription"
    elif not is_part and (values_of(terms, "validForMemberTier") or _is_for_some(terms)):
        condition = "member"
    least = next((amount_of(o, "minValue") for o in items_of(terms, "eligibleQuantity")), None)
    return StatedPrice(
        amount=amount,
        currency=currency,
        high=high and in_minor_units(high, currency),
        is_list=bool(_LIST_PRICE.search(kind)),
        is_barred=bool(is_part or is_billed or values_of(terms, "validForMemberTier")),
        condition=condition,
        least=int(least) if least and least >= 1 else None,
        is_dated=bool(start or end),
        is_in_force=in_force(start, end or text_of(part, "priceValidUntil"), page.at),
        is_sale=bool(start or end) or "saleprice" in kind.lower(),
        has_tax=_truth(terms, "valueAddedTaxIncluded"),
        measure=measure,
        is_per_unit=bool(measure[0]) or size != 1 or code in ("MTR", "MTK", "MTQ"),
    )


def _is_for_some(terms: Item) -> bool:
    """A wholesaler may sell to businesses alone, so such a price still serves if it is the only."""
    buyers = values_of(terms, "eligibleCustomerType")
    return any(buyers) and not any(_ANYONE.search(str(buyer)) for buyer in buyers[:10])


def _truth(item: Item, key: str) -> bool | None:
    said = (str(value).rpartition("/")[2].lower() for value in values_of(item, key))
    return {"true": True, "1": True, "false": False, "0": False}.get(next(said, ""))


def _time(text: str | None) -> datetime | None:
    try:
        return _in_utc(datetime.fromisoformat(text)) if text else None
    except ValueError:
        return None


def _in_utc(time: datetime) -> datetime:
    return time if time.tzinfo else time.replace(tzinfo=UTC)
