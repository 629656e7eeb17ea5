"""The page's own product in the JSON that its scripts start from."""

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

from pricelake.core.availability import availability_in
from pricelake.core.item_details import plausible_code
from pricelake.core.money import markup_amount
from pricelake.core.offer import Availability, Offer
from pricelake.core.text import tidy
from pricelake.spiders.extraction.heading import overlap
from pricelake.spiders.extraction.linked_data import Item, json_at, objects_in
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.schema_org import MAX_VARIANTS

MAX_VALUES_PER_SCRIPT = 12
MAX_SCRIPT_PRICES = 60
MAX_VARIANT_SCRIPT = 1_000_000
"""Characters. Most product pages are searched for variants, and a larger script is slow to read."""

_ASSIGNED = re.compile(r'[=(]\s*+(?=\[?\s*\{\s*")|JSON\.parse\((?=")')
_STREAMED = "self.__next_f.push([1,"
_KEYED_PRICE = re.compile(
    r"""rice((?:_?(?i:value|amount|net|gross|cents|in[a-z_]{2,12}|ex[a-z_]{2,12}|[a-z]{3}))?)\\?["']?\s?[:=]\s?(?:\{[^{}]{0,40}?(?:value|amount)\\?":\s?)?\[?\\?["']?"""
    r"(\d{1,9}+(?:\.\d{1,4})?)(?!,?\d{2,3}[\"'.]|\.\d{3}[,.]\d)"
)
_KEY_START = re.compile(r"\w+$")
_SELLS = re.compile("rice|ariant")
_NAMES = ("name", "title", "productname", "displayname", "itemname", "producttitle")
_PRICES = (
    *("saleprice", "finalprice", "currentprice", "sellingprice", "specialprice", "offerprice"),
    *("price", "prices", "pricing", "priceinfo", "pricecents", "priceincents", "pricerange"),
)
_AMOUNTS = (
    *("formatted", "formattedvalue", "display", "sale", "current", "final", "now", *_PRICES),
    *("centamount", "amount", "value", "minvariantprice", "min"),
)
_STOCK = ("available", "instock", "isinstock", "availableforsale", "availability", "stockstatus")


def embedded_json(page: HtmlPage, holding: str, longest: float = math.inf) -> Iterator[Any]:
    """Each JSON value in the scripts that hold this word."""
    for text in page.scripts if page.has(holding) else ():
        if len(text) > longest or holding not in text:
            continue
        text = text.strip()
        if text.startswith(_STREAMED):
            yield from _streamed(text)
            continue
        starts = [0] if text[0] in "{[" else [found.end() for found in _ASSIGNED.finditer(text)]
        for start in starts[:MAX_VALUES_PER_SCRIPT]:
            value = json_at(text, start)
            yield json_at(value) if isinstance(value, str) else value


def script_prices(page: HtmlPage) -> list[tuple[str, Decimal]]:
    """Each number that a script gives under a key such as "salePrice", whatever it belongs to."""
    found = (one for text in page.scripts for one in _KEYED_PRICE.finditer(text))
    prices = []
    for one in islice(found, MAX_SCRIPT_PRICES):
        start = _KEY_START.search(one.string, max(one.start() - 24, 0), one.start())
        if (amount := Decimal(one[2])) and one[2] != "1":  # That is a flag, such as show_price.
            prices.append((f"{start[0] if start else ''}rice{one[1]}", amount))
    return prices


def _streamed(script: str) -> Iterator[Any]:
    """Next.js sends its state as a string of rows, each an id, a colon and JSON."""
    rows = json_at(script, len(_STREAMED))
    for row in rows.split("\n") if isinstance(rows, str) else ():
        if "rice" in row:
            yield json_at(row, row.find(":") + 1)


def state_offer(page: HtmlPage, name: str | None) -> Offer | None:
    """The offer of the first object that has the page's name and a price."""
    named = _named_items(embedded_json(page, "rice"), name, 0.8)
    offers = (_offer(item, page) for item in named)
    return next(filter(None, offers), None)


