"""The text that a visitor sees, as lines that remember their elements."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from selectolax.lexbor import LexborNode

MAX_NODES = 30_000
"""How many nodes one walk looks at."""

_UNSEEN = frozenset(
    {"script", "style", "noscript", "template", "svg", "select", "textarea", "iframe", "-comment"}
    | {"nav", "footer", "dialog", "head", "img", "link", "meta", "source"}
)
_INLINE = frozenset(
    {"a", "abbr", "b", "bdi", "big", "data", "del", "em", "font", "i", "ins", "mark", "s", "small"}
    | {"span", "strike", "strong", "sub", "sup", "u"}
)
_HIDING_CLASS = re.compile(
    r"(?:^|\s)(?:(?:[a-z]{1,3}-)?hid(?:e|den)|d-none|modal|dropdown-menu|sub-?menu"
    r"|mega-?menu)(?:\s|$)"
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")
_HIDING_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden")
_CENTS = re.compile(r"\d\d(?: ?[^\w\s%.,/)+-]| ?(?:zł|Kč|kr|lei))?\*?")
_WHOLE_AMOUNT = re.compile(r"(?<![\d.,])\d+(?:[., ]\d{3})*$")
_LONE_SIGN = re.compile(r"[A-Z]{0,3}[$£¥€₠-₿]|zł|Kč|kr\.?|[Ll]ei|Rs\.?|CHF|EUR|USD|руб\.?")
_EURO_AS_POINT = re.compile(r"\d €$")
_EURO_AND_CENTS = re.compile(r"€ ?\d\d")
_BARE_WHOLE = re.compile(r"(?:^|[^\d.,€] )\d+(?: \d{3})*$")
_PLAINLY_CENTS = re.compile(r"cent|dec|frac|penny|minor|sup", re.IGNORECASE)
_CENTS_CLASS = re.compile(rf"price|{_PLAINLY_CENTS.pattern}", re.IGNORECASE)
_STARTS_AMOUNT = re.compile(rf"(?:(?:{_LONE_SIGN.pattern}) ?)?\d|R?\$$")
_NUMBERED_NAME = re.compile(rf"(?!.*(?:{_LONE_SIGN.pattern}|:) ?[\d., ]+$).*[^\W\d]{{3}}.*")
_COUNT_CLASS = re.compile(r"review|rating|\bcount|qty|quantity|stock", re.IGNORECASE)
_GAP = "   "
"""Wider than any space within an amount."""

Piece = tuple[str, LexborNode, bool]
"""A run of text, its element, and whether a line break parts it from the last one met."""


@dataclass(slots=True)
class Line:
    text: str
    elements: list[LexborNode]
    starts: list[int] = field(default_factory=lambda: [0])
    """Where each element's text begins in the line."""

    def element_at(self, position: int) -> LexborNode:
        return self.elements[bisect_right(self.starts, position) - 1]

    def add(self, text: str, element: LexborNode) -> None:
        if self._ends_in_name(text, element):
            self.text += _GAP
        elif self._takes_cents(text, element):
            self.text += "."
        elif self._takes_cents_after_euro(text, element):
            self.text = self.text[:-2] + "€"
        elif self._takes_euro_and_cents(text):
            text = text.replace(" ", "")
        elif not (self._ends_in_point() and text[0].isdigit()) and not self._takes_point(text):
            self.text += " "
        self.starts.append(len(self.text))
        self.elements.append(element)
        self.text += text

    def is_continued_by(self, text: str, element: LexborNode) -> bool:
        """Shops lay out one price as several boxes: its sign, its whole part, its cents."""
        if len(self.text) > 12 or len(text) > 12:
            return False
        if self._takes_point(text):
            return len(text) == 1 or bool(_CENTS.fullmatch(text[1:]))
        if self.text[-1].isdigit():
            is_rest = self._takes_cents(text, element) or self._takes_euro_and_cents(text)
            return is_rest or bool(_LONE_SIGN.fullmatch(text))
        if self._ends_in_point():
            return bool(_CENTS.fullmatch(text))
        return text[0].isdigit() and bool(_LONE_SIGN.fullmatch(self.text))

    def _ends_in_name(self, text: str, element: LexborNode) -> bool:
        """The number that ends "Pixel 9" is no part of the amount in the next element."""
        if not (self.text[-1].isdigit() and _STARTS_AMOUNT.match(text)) or element.tag == "sup":
            return False
        if _CENTS.fullmatch(text) and _PLAINLY_CENTS.search(element.attrs.get("class") or ""):
            return False
        is_count = _COUNT_CLASS.search(self.elements[-1].attrs.get("class") or "")
        return bool(is_count or _NUMBERED_NAME.fullmatch(self.text, self.starts[-1]))

    def _ends_in_point(self) -> bool:
        return self.text[-1] in ".," and self.text[-2:-1].isdigit()

    def _takes_point(self, text: str) -> bool:
        return self.text[-1].isdigit() and text[0] in ".,"

    def _takes_euro_and_cents(self, text: str) -> bool:
        """French shops write 249€99."""
        return bool(_EURO_AND_CENTS.fullmatch(text) and _BARE_WHOLE.search(self.text[-20:]))

    def _takes_cents_after_euro(self, text: str, element: LexborNode) -> bool:
        ends_in_euro = self.text[-1] == "€" and _EURO_AS_POINT.search(self.text)
        if not (ends_in_euro and _CENTS.fullmatch(text)):
            return False
        return element.tag == "sup" or bool(_CENTS_CLASS.search(element.attrs.get("class") or ""))

    def _takes_cents(self, text: str, element: LexborNode) -> bool:
        if not (text[0].isdigit() and _CENTS.fullmatch(text)):
            return False
        named = f"{element.tag} {element.attributes.get('class')}"
        is_cents = len(text) > 2 or _CENTS_CLASS.search(named) or _LONE_SIGN.match(self.text)
        return bool(is_cents and _WHOLE_AMOUNT.search(self.text[-20:]))


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """The node itself, then each element around it."""
    current: LexborNode | None = node
    while current is not None and not current.is_document_node:
        yield current
        current = current.parent


