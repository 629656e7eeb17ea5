"""Selectors and templates at work. A variable is always bound, never pasted into an expression."""

import re
import signal
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from itertools import islice
from typing import Any

from elementpath import AttributeNode, DocumentNode, ElementNode, XPathContext, XPathNode
from elementpath.xpath_tokens import XPathArray, XPathFunction, XPathToken
from lxml import etree
from parsel import css2xpath

from pricelake.config.selectors import FlowSelector, pieces
from pricelake.core import xpath
from pricelake.spiders.flows.faults import Broken, Missing
from pricelake.spiders.flows.page import FlowPage

MAX_ITEMS = 100_001  # One more than a loop may take, so that it knows when it is cut.
MAX_SECONDS = 10


class Markup(str):
    """Text from an attribute or from JSON. An amount there is written for machines."""


def is_element(item: object) -> bool:
    return etree.iselement(item)


def text_of(item: Any) -> str:
    """An item as text. That of a form's field or option is its value."""
    if is_element(item):
        if item.tag in ("option", "input") and "value" in item.attrib:
            return str(item.get("value"))
        return " ".join("".join(item.itertext()).split())
    if isinstance(item, XPathFunction):
        raise Broken("a map, array or function has no text. Select one of its values")
    if isinstance(item, bool):
        return str(item).lower()
    if isinstance(item, float | Decimal):
        return format(Decimal(str(item)).normalize(), "f")
    return str(item)


class Scope:
    """Where selectors look: at an item of a page, with the flow's variables."""

    def __init__(
        self, page: FlowPage | None, item: Any, variables: Mapping[str, list[Any]]
    ) -> None:
        self._page, self._variables = page, variables
        self._item = page.root if page and item is None else item

    def all(self, pick: FlowSelector) -> list[Any]:
        """Elements, texts, numbers, booleans and maps. An array gives its members."""
        if pick.between:
            return self._between(*pick.between)
        if pick.text is not None:
            parts = [self._first(piece) for piece, is_xpath in pieces(pick.text) if is_xpath]
            is_markup = any(isinstance(one, Markup | float | Decimal) for one in parts)
            return [(Markup if is_markup else str)(self.text(pick.text))]
        if pick.xpath:
            return self.xpath(pick.xpath)
        if not is_element(self._item):
            return []
        found = self._item.xpath(css2xpath(pick.css or ""))
        return [Markup(one) if getattr(one, "is_attribute", False) else one for one in found]

    def one(self, pick: FlowSelector) -> Any:
        if not (found := self.all(pick)):
            raise Missing(f"nothing matches {pick}")
        return found[0]

    def holds(self, pick: FlowSelector) -> bool:
        return any(is_element(one) or one not in (False, "") for one in self.all(pick)[:1])

    def text(self, template: str, encode: Callable[[str], str] = str) -> str:
        return "".join(
            encode(text_of(self._first(piece))) if is_xpath else piece
            for piece, is_xpath in pieces(template)
        )

    def json(self, given: Any) -> Any:
        """A JSON body with its texts filled in. A lone {XPath} keeps a number or boolean so."""
        if isinstance(given, dict):
            return {key: self.json(value) for key, value in given.items()}
        if isinstance(given, list):
            return [self.json(value) for value in given]
        if not isinstance(given, str):
            return given
        match pieces(given):
            case [(expression, True)]:
                value = self._first(expression)
                if isinstance(value, float | Decimal):
                    return int(value) if value == int(value) else float(value)
                return value if isinstance(value, int) else text_of(value)
        return self.text(given)

    def xpath(self, expression: str) -> list[Any]:
        named = self._variables.keys() & re.findall(r"\$(\w+)", expression)
        values = {name: [self._node(one) for one in self._variables[name]] for name in named}
        context = XPathContext(
            root=self._page.tree if self._page else None,
            item="" if self._item is None else self._node(self._item),
            variables={name: v[0] if len(v) == 1 else v for name, v in values.items()},
        )
        with _time_limit(expression):
            token = xpath.compiled(expression)
            found = list(islice(plain(token.select(context)), MAX_ITEMS))
        if self._reads_markup(token) or (self._page and self._page.is_json and not named):
            return [Markup(one) if isinstance(one, str) else one for one in found]
        return found

    def _reads_markup(self, token: XPathToken) -> bool:
        """Whether its text comes from an attribute or JSON, through any variable or function."""
        match token.symbol:
            case "@" | "attribute" | "?":
                return True
            case "$":
                values = self._variables.get(str(token[0].value), [])
                return any(isinstance(one, Markup | float | Decimal) for one in values[:1])
            case "[":  # A predicate or a condition only chooses.
                sources = token[:1]
            case "if":
                sources = token[1:]
            case "/" | "//":
                sources = token[-1:]
            case _:
                sources = token[:]
        return any(map(self._reads_markup, sources))

    def _first(self, expression: str) -> Any:
        if not (found := self.xpath(expression)):
            raise Missing(f"nothing matches {{{expression}}}")
        return found[0]

    def _node(self, item: Any) -> Any:
        tree = self._page.tree if self._page else None
        if tree is not None and is_element(item):
            return tree.elements.get(item, item)
        return str(item) if isinstance(item, str) else item

    def _between(self, first: FlowSelector, last: FlowSelector) -> list[str]:
        """The text from the end of one element to the start of the next that `last` selects."""
        starts, ends = self.all(first), self.all(last)
        if not all(map(is_element, starts + ends)):
            raise Broken("the two ends of `between` must be elements")
        if not starts:
            return []
        texts: list[str] = []
        events = ("start", "end", "comment")
        for event, element in etree.iterwalk(starts[0].getroottree(), events=events):
            if event == "start" and texts:
                if element in ends:
                    return [" ".join("".join(texts).split())]
                texts.append("" if element.tag in ("script", "style") else element.text or "")
            elif event != "start" and (texts or element is starts[0]):
                texts.append(" " * (element.tag == "br") + (element.tail or ""))
        return []


def plain(found: Any) -> Iterator[Any]:
    """XPath's items as lxml's and Python's."""
    for item in found if isinstance(found, list | Iterator) else [found]:
        if isinstance(item, XPathArray):
            yield from plain(item.items())
        elif isinstance(item, list):
            yield from plain(item)
        elif isinstance(item, DocumentNode):
            yield item.getroot().value
        elif isinstance(item, ElementNode):
            yield item.value
        elif isinstance(item, XPathNode):
            yield (Markup if isinstance(item, AttributeNode) else str)(item.string_value)
        elif item is not None:
            yield item


@contextmanager
def _time_limit(expression: str) -> Iterator[None]:
    def give_up(*_: object) -> None:
        raise Broken(f"`{expression}` took more than {MAX_SECONDS} s")

    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, MAX_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
