"""Puts a product page's offers together from what its sources claim."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from pricelake.core.item_details import condition_in_name
from pricelake.core.offer import OFFER_FIELDS, Availability, Offer, Reading
from pricelake.core.quantities import pack_size
from pricelake.spiders.extraction.candidates import Candidates
from pricelake.spiders.extraction.price_choice import choose_price
from pricelake.spiders.extraction.shown_details import category_on, id_in_url
from pricelake.spiders.extraction.variants import unstated_variants

OF_THE_PRICE = frozenset({"price", "price_max", "list_price", "currency"})
_OF_ONE_VARIANT = ("sku", "variant", "seller", "condition", "gtin", "mpn", "url")
_OF_ALL_VARIANTS = ("name", "brand", "category", "description", "image_url", "rating", "currency")
_WORTH_NOTING = ("name", "gtin", "condition")


def product_readings(candidates: Candidates) -> list[Reading]:
    """The main offer, then its variants."""
    stated = sorted(candidates.stated.items(), key=lambda pair: pair[1][0].price is None)
    source, offers = stated[0] if stated else ("page", [Offer()])
    sources = {name: found[0] for name, found in stated}
    marked = sources | {"opengraph": candidates.tags}
    extractor, priced = choose_price(candidates, marked, offers)
    is_alone = len(offers) == 1

    sources["page"] = replace(candidates.details.offer, name=candidates.layout.name)
    if extractor == "app-state":
        sources[extractor] = priced
    sources["opengraph"] = candidates.tags
    values = _first_of_each(candidates, sources, is_alone=is_alone)
    values |= {field: getattr(priced, field) for field in OF_THE_PRICE}
    values["name"] = _without_shop(values.get("name") or candidates.page.title, candidates)
    values["category"] = values.get("category") or category_on(candidates.layout)
    values["availability"] = _availability(candidates, sources, is_alone=is_alone)
    item_id = None
    if is_alone:
        values["sku"], item_id = _codes(candidates, sources)
    main = Offer(**values | candidates.selected)
    for field, value in candidates.selected.items():
        if field != "price":
            candidates.note(field, value, "selector")

    others = [] if "price" in candidates.selected else offers[1:]
    variants = [filled(offer, main, _OF_ALL_VARIANTS) for offer in others]
    if is_alone and not (main.variant or candidates.selected.keys() & {"price", "sku"}):
        found_in, found = unstated_variants(candidates.layout, main)
        if found:
            source, is_alone, (main, *variants) = found_in, False, found
            candidates.note("variant", f"{len(found)} variants", source)
    return [
        Reading(
            offer=_finished(offer, candidates, is_alone=is_alone),
            kind="page",
            extractor=extractor if offer is main else source,
            item_id=item_id,
            canonical_url=candidates.page.canonical_url or None,
        )
        for offer in (main, *variants)
    ]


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


def _codes(candidates: Candidates, sources: dict[str, Offer]) -> tuple[str | None, str | None]:
    """The SKU, and the platform's id if the markup gives that in place of the SKU on show."""
    if "sku" in candidates.selected:
        return None, None
    marked = {name: offer.sku for name, offer in sources.items() if name in candidates.stated}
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
    stated = next(filter(None, marked.values()), None)
    return sku, stated if stated != sku else None


def _availability(
    candidates: Candidates, sources: dict[str, Offer], *, is_alone: bool
) -> Availability | None:
    stock = candidates.stock
    stating = ((name, offer.availability) for name, offer in sources.items() if offer.availability)
    source, stated = next(stating, ("", None))
    shown, words = stock.says, stock.words
    # Themes keep a "Sold out" badge in every page and hide it by style, so a button outweighs it.
    is_belied = shown == "out_of_stock" and (stated or not stock.is_plain)
    if stock.can_buy and (shown is None or is_belied):
        shown, words = "in_stock", "buy button"
    overrules = is_alone and (stated, shown) == ("in_stock", "out_of_stock")
    if stated:
        objection = "the page says otherwise" if overrules else None
        candidates.note("availability", stated, source, objection)
    if shown and (overrules or not stated):
        candidates.note("availability", shown, f"page {words!r}")
        return shown
    return stated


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
    quantity, unit = pack_size(offer.variant)
    if not quantity:
        quantity, unit = pack_size(offer.name)
    return replace(
        offer,
        condition=offer.condition or condition_in_name(offer.name),
        quantity=offer.quantity or quantity,
        unit=offer.unit or unit,
    )
