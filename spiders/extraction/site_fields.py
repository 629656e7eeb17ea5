"""The fields that a site file's own selectors pick out of a page."""

from typing import Any

import parsel
from selectolax.lexbor import LexborHTMLParser

from pricelake.config.sites import Selector
from pricelake.core.availability import availability_in
from pricelake.core.barcodes import gtin14
from pricelake.core.item_details import condition_in, price_condition_in
from pricelake.core.money import markup_amount
from pricelake.core.text import tidy
from pricelake.spiders.extraction.listing.card_price import plain_prices, prices_in
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.selectable import selectable

STRUCK = "ancestor-or-self::*[self::del or self::s or self::strike]"
_NUMBERS = {"min_order": int, "rating": float}
_AMOUNTS = frozenset(
    {"price", "price_max", "list_price", "conditional_price", "shipping", "quantity", *_NUMBERS}
)


def selected_fields(page: HtmlPage, fields: dict[str, Selector]) -> dict[str, Any]:
    """A value for each field whose selector finds one that can be read."""
    if not fields:
        return {}
    # Site files are checked with parsel, which adds ::text and ::attr() to CSS, and has XPath.
    document = selectable(page.html)
    values: dict[str, Any] = {}
    for field, selector in fields.items():
        found = document.css(selector.css) if selector.css else document.xpath(selector.xpath or "")
        if not found:
            continue
        if field == "price":  # Shops often give the former price the same class, and put it first.
            found.sort(key=lambda one: hasattr(one.root, "tag") and bool(one.xpath(STRUCK)))
        if field in _AMOUNTS:
            values = _amount(field, found[0], selector, page) | values
        elif value := _word(field, _text(field, found[0]), page):
            values[field] = value
    return values


def _text(field: str, found: parsel.Selector) -> str:
    if not hasattr(found.root, "tag"):
        return str(found.get())
    keys = ("content", "href", "src") if field in ("url", "image_url") else ("content",)
    stated = next((found.attrib[key] for key in keys if key in found.attrib), None)
    return stated or " ".join(found.xpath(".//text()").getall()) or found.attrib.get("value", "")


def _word(field: str, text: str, page: HtmlPage) -> str | None:
    match field:
        case "availability":
            return availability_in(tidy(text))
        case "condition":
            return condition_in(text)
        case "price_condition":
            return price_condition_in(text)
        case "gtin":
            return gtin14(text)
        case "url" | "image_url":
            return page.link(text.strip())
        case "currency":
            return page.currency_of(text) if text.strip() else None
    return tidy(text)


def _amount(
    field: str, found: parsel.Selector, selector: Selector, page: HtmlPage
) -> dict[str, Any]:
    text, is_element = _text(field, found), hasattr(found.root, "tag")
    last_step = (selector.css or selector.xpath or "").rpartition("/")[2]
    is_attribute = "::attr" in last_step or last_step[:1] == "@"
    is_markup = "content" in found.attrib if is_element else is_attribute
    paid = None
    if field == "price" and is_element and not is_markup:
        box = LexborHTMLParser(found.get()).body
        plain = plain_prices(prices_in(box, page)) if box else []
        paid = plain[0].money if plain else None
    money = paid or page.first_money_in(" ".join(text.split()))
    amount = markup_amount(text) if is_markup else money.amount if money else None
    if amount is None or not (amount or field == "shipping"):
        return {}
    values = {field: _NUMBERS[field](amount) if field in _NUMBERS else amount}
    if field == "price" and money and money.sign and money.currency:
        values["currency"] = money.currency
    return values
