"""Picks values out of a shop's JSON and HTML. What is not there is None, never an error."""

import re
from decimal import Decimal
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pricelake.core.money import markup_amount
from pricelake.core.offer import Availability
from pricelake.core.text import tidy
from pricelake.spiders.extraction.linked_data import json_at

Box = LexborHTMLParser | LexborNode
Record = dict[str, Any]

_MAX_MARKUP = 20_000
_MAX_TRIES = 50
_BLOCK = re.compile(r"(?=</?(?:p|br|li|div|h\d|t[dhr])\b)", re.IGNORECASE)


def dig(value: Any, *path: str | int) -> Any:
    for step in path:
        try:
            value = None if isinstance(value, str) else value[step]
        except (LookupError, TypeError):
            return None
    return value


def mapping(value: Any, *path: str | int) -> Record:
    """The object at this path, or an empty one."""
    return found if isinstance(found := dig(value, *path), dict) else {}


def string(value: Any, *path: str | int) -> str | None:
    """The text or number at this path, as text that can be stored."""
    found = dig(value, *path)
    return tidy(str(found)) if type(found) in (str, int, float, Decimal) else None


def in_stock(value: Any, *path: str | int) -> Availability | None:
    """What the true or false at this path says."""
    if (found := dig(value, *path)) not in (True, False):
        return None
    return "in_stock" if found else "out_of_stock"


def records(value: Any, *path: str | int) -> list[Record]:
    """The objects in the list at this path."""
    found = dig(value, *path)
    return [one for one in found if isinstance(one, dict)] if isinstance(found, list) else []


def amount(value: Any, *path: str | int, decimals: int = 0) -> Decimal | None:
    """`decimals` is 2 for an amount in cents."""
    found = markup_amount(dig(value, *path))
    return found.scaleb(-decimals) if found else None


def stars(value: object) -> float | None:
    """The rating that begins a text such as "4,5 von 5"."""
    found = re.match(r"[0-5](?:[.,]\d+)?(?!\d)", str(value or ""))
    return (round(float(found[0].replace(",", ".")), 2) or None) if found else None


def plain(markup: object) -> str | None:
    """The text of a JSON string that holds HTML."""
    if not isinstance(markup, str):
        return None
    if "<" not in markup and "&" not in markup:
        return tidy(markup)
    fragment = LexborHTMLParser(_BLOCK.sub(" ", tidy(markup[:_MAX_MARKUP]) or ""))
    fragment.strip_tags(["script", "style"])
    return tidy(fragment.text())


def json_after(pattern: str, text: str) -> Any:
    """The first JSON value that follows the pattern, unwrapped if it is quoted as a string."""
    for found in islice(re.finditer(rf"(?:{pattern})\s*", text), _MAX_TRIES):
        value = json_at(text, found.end())
        if value := json_at(value) if isinstance(value, str) else value:
            return value
    return None


def text_at(box: Box, *selectors: str) -> str | None:
    """The first text that is found, trying the selectors in order."""
    nodes = (node for selector in selectors for node in box.css(selector))
    return next(filter(None, (tidy(node.text()) for node in nodes)), None)


def words_at(box: Box, *selectors: str) -> str | None:
    """As `text_at`, for where the next element begins a new word."""
    nodes = (node for selector in selectors for node in box.css(selector))
    return next(filter(None, (tidy(node.text(separator=" ")) for node in nodes)), None)


def attribute_at(box: Box, name: str, *selectors: str) -> str | None:
    nodes = (node for selector in selectors for node in box.css(selector))
    return next(filter(None, (node.attributes.get(name) for node in nodes)), None)
