"""An `offer` step's fields, typed by the same rules as a site file's `fields`."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from html import escape
from typing import Any

import lxml.html

from pricelake.config.flow import EXTRACTOR
from pricelake.config.selectors import FlowSelector
from pricelake.config.sites import Selector, Site
from pricelake.core.offer import OFFER_FIELDS, Offer, Reading
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.product_page import OF_THE_PRICE
from pricelake.spiders.extraction.site_fields import STRUCK, selected_fields
from pricelake.spiders.flows.faults import Broken
from pricelake.spiders.flows.page import FlowPage
from pricelake.spiders.flows.requests import href
from pricelake.spiders.flows.selection import Markup, Scope, is_element, text_of
from pricelake.spiders.readers.readings import card, record
from pricelake.spiders.readers.reply import Reply

_CELLS = {field: Selector(css=f"section[data-field={field}] > *") for field in OFFER_FIELDS}


def chosen(field: str, pick: FlowSelector, scope: Scope, *, in_row: bool) -> Any:
    """The first match that is not blank, nor a struck-out price beside another. None if none."""
    found = [one for one in scope.all(pick) if not isinstance(one, str) or one.strip()]
    if in_row and len(found) > 1 and (pick.xpath or "").startswith("/"):
        raise Broken(
            f"{pick} looks at the whole page, so every round would get the same {field}. "
            "Begin it with `.//` to look within the item, or make it match once"
        )
    if field == "price":
        found.sort(key=lambda one: is_element(one) and bool(one.xpath(STRUCK)))
    return next(iter(found), None)


def typed(
    items: Mapping[str, Any], page: FlowPage, site: Site, hide: Callable[[str], str]
) -> Reading:
    """`items` has what each of the step's selectors found, or None."""
    cells = {field: _cell(field, item) for field, item in items.items() if item is not None}
    html = "".join(f'<section data-field="{f}">{hide(cell)}</section>' for f, cell in cells.items())
    sheet = HtmlPage(html, hide(page.base), locale=site.locale, currency=site.currency)
    offer = Offer(**selected_fields(sheet, {field: _CELLS[field] for field in cells}))
    if not offer.name:
        raise Broken("the offer's name is empty")
    reply = Reply(b"", hide(page.url), site=site, currency=site.currency)
    if offer.url and offer.url != reply.url and not (offer.sku or offer.variant):
        return card(offer, reply, EXTRACTOR)
    told = {*items, *(OF_THE_PRICE if "price" in items else ())}
    reading = record(offer, reply, EXTRACTOR, unread=set(OFFER_FIELDS) - told)
    if "price" in cells and not offer.price and re.search("[1-9]", text_of(items["price"])):
        return replace(reading, fault="the price cannot be read")
    return reading


def _cell(field: str, item: Any) -> str:
    """An item as HTML, in which `content` marks what was written for machines."""
    if field == "url":
        item = href(item) or ""
    if is_element(item):
        return str(lxml.html.tostring(item, encoding="unicode", with_tail=False))
    if field == "availability" and isinstance(item, bool):
        item = "in stock" if item else "out of stock"
    text = escape(text_of(item))
    is_for_people = isinstance(item, str) and not isinstance(item, Markup)
    return f"<p>{text}</p>" if is_for_people else f'<p content="{text}"></p>'
