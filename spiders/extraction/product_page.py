"""Puts a product page's offers together from what its sources claim."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from pricelake.core.item_details import condition_in_name
from pricelake.core.offer import (
    DOUBTFUL_PRICE,
    NEGATIVE_PRICE,
    OFFER_FIELDS,
    Availability,
    Offer,
    Reading,
)
from pricelake.core.quantities import pack_size
from pricelake.spiders.extraction.candidates import Candidates
from pricelake.spiders.extraction.price_choice import TAUGHT, PriceChoice
from pricelake.spiders.extraction.price_terms import currency_of, note_prices, priced_offer
from pricelake.spiders.extraction.ranking.ranker import rankers
from pricelake.spiders.extraction.ranking.stock_features import stock_candidates
from pricelake.spiders.extraction.shown_details import category_on, id_in_url
from pricelake.spiders.extraction.variants import unstated_variants

OF_THE_PRICE = frozenset(
    {
        "price",
        "price_max",
        "list_price",
        "currency",
        "conditional_price",
        "price_condition",
        "confidence",
    }
)
_OF_ONE_VARIANT = ("sku", "variant", "seller", "condition", "gtin", "mpn", "url")
_OF_ALL_VARIANTS = ("name", "brand", "category", "description", "image_url", "rating", "currency")
_MOST_CANDIDATES = 5
_WORTH_NOTING = ("name", "gtin", "condition")


def product_readings(candidates: Candidates, choice: PriceChoice) -> list[Reading]:
    """The main offer, then its variants."""
    extractor, priced = priced_offer(candidates, choice)
    note_prices(candidates, choice)
    by_markup = candidates.stated(priced.price).items()
    stated = sorted(by_markup, key=lambda pair: pair[1][0].price is None)
    source, offers = stated[0] if stated else ("page", [Offer()])
    sources = {name: found[0] for name, found in stated}
    is_alone = len(offers) == 1

    sources["page"] = replace(candidates.details.offer, name=candidates.layout.name)
    if extractor == "app-state" and choice.price and choice.price.stated:
        sources[extractor] = choice.price.stated
    sources["opengraph"] = candidates.tags
    values = _first_of_each(candidates, sources, is_alone=is_alone)
    values |= {field: getattr(priced, field) for field in OF_THE_PRICE}
    values |= {field: getattr(priced, field) for field in ("quantity", "unit", "min_order")}
    values["name"] = _without_shop(values.get("name") or candidates.page.title, candidates)
    is_shown = is_alone and choice.price and choice.price.shown
    if is_shown and _differ_in_size(values["name"], candidates.layout.name):
        values["name"] = candidates.layout.name
        candidates.note("name", values["name"], "page")
    values["category"] = values.get("category") or category_on(candidates.layout)
    values["availability"] = _availability(candidates, choice)
    if offers[0].availability == "out_of_stock" and "in_stock" in (o.availability for o in offers):
        values["availability"] = "out_of_stock"  # The page's buy button is for the other variants.
    item_id = None
    if is_alone:
        values["sku"], item_id = _codes(candidates, dict(stated))
    main = Offer(**values | candidates.selected)
    for field, value in candidates.selected.items():
        if field != "price":
            candidates.note(field, value, "selector")

    others = [] if "price" in candidates.selected else offers[1:]
    variants = [_beside(main, offers[0], offer) for offer in others]
    if is_alone and not (main.variant or candidates.selected.keys() & {"price", "sku"}):
        # A doubtful page's variants must be the offers that they were when it was not.
        likely = replace(main, price=choice.best.amount) if choice.best else main
        found_in, found = unstated_variants(
            candidates.layout, likely if choice.is_doubtful else main
        )
        if found:
            source, is_alone, (main, *variants) = found_in, False, found
            candidates.note("variant", f"{len(found)} variants", source)
    # Markup that has the main variant sold out is up to date, and the notice is about that one.
    if variants and offers[0].availability != "out_of_stock" and _is_discontinued(candidates, main):
        variants = [replace(variant, availability="out_of_stock") for variant in variants]
    readings = [
        Reading(
            offer=_finished(offer, candidates, is_alone=is_alone),
            kind="page",
            extractor=extractor if offer is main else source,
            item_id=item_id,
            canonical_url=candidates.page.canonical_url or None,
        )
        for offer in (main, *variants)
    ]
    return [_checked(one, candidates, choice, is_alone=is_alone) for one in readings]


def _checked(
    reading: Reading, candidates: Candidates, choice: PriceChoice, *, is_alone: bool
) -> Reading:
    offer, is_given = reading.offer, choice.method in ("selector", TAUGHT)
    for stated in [] if is_given and offer.price else candidates.negative:
        marks = {stated.sku, stated.variant, stated.seller} - {None}
        is_same = marks <= {offer.sku, offer.variant, offer.seller}
        if is_alone or (is_same and offer.price in (None, abs(stated.price or 0))):
            return with_negative_price(reading, stated)
    if choice.is_doubtful or offer.confidence == 0:
        return _withheld(reading, candidates, choice)
    return reading


def with_negative_price(reading: Reading, stated: Offer) -> Reading:
    """It has no price, and validation sends it to quarantine with the one that was stated."""
    terms: dict[str, Any] = dict.fromkeys(OF_THE_PRICE) | {"currency": stated.currency}
    raw = json.dumps({"price": str(stated.price)})
    return replace(reading, offer=replace(reading.offer, **terms), fault=NEGATIVE_PRICE, raw=raw)


def _is_discontinued(candidates: Candidates, main: Offer) -> bool:
    said, button = candidates.statement, candidates.button
    is_said = said is not None and "discontinued" in said.kinds and not said.is_elsewhere
    return is_said and main.availability == "out_of_stock" and not (button and button.can_buy)


def _beside(main: Offer, as_stated: Offer, variant: Offer) -> Offer:
    """Another variant in markup. It is as sure as markup proved to be for the main one."""
    variant = filled(variant, main, _OF_ALL_VARIANTS)
    if variant.price == as_stated.price:
        variant = replace(
            variant, price=main.price, list_price=variant.list_price or main.list_price
        )
    elif variant.price and as_stated.price not in (None, main.price):
        return replace(variant, confidence=0)
    if not variant.price:
        return variant
    return replace(variant, currency=main.currency, confidence=main.confidence or 0)


def _withheld(reading: Reading, candidates: Candidates, choice: PriceChoice) -> Reading:
    listed = [
        {
            "price": str(one.amount),
            "currency": currency_of(candidates, one),
            "confidence": round(chance, 3),
            "source": one.place,
        }
        for one, chance in choice.ranked[:_MOST_CANDIDATES]
        if chance >= 0.01
    ]
    confidence = round(choice.confidence, 3) if choice.is_doubtful else 0
    terms: dict[str, Any] = dict.fromkeys(OF_THE_PRICE) | {"confidence": confidence}
    offer = replace(reading.offer, **terms)
    raw = json.dumps({"candidates": listed}, ensure_ascii=False)
    return replace(reading, offer=offer, fault=DOUBTFUL_PRICE, raw=raw)


def _first_of_each(
    candidates: Candidates, sources: dict[str, Offer], *, is_alone: bool
) -> dict[str, Any]:
    values = {}
    ranked = list(sources.items())
    for field in OFFER_FIELDS:
        # Among variants, another source tells of whichever one it happens to describe.
        for source, offer in ranked if is_alone or field not in _OF_ONE_VARIANT else ranked[:1]:
            if (value := getattr(offer, field)) is not None:
                values[field] = value
                if field in _WORTH_NOTING and field not in candidates.selected:
                    candidates.note(field, value, source)
                break
    return values


def _without_shop(name: str, candidates: Candidates) -> str | None:
    """Markup often repeats the window's title, which ends in the shop's name."""
    first = re.split(r" [|—] ", name)[0]
    is_title = name == candidates.page.title and candidates.layout.name in (first, None)
    return (first if is_title else name) or None


def _differ_in_size(name: str | None, heading: str | None) -> bool:
    """Markup may keep the name that a pack had before it shrank."""
    if not (name and heading) or name == heading:
        return False
    ours, theirs = (re.sub(r"[\d\W]", "", text.casefold()) for text in (name, heading))
    return ours == theirs and len({pack_size(name)[0], pack_size(heading)[0]} - {None}) == 2


def _codes(candidates: Candidates, stated: dict[str, list[Offer]]) -> tuple[str | None, str | None]:
    """The SKU, and the platform's id if the markup gives that in place of the SKU on show."""
    if "sku" in candidates.selected:
        return None, None
    marked = {name: offers[0].sku for name, offers in stated.items()}
    ranked = [
        ("page", candidates.details.headline_sku),
        *marked.items(),
        ("URL", None if any(marked.values()) else id_in_url(candidates.page)),
        ("page", candidates.details.offer.sku),
        ("opengraph", candidates.tags.sku),
    ]
    source, sku = next((pair for pair in ranked if pair[1]), ("", None))
    if sku:
        candidates.note("sku", sku, source)
    in_markup = next(filter(None, marked.values()), None)
    return sku, in_markup if in_markup != sku else None


