"""Puts what a user taught in the place of what a page's reader made of it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pricelake.core.offer import Offer, Reading
from pricelake.core.template import Lesson, TextPath
from pricelake.spiders.extraction.amount_paths import PageAmounts
from pricelake.spiders.extraction.candidates import Candidates
from pricelake.spiders.extraction.price_choice import TAUGHT, PriceChoice
from pricelake.spiders.extraction.product_page import OF_THE_PRICE, with_details_in_name
from pricelake.spiders.extraction.result import Evidence, Extraction
from pricelake.spiders.extraction.text_paths import text_at

_FIELDS = ("price", "list_price", "name", "sku")


def taught_offer(
    found: Candidates, choice: PriceChoice, lessons: Sequence[Lesson], read: Extraction
) -> Offer:
    """What the lessons find on a page, in the fields that no selector has taken."""
    taught: dict[str, Any] = {}
    if choice.method == TAUGHT and read.kind == "product":
        taught = {field: getattr(read.readings[0].offer, field) for field in OF_THE_PRICE}
    amounts = PageAmounts(found)
    for lesson in lessons:  # The newest comes last, and so holds.
        if lesson.field in found.selected or lesson.field == "price":
            continue
        if isinstance(lesson.place, TextPath):
            taught[lesson.field] = text_at(found, lesson.place) or taught.get(lesson.field)
        elif listed := amounts.at(lesson.place):
            taught[lesson.field] = listed.amount
    return Offer(**taught)


def with_taught(found: Extraction, taught: Offer | None) -> Extraction:
    """A variant follows the main offer in each field in which the two were alike."""
    if not (taught and found.kind == "product" and found.readings):
        return found
    main, *variants = found.readings
    # A page may show another variant's price than the one that its URL asks for.
    if taught.price and taught.price not in (one.offer.price for one in found.readings):
        variants = [one for one in variants if one.offer.price == main.offer.price]
        main, *variants = (_priced(one, taught) for one in (main, *variants))
    elif taught.price:  # These are priced in a way that the lesson has shown to be wrong.
        variants = [one for one in variants if not one.fault]
    readings = [_corrected(one, main.offer, taught) for one in (main, *variants)]
    held = {field: value for field in _FIELDS if (value := getattr(taught, field))}
    held = {f: value for f, value in held.items() if getattr(readings[0].offer, f) == value}
    evidence = [
        one if one.value == str(held.get(one.field)) else one.overruled(held, "not what was taught")
        for one in found.evidence
        if not (one.source == TAUGHT and one.field in held)
    ]
    evidence += [Evidence(field, str(value), TAUGHT) for field, value in held.items()]
    return replace(found, readings=readings, evidence=evidence)


def _priced(reading: Reading, taught: Offer) -> Reading:
    terms = {field: getattr(taught, field) for field in OF_THE_PRICE}
    terms["currency"] = taught.currency or reading.offer.currency
    offer = replace(reading.offer, **terms)
    unread = reading.unread - OF_THE_PRICE
    return replace(reading, offer=offer, extractor=TAUGHT, unread=unread, fault=None, raw=None)


def _corrected(reading: Reading, main: Offer, taught: Offer) -> Reading:
    offer, item_id, before = reading.offer, reading.item_id, taught.list_price
    if before and offer.price and offer.price == main.price and before > offer.price:
        offer = replace(offer, list_price=before)
    if taught.name and offer.name == main.name:
        offer = with_details_in_name(replace(offer, name=taught.name))
    if taught.sku and offer.sku == main.sku != taught.sku:
        # The code that was taken for its SKU still names the item, so the offer keeps its id.
        offer, item_id = replace(offer, sku=taught.sku), item_id or offer.sku
    unread = frozenset(
        one for one in reading.unread if getattr(offer, one) == getattr(reading.offer, one)
    )
    return replace(reading, offer=offer, item_id=item_id, unread=unread)