def lines_in(element: LexborNode) -> Iterator[Line]:
    return _joined(_pieces(element.first_child, depth=0))


def lines_from(element: LexborNode, kept: Container[int]) -> Iterator[Line]:
    """The lines from an element to the end of the page. Elements in `kept` are never hidden."""
    return _joined(_pieces(element, depth=MAX_NODES, kept=kept))


def lines_before(element: LexborNode) -> Iterator[Line]:
    """The lines above an element, nearest first."""
    run: list[Piece] = []
    for text, parent, broken in _pieces(element, depth=MAX_NODES, backwards=True):
        # Short pieces may be the parts of one price, so a run ends only at a longer one.
        if broken and run and (len(run) > 20 or max(len(text), len(run[-1][0])) > 12):
            yield from _joined_backwards(run)
            run = []
        run.append((text, parent, broken))
    yield from _joined_backwards(run)


def is_hidden(element: LexborNode) -> bool:
    given = element.attributes
    classes, style = given.get("class"), given.get("style")
    is_styled_away = (classes and _hides(classes)) or (style and _HIDING_STYLE.search(style))
    return "hidden" in given or bool(is_styled_away)


@lru_cache(maxsize=8192)
def _hides(classes: str) -> bool:
    return bool(_HIDING_CLASS.search(classes) and not _SHOWN_WHEN_WIDE.search(classes))


def _joined(pieces: Iterable[Piece]) -> Iterator[Line]:
    line = None
    for text, element, broken in pieces:
        if line and len(line.text) < 1000 and (not broken or line.is_continued_by(text, element)):
            line.add(text, element)
            continue
        if line:
            yield line
        line = Line(text, [element])
    if line:
        yield line


def _joined_backwards(run: list[Piece]) -> list[Line]:
    breaks = [*(broken for _, _, broken in run[1:]), True]
    pieces = [(text, node, broken) for (text, node, _), broken in zip(run, breaks, strict=False)]
    return list(_joined(reversed(pieces)))[::-1]


def _pieces(
    node: LexborNode | None, *, depth: int, kept: Container[int] = (), backwards: bool = False
) -> Iterator[Piece]:
    """Walks the tree from a node, rising at most `depth` levels. Backwards, it skips that node."""
    broken, enter = True, not backwards
    for _ in range(MAX_NODES):
        if node is None:
            return
        tag = node.tag
        if tag == "-text":
            words = not node.is_empty_text_node and (node.text_content or "").split()
            if words and (parent := node.parent):
                yield " ".join(words), parent, broken
                broken = False
        elif tag == "input":
            if label := _button_label(node):
                yield label, node, True
                broken = True
        elif not enter or tag == "br":
            broken = broken or tag not in _INLINE
        elif tag not in _UNSEEN:
            child = node.last_child if backwards else node.first_child
            if child is not None and (not is_hidden(node) or node.mem_id in kept):
                node, depth, broken = child, depth + 1, broken or tag not in _INLINE
                continue
        following = node.prev if backwards else node.next
        enter = following is not None
        if not enter and not depth:
            return
        node, depth = (following, depth) if enter else (node.parent, depth - 1)


def _button_label(node: LexborNode) -> str | None:
    given = node.attributes
    if given.get("type") not in ("submit", "button", "image") or is_hidden(node):
        return None
    return " ".join((given.get("value") or given.get("alt") or "").split())
