"""Chooses among the prices that a page's sources claim, and says why the others lost."""

from dataclasses import replace

from pricelake.core.offer import Offer
from pricelake.spiders.extraction import price_roles
from pricelake.spiders.extraction.candidates import Candidates
from pricelake.spiders.extraction.layout import OTHER_PRODUCT, PAGE_FRAME, describe
from pricelake.spiders.extraction.shown_prices import GOOD, SURE, list_price


def choose_price(
    candidates: Candidates, marked: dict[str, Offer], variants: list[Offer]
) -> tuple[str, Offer]:
    """The winning source, and an offer that holds its price, range, list price and currency."""
    varies = len({offer.price for offer in variants}) > 1
    source, offer = _from_markup(candidates, marked, varies=varies) or _from_elsewhere(candidates)
    same = [one for one in candidates.prices if one.amount == offer.price]
    shown = next((one for one in same if one is candidates.paid or not one.role), None)
    for one in candidates.prices:
        reason = None if one is shown else one.role or "less likely"
        if one is shown or one.amount != offer.price:
            candidates.note("price", one.amount, f"page {describe(one.element)}", reason)
    if shown:
        offer = replace(offer, list_price=offer.list_price or list_price(candidates.prices, shown))
        if len(variants) == 1:
            offer = replace(offer, price_max=offer.price_max or shown.high)
    if not offer.currency:
        named = [other.currency for other in marked.values() if other.price == offer.price]
        signed = next((one for one in same if one.sign), None)
        usual = signed.currency if signed else candidates.page.currency
        offer = replace(offer, currency=next(filter(None, named), usual))
    return source, offer


def _from_markup(
    candidates: Candidates, marked: dict[str, Offer], *, varies: bool
) -> tuple[str, Offer] | None:
    chosen = None
    if price := candidates.selected.get("price"):
        chosen = "selector", Offer(price=price)
        candidates.note("price", price, "selector")
    for source, offer in marked.items():
        if offer.price and chosen:
            candidates.note("price", offer.price, source, f"{chosen[0]} goes first")
        elif offer.price:
            objection = _objection(candidates, offer, varies=varies)
            candidates.note("price", offer.price, source, objection)
            chosen = None if objection else (source, offer)
    return chosen


def _from_elsewhere(candidates: Candidates) -> tuple[str, Offer]:
    paid = candidates.paid
    is_good = paid is not None and paid.score >= GOOD
    if not is_good and candidates.state:
        candidates.note("price", candidates.state.price, "app-state")
        return "app-state", candidates.state
    if paid and (is_good or candidates.stock.says != "out_of_stock"):
        return "page", Offer(price=paid.amount, price_max=paid.high, currency=paid.currency)
    return next(iter(candidates.stated), "page"), Offer()


def _objection(candidates: Candidates, stated: Offer, *, varies: bool) -> str | None:
    """Why the visible page overrules a price in markup, if it does."""
    paid = candidates.paid
    if not paid or not stated.price or paid.amount == stated.price or paid.score < GOOD:
        return None
    if stated.price in (paid.amount * 100, paid.amount / 1000):
        return "the page shows it with another decimal point"
    if paid.role or (stated.currency or paid.currency) != paid.currency:
        return None
    own = (one for one in candidates.prices if one.role not in (OTHER_PRODUCT, PAGE_FRAME))
    same = [one for one in own if one.amount == stated.price]
    if same and all(one.currency not in (None, paid.currency) for one in same):
        return f"the page shows that amount in {same[0].currency}"
    if varies or any(one.role is None for one in same):
        return None
    if same:
        is_sound = same[0].role != price_roles.LIST or paid.amount < stated.price
        return f"the page shows it as {same[0].role}" if is_sound else None
    is_alone = paid.score >= SURE and paid.sign and not candidates.rivals and not stated.price_max
    return "the page shows another price, and not this one" if is_alone else None
