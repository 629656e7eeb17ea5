"""The page's own product in the JSON that its scripts start from."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from lake.money import currency_code, markup_amount
from lake.offer import Availability, Offer
from lake.text import tidy
from spiders.extraction.heading import overlap
from spiders.extraction.item_details import plausible_code
from spiders.extraction.linked_data import Item, json_at, objects_in
from spiders.extraction.page import Page
from spiders.extraction.stock import availability_in

MAX_VALUES_PER_SCRIPT = 12

_ASSIGNED = re.compile(r'[=(]\s*(?=\[?\s*\{\s*")|JSON\.parse\((?=")')
_NAMES = ("name", "title", "productname", "displayname", "itemname", "producttitle")
_PRICES = (
    *("saleprice", "finalprice", "currentprice", "sellingprice", "specialprice", "offerprice"),
    *("price", "prices", "pricing", "priceinfo", "pricecents", "priceincents", "pricerange"),
)
_AMOUNTS = (
    *("formatted", "formattedvalue", "display", "sale", "current", "final", "now", *_PRICES),
    *("centamount", "amount", "value", "minvariantprice", "min"),
)


def embedded_json(page: Page, holding: str) -> Iterator[Any]:
    """Each JSON value in the scripts that hold this word."""
    for script in page.scripts:
        text = script.text()
        if holding not in text or "ld+json" in (script.attributes.get("type") or ""):
            continue
        text = text.strip()
        starts = [0] if text[0] in "{[" else [found.end() for found in _ASSIGNED.finditer(text)]
        for start in starts[:MAX_VALUES_PER_SCRIPT]:
            value = json_at(text, start)
            yield json_at(value) if isinstance(value, str) else value


def state_offer(page: Page, name: str | None) -> Offer | None:
    """The offer of the first object that has the page's name and a price."""
    names = (name, re.split(r" [|–—-] ", name or "")[0])
    for value in embedded_json(page, "rice"):
        for _, raw in objects_in(value):
            if not any("rice" in key or key == "variants" for key in raw):
                continue
            item = _plain_keys(raw)
            title = next((item[key] for key in _NAMES if isinstance(item.get(key), str)), None)
            if max(overlap(title, one) for one in names) >= 0.8 and (
                offer := _offer(item, title, page)
            ):
                return offer
    return None


def _offer(item: Item, title: str | None, page: Page) -> Offer | None:
    variants = item.get("variants")
    if isinstance(variants, list) and variants and isinstance(variants[0], dict):
        item = _plain_keys(variants[0]) | item
    price, sign = _price(item, _PRICES)
    if not price:
        return None
    sku = item.get("sku")
    return Offer(
        name=tidy(title),
        sku=plausible_code(tidy(str(sku))) if isinstance(sku, str | int) else None,
        price=price,
        currency=currency_code(sign, locale=page.place, currency=page.currency),
        availability=_availability(item),
    )


def _price(item: Item, keys: tuple[str, ...], depth: int = 0) -> tuple[Decimal | None, str | None]:
    signs = (item.get(key) for key in ("currency", "currencycode", "pricecurrency"))
    sign = next((sign for sign in signs if isinstance(sign, str)), None)
    for key in keys:
        value = item.get(key)
        if isinstance(value, dict) and depth < 3:
            amount, inner_sign = _price(_plain_keys(value), _AMOUNTS, depth + 1)
            if amount:
                return amount, inner_sign or sign
        elif amount := markup_amount(value):
            # Shops whose records have a compare-at price keep whole numbers of cents.
            in_cents = "cent" in key or (isinstance(value, int) and "compareatprice" in item)
            if in_cents:
                return amount / 100, sign
            # Any other large whole number may be cents as well as not, and is left unread.
            if not isinstance(value, int) or value < 100:
                return amount, sign
    return None, None


def _availability(item: Item) -> Availability | None:
    for key in (
        "available",
        "instock",
        "isinstock",
        "availableforsale",
        "availability",
        "stockstatus",
    ):
        if isinstance(value := item.get(key), bool):
            return "in_stock" if value else "out_of_stock"
        if isinstance(value, str):
            return availability_in(value)
    return None


def _plain_keys(item: Item) -> Item:
    return {key.replace("_", "").lower(): value for key, value in item.items()}
