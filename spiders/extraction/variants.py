"""Variants that structured data leaves out: those in scripts, and in a drop-down list."""

import re
from collections.abc import Iterator
from dataclasses import replace

from selectolax.lexbor import LexborNode

from pricelake.core.availability import availability_in
from pricelake.core.offer import Offer
from pricelake.core.text import tidy
from pricelake.core.words import roles_around
from pricelake.spiders.extraction.app_state import state_variants
from pricelake.spiders.extraction.class_names import marks
from pricelake.spiders.extraction.layout import PageLayout
from pricelake.spiders.extraction.schema_org import MAX_VARIANTS
from pricelake.spiders.extraction.shown_prices import NOT_THE_PRICE

_MAX_LISTS = 12
_NO_VARIANTS = re.compile(r"qty|quantit|menge|sort|ship|deliver|currenc|warrant|plan|instal")
_PARTING = re.compile(r" [-–—|] |[()]")


def unstated_variants(layout: PageLayout, main: Offer) -> tuple[str, list[Offer]]:
    """The source and the variants, the main one first. One must have the page's price."""
    for source, found in _candidates(layout, main):
        own = [one for one in found if one.price == main.price]
        if own and len({one.variant for one in found}) == len(found) > 1:
            first = min(own, key=lambda o: (o.sku != main.sku, o.availability == "out_of_stock"))
            others = (_sibling(one, main) for one in found if one is not first)
            return source, [_chosen(first, main), *others]
    return "", []


def _candidates(layout: PageLayout, main: Offer) -> Iterator[tuple[str, list[Offer]]]:
    if not main.price:
        return
    for found in state_variants(layout.page, layout.name or main.name, main.price):
        yield "app-state", found
    for select in layout.page.elements["select"][:_MAX_LISTS]:
        named = f"{marks(select)} {select.attributes.get('name')}".lower()
        if _NO_VARIANTS.search(named):
            continue
        amounts = layout.page.signed_money_in(select.text(separator=" | ")[:300])
        if amounts and not layout.foreign(select):
            yield "page", _options(select, layout, main)


def _options(select: LexborNode, layout: PageLayout, main: Offer) -> list[Offer]:
    """Options such as "250 g - $17.00". One surcharge among them shows that they are no prices."""
    found = []
    for option in select.css("option")[:MAX_VARIANTS]:
        text = tidy(option.text()[:200]) or ""
        amounts = layout.page.signed_money_in(text)
        money = amounts[0] if amounts else None
        if len(amounts) > 1 or (money and main.currency not in (None, money.currency)):
            return []
        before, after = (text[: money.start], text[money.end :]) if money else (text, "")
        if money and (roles_around(before, after) & NOT_THE_PRICE.keys() or before.endswith("+")):
            return []
        stock = availability_in(text)
        parts = (part.strip(" :-–—") for part in _PARTING.split(f"{before} - {after}"))
        label = " ".join(part for part in parts if part and not availability_in(part))
        if label and (money or stock == "out_of_stock"):
            if "disabled" in option.attributes:
                stock = "out_of_stock"
            price = (money.amount or None) if money else None
            found.append(Offer(variant=label, price=price, availability=stock))
    return found


def _chosen(variant: Offer, main: Offer) -> Offer:
    sku, stock = variant.sku or main.sku, variant.availability or main.availability
    return replace(main, variant=variant.variant, sku=sku, price_max=None, availability=stock)


def _sibling(variant: Offer, main: Offer) -> Offer:
    """What the page says of its price, stock and barcode holds only for the variant on show."""
    return replace(
        _chosen(variant, main),
        price=variant.price,
        list_price=variant.list_price,
        availability=variant.availability,
        conditional_price=None,
        price_condition=None,
        confidence=main.confidence if variant.price else None,
        gtin=None,
        mpn=None,
    )