def _availability(candidates: Candidates, choice: PriceChoice) -> Availability | None:
    listed = stock_candidates(candidates, choice.price)
    probabilities = rankers()["availability"].probabilities([one.features for one in listed])
    chances: dict[Availability | None, float] = defaultdict(float, {None: 1 - sum(probabilities)})
    for one, probability in zip(listed, probabilities, strict=True):
        chances[one.says] += probability
    state = max(chances, key=chances.__getitem__)
    likeliest = sorted(zip(listed, probabilities, strict=True), key=lambda pair: pair[1])
    for says, one in {one.says: one for one, _ in likeliest}.items():
        lost = None if says == state else f"only {chances[says]:.0%} likely"
        candidates.note("availability", says, one.source, lost)
    return state


def _finished(offer: Offer, candidates: Candidates, *, is_alone: bool) -> Offer:
    has_own_url = "url" in candidates.selected or not is_alone or offer.variant
    url = (offer.url if has_own_url else None) or candidates.page.url or None
    return with_details_in_name(replace(offer, url=url))


def filled(offer: Offer, other: Offer, fields: Iterable[str]) -> Offer:
    """The offer, with the other's values for those of the fields that it lacks."""
    gaps = (field for field in fields if not getattr(offer, field))
    return replace(offer, **{field: getattr(other, field) for field in gaps})


def with_details_in_name(offer: Offer) -> Offer:
    """Fills in the condition and the pack size that its name or its variant's tells."""
    quantity, unit = pack_size(offer.name, offer.variant, offer.currency)
    return replace(
        offer,
        condition=offer.condition or condition_in_name(offer.name),
        quantity=offer.quantity or quantity,
        unit=offer.unit or unit,
    )
