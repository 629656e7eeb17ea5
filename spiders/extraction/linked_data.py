"""schema.org items in a page, from JSON-LD and microdata, both as plain dictionaries."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborNode

from pricelake.core.text import unescaped
from pricelake.spiders.extraction.lines import ancestors, lines_in
from pricelake.spiders.extraction.page import HtmlPage

Item = dict[str, Any]

MAX_DEPTH = 32
MAX_VALUES = 50_000
"""How deep, and at how many of its objects and arrays, a JSON value is read."""
MAX_PROPERTIES = 2000
"""How many microdata properties are read."""

_NESTED = (dict, list)
_DECODER = json.JSONDecoder(strict=False, parse_float=Decimal)
_TRAILING_COMMA = re.compile(r",(?=\s*[}\]])")
_URL_OF = {"a": "href", "link": "href", "img": "src", "source": "src"}


def json_at(text: str, start: int = 0) -> Any:
    """The JSON value that begins here, whatever follows it. None if it is broken."""
    try:
        return _DECODER.raw_decode(text, start)[0]
    except (ValueError, RecursionError, ArithmeticError):
        return None


def objects_in(value: Any) -> Iterator[tuple[str, Item]]:
    """Each object in a JSON value, in order, with the key that it stands under."""
    pending = [("", value, 0)]
    for _ in range(MAX_VALUES):
        if not pending:
            return
        key, current, depth = pending.pop()
        if isinstance(current, dict):
            yield key, current
            if depth < MAX_DEPTH:
                inside = reversed(current.items())
                pending += [(k, v, depth + 1) for k, v in inside if isinstance(v, _NESTED)]
        elif isinstance(current, list) and depth < MAX_DEPTH:
            pending += [(key, v, depth + 1) for v in reversed(current) if isinstance(v, _NESTED)]


def json_ld(page: HtmlPage) -> list[Any]:
    """Each JSON-LD block that can be read. A broken one costs only itself."""
    blocks = []
    for script in page.elements["script"]:
        if "ld+json" not in (script.attributes.get("type") or "").lower():
            continue
        text = re.sub(r"/\*\s*<!\[CDATA\[\s*\*/|<!\[CDATA\[", "", script.text(), count=1)
        if opening := re.search(r"[{\[]", text):
            text = text[opening.start() :]
            fixed = unescaped(text) if text.startswith("{&quot;") else text
            blocks.append(json_at(text) or json_at(_TRAILING_COMMA.sub("", fixed)))
    return blocks


def microdata(page: HtmlPage) -> list[Item]:
    """The outermost items. Properties that stand in no item make one of their own, of no type."""
    loose: Item = {}
    outermost, scopes = [loose], dict[int, Item]()
    for node in page.microdata[:MAX_PROPERTIES]:
        given = node.attributes
        names = (given.get("itemprop") or "").split()[:4]
        around = islice(ancestors(node), 1, 200)
        owner = next((scopes[up.mem_id] for up in around if up.mem_id in scopes), loose)
        value: Any
        if "itemscope" in given or "itemtype" in given:
            value = scopes[node.mem_id] = {"@type": (given.get("itemtype") or "").split()}
            if not names:
                outermost.append(value)
        elif names:
            value = _property(node, names[0], page)
        for name in names:
            owner.setdefault(name, []).append(value)
    return outermost


def _property(node: LexborNode, name: str, page: HtmlPage) -> Any:
    given = node.attributes
    if stated := given.get("content") or given.get("value"):
        return stated
    if (key := _URL_OF.get(node.tag or "")) and (node.tag != "a" or name in ("url", "image")):
        return given.get(key)
    if not name.lower().endswith("price"):
        return node.text(separator=" ")[:5000]
    # An element's text is written for people, so "1.299" is not markup's one and a bit.
    money = page.first_money_in(" ".join(line.text for line in islice(lines_in(node), 60)))
    return money.amount if money else None
