"""Picks texts, and the JSON in scripts, out of a shop's HTML. What is not there is None."""

import re
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pricelake.core.text import tidy
from pricelake.spiders.extraction.linked_data import json_at

Box = LexborHTMLParser | LexborNode

_MAX_MARKUP = 20_000
_MAX_TRIES = 50
_BLOCK = re.compile(r"(?=</?(?:p|br|li|div|h\d|t[dhr])\b)", re.IGNORECASE)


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


def text_at(box: Box, *selectors: str, separator: str = "") -> str | None:
    """The first text that is found, trying the selectors in order. `separator` parts elements."""
    nodes = (node for selector in selectors for node in box.css(selector))
    return next(filter(None, (tidy(node.text(separator=separator)) for node in nodes)), None)


def attribute_at(box: Box, name: str, *selectors: str) -> str | None:
    nodes = (node for selector in selectors for node in box.css(selector))
    return next(filter(None, (node.attributes.get(name) for node in nodes)), None)