def state_variants(page: HtmlPage, name: str | None, shown: Decimal) -> Iterator[list[Offer]]:
    """The variants of each object that has the page's name. `shown` tells if they are in cents."""
    for item in _named_items(embedded_json(page, '"variants"', MAX_VARIANT_SCRIPT), name, 1):
        variants = _variants(item)
        prices = [_price(variant, _PRICES, is_corroborated=True)[0] for variant in variants]
        scale = 1 if shown in prices else 100
        yield [
            Offer(
                variant=label,
                sku=_sku(variant),
                price=price / scale,
                availability=_availability(variant),
            )
            for variant, price in zip(variants, prices, strict=True)
            if price and (label := _label(variant))
        ]


def _named_items(values: Iterator[Any], name: str | None, least: float) -> Iterator[Item]:
    names = (name, re.split(r" [|–—-] ", name or "")[0])
    for value in values:
        for _, raw in objects_in(value):
            if _SELLS.search(" ".join(raw)):
                item = _plain_keys(raw)
                if max(overlap(_title(item), one) for one in names) >= least:
                    yield item


def _variants(item: Item) -> list[Item]:
    listed = item.get("variants")
    if isinstance(listed, dict):  # GraphQL wraps its lists.
        listed = listed.get("nodes") or listed.get("edges")
    listed = [item.get("mastervariant"), *(listed if isinstance(listed, list) else [])]
    bare = (one.get("node", one) for one in listed[:MAX_VARIANTS] if isinstance(one, dict))
    return [_plain_keys(one) for one in bare if isinstance(one, dict)]


def _title(item: Item) -> str | None:
    return next((tidy(item[key]) for key in _NAMES if isinstance(item.get(key), str)), None)


def _label(variant: Item) -> str | None:
    """A variant's `name` often repeats the product's, where its `title` is only what differs."""
    return _title({"title": variant.get("title")}) or _title(variant)


def _sku(item: Item) -> str | None:
    sku = item.get("sku")
    return plausible_code(tidy(str(sku))) if isinstance(sku, str | int) else None


def _offer(item: Item, page: HtmlPage) -> Offer | None:
    title = _title(item)
    if variants := _variants(item):
        item = variants[0] | item
    price, sign = _price(item, _PRICES)
    if not price:
        return None
    return Offer(
        name=title,
        sku=_sku(item),
        price=price,
        currency=page.currency_of(sign) if sign else None,
        availability=_availability(item),
    )


def _price(
    item: Item, keys: tuple[str, ...], depth: int = 0, *, is_corroborated: bool = False
) -> tuple[Decimal | None, str | None]:
    signs = (item.get(key) for key in ("currency", "currencycode", "pricecurrency"))
    sign = next((sign for sign in signs if isinstance(sign, str)), None)
    for key in keys:
        value = item.get(key)
        if isinstance(value, list) and len(value) == 1:  # Several would be for several markets.
            value = value[0]
        if isinstance(value, dict) and depth < 3:
            inner = _plain_keys(value)
            amount, inner_sign = _price(inner, _AMOUNTS, depth + 1, is_corroborated=is_corroborated)
            if amount:
                return amount, inner_sign or sign
        elif amount := markup_amount(value):
            # Shops whose records have a compare-at price keep whole numbers of cents.
            in_cents = "cent" in key or (isinstance(value, int) and "compareatprice" in item)
            if in_cents:
                return amount / (1 if item.get("fractiondigits") == 0 else 100), sign
            # Any other large whole number may be cents as well as not, and is left unread.
            if is_corroborated or not isinstance(value, int) or value < 100:
                return amount, sign
    return None, None


def _availability(item: Item) -> Availability | None:
    for key in _STOCK:
        if isinstance(value := item.get(key), bool):
            return "in_stock" if value else "out_of_stock"
        if isinstance(value, str):
            return availability_in(value)
    return None


def _plain_keys(item: Item) -> Item:
    return {key.replace("_", "").lower(): value for key, value in item.items()}
