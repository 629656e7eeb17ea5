"""What goes with a chosen price: its currency, range, list price and price on a condition."""

from collections.abc import Iterable
from dataclasses import replace
from typing import cast, get_args

from pricelake.core.currencies import meanings
from pricelake.core.money import in_minor_units
from pricelake.core.offer import Offer, PriceCondition
from pricelake.core.quantities import measure_after
from pricelake.spiders.extraction.candidates import Candidate, Candidates
from pricelake.spiders.extraction.currency_evidence import CODE, MARKUP, Clue
from pricelake.spiders.extraction.price_choice import PriceChoice
from pricelake.spiders.extraction.shown_prices import BUY_BOX, NOT_THE_PRICE, ShownPrice

_MOST_NOTED = 30
_ELSEWHERE = {"taught": "not what was taught", "template": "not the price in the shop's template"}


def priced_offer(found: Candidates, choice: PriceChoice) -> tuple[str, Offer]:
    """The source of the price, and an offer that holds only the price and its terms."""
    own = (one.shown for one in found.shown if one.shown and not one.foreign)
    if not (price := choice.price):
        source = next(iter(found.markup)) if len(found.markup) > 1 else "page"
        return source, Offer() if choice.is_doubtful else with_condition(Offer(), own, None)
    marked = _marked(found, price)
    stated = marked.stated if marked and marked.stated else Offer()
    shown = price.shown
    currency = currency_of(found, price)
    offer = Offer(
        price=price.amount if shown else in_minor_units(price.amount, currency),
        price_max=stated.price_max or (shown.high if shown else None),
        list_price=stated.list_price,
        currency=currency,
        conditional_price=stated.conditional_price,
        price_condition=stated.price_condition,
        min_order=stated.min_order,
        confidence=round(choice.confidence, 3),
    )
    if (before := choice.list_price) and currency_of(found, before) in (currency, None):
        offer = replace(offer, list_price=before.amount)
    quantity, unit = measure_after(shown.after if shown else "")
    offer = replace(offer, quantity=quantity or stated.quantity, unit=unit or stated.unit)
    is_given = choice.method in ("selector", "taught")
    source = choice.method if is_given else (marked or price).source
    return source, offer if offer.conditional_price else with_condition(offer, own, shown)


def currency_of(found: Candidates, price: Candidate) -> str | None:
    clue = _currency_clue(found, price)
    return clue.currency if clue else None


def _currency_clue(found: Candidates, price: Candidate) -> Clue | None:
    """A sign beside the amount beats markup, which only settles what a shared sign means."""
    stated = (one.stated for one in (*found.marked, price) if one.amount == price.amount)
    named = next((offer.currency for offer in stated if offer and offer.currency), None)
    same = (one for one in (price, *found.shown) if one.amount == price.amount)
    showings = (one.shown for one in same if one is price or not one.foreign)
    signed = [shown for shown in showings if shown and shown.money.sign]
    if named and (not signed or any(_may_mean(shown, named) for shown in signed)):
        return Clue(named, MARKUP)
    if not signed:
        return found.page.currency_clue(None)
    money = signed[0].money
    if money.currency and (_has_code(signed[0]) or len(meanings(money.sign)) < 2):
        return Clue(money.currency, CODE)
    return found.page.currency_clue(money.sign)


def note_prices(found: Candidates, choice: PriceChoice) -> None:
    """Say where the price was read, and why each other amount lost."""
    price, chances = choice.price, {one.amount: chance for one, chance in choice.ranked}
    read = found.prices if choice.method == "ranker" else [*found.marked, *found.shown]
    for one in read[:_MOST_NOTED]:
        if price and one.amount == price.amount:
            if one is price or one is _marked(found, price):
                found.note("price", one.amount, one.place)
        elif one.shown or one.stated:
            why = choice.excluded.get(one.path) or one.foreign or NOT_THE_PRICE.get(one.role or "")
            lost = _ELSEWHERE.get(choice.method) or f"only {chances.get(one.amount, 0):.0%} likely"
            found.note("price", one.amount, one.place, why or lost)
    if price:
        found.note("confidence", f"{choice.confidence:.3f}", choice.method)
        if clue := _currency_clue(found, price):
            found.note("currency", clue.currency, clue.source)


def _marked(found: Candidates, price: Candidate) -> Candidate | None:
    same = (one for one in (*found.marked, price) if one.amount == price.amount)
    return next((one for one in same if one.stated and not one.role), None)


def _may_mean(shown: ShownPrice, currency: str) -> bool:
    money = shown.money
    return currency == money.currency or (currency in meanings(money.sign) and not _has_code(shown))


def _has_code(shown: ShownPrice) -> bool:
    """As "$89 CAD" has."""
    return (shown.money.currency or "?!") in f"{shown.before[-5:]} {shown.after[:6]}"


def with_condition(offer: Offer, amounts: Iterable[ShownPrice], price: ShownPrice | None) -> Offer:
    """Adds the nearest lower amount that is for members, subscribers or the like."""
    at = price.line if price else 0
    for shown in sorted(amounts, key=lambda one: abs(one.line - at)):
        is_near = abs(shown.line - at) <= BUY_BOX * (1 if price else 5)
        is_lower = not offer.price or (offer.price * 2 / 5 < shown.amount < offer.price)
        if shown.role in get_args(PriceCondition) and is_near and not shown.is_struck:
            currency = offer.currency or shown.money.currency
            if (is_lower or shown.role == "bid") and shown.money.currency in (currency, None):
                condition = cast(PriceCondition, shown.role)
                offer = replace(offer, conditional_price=shown.amount, price_condition=condition)
                return replace(offer, currency=currency)
    return offer
