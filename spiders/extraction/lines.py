"""The text that a visitor sees, as lines that remember their elements."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

MAX_NODES = 60_000
"""How many nodes are looked at."""
LINES_AFTER_HEADING = 260
"""What a page says later than this is not about buying its product."""

_UNSEEN = frozenset(
    {"script", "style", "noscript", "template", "svg", "select", "textarea", "iframe", "-comment"}
    | {"nav", "footer", "dialog", "head", "img", "link", "meta", "source"}
)
_INLINE = frozenset(
    {"a", "abbr", "b", "bdi", "big", "data", "del", "em", "font", "i", "ins", "mark", "s", "small"}
    | {"span", "strike", "strong", "sub", "sup", "u"}
)
_HIDING_CLASS = re.compile(
    r"(?:^|\s)(?:(?:[a-z]{1,3}-)?hid(?:e|den)|d-none|modal|dropdown-menu|sub-?menu|mega-?menu)(?:\s|$)"
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")
_HIDING_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden")
_CENTS = re.compile(r"\d\d(?: ?[^\w\s%.,/)+-]| ?(?:zł|Kč|kr|lei))?\*?")
_WHOLE_AMOUNT = re.compile(r"(?<![\d.,])\d+(?:[., ]\d{3})*$")
_LONE_SIGN = re.compile(r"[A-Z]{0,3}[$£¥€₠-₿]|zł|Kč|kr\.?|[Ll]ei|Rs\.?|CHF|EUR|USD|руб\.?")


@dataclass(slots=True)
class Line:
    text: str
    elements: list[LexborNode]
    starts: list[int] = field(default_factory=lambda: [0])
    """Where each element's text begins in the line."""

    def element_at(self, position: int) -> LexborNode:
        return self.elements[bisect_right(self.starts, position) - 1]

    def add(self, text: str, element: LexborNode) -> None:
        self.text += self._joint(text)
        self.starts.append(len(self.text))
        self.elements.append(element)
        self.text += text

    def is_continued_by(self, text: str) -> bool:
        """Shops lay out one price as several boxes: its sign, its whole part, its cents."""
        if len(self.text) > 12 or len(text) > 12:
            return False
        if self.text[-1].isdigit():
            is_cents = text[0] in ".," and _CENTS.fullmatch(text[1:])
            return bool(is_cents or _LONE_SIGN.fullmatch(text) or self._takes_cents(text))
        if self.text[-1] in ".," and self.text[-2:-1].isdigit():
            return bool(_CENTS.fullmatch(text))
        return text[0].isdigit() and bool(_LONE_SIGN.fullmatch(self.text))

    def _takes_cents(self, text: str) -> bool:
        return bool(_CENTS.fullmatch(text) and _WHOLE_AMOUNT.search(self.text[-20:]))

    def _joint(self, text: str) -> str:
        if self.text[-1].isdigit():
            return "" if text[0] in ".," else "." if self._takes_cents(text) else " "
        return (
            ""
            if self.text[-1] in ".," and self.text[-2:-1].isdigit() and text[0].isdigit()
            else " "
        )


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """The node itself, then each element around it."""
    current: LexborNode | None = node
    while current is not None and not current.is_document_node:
        yield current
        current = current.parent


def read_lines(
    root: LexborNode, headings: Collection[LexborNode] = ()
) -> tuple[list[Line], list[int]]:
    """The visible lines in an element, and at which of them each heading stands."""
    wanted = {heading.mem_id for heading in headings}
    kept = {node.mem_id for heading in headings for node in ancestors(heading)}
    lines: list[Line] = []
    places: list[int] = []
    open_elements = [(root, root.iter(include_text=True), False)]
    broken = True
    for _ in range(MAX_NODES):
        parent, children, is_block = open_elements[-1]
        node = next(children, None)
        if node is None:
            open_elements.pop()
            broken = broken or is_block
            if not open_elements or (places and len(lines) > places[-1] + LINES_AFTER_HEADING):
                break
            continue
        tag = node.tag
        if tag == "-text" or tag == "input":
            words = ((node.text_content if tag == "-text" else _button_label(node)) or "").split()
            if words:
                text, element = " ".join(words), parent if tag == "-text" else node
                if tag != "input" and lines and (not broken or lines[-1].is_continued_by(text)):
                    lines[-1].add(text, element)
                else:
                    lines.append(Line(text, [element]))
                broken = tag == "input" or len(lines[-1].text) > 1000
        elif (tag not in _UNSEEN and not _is_hidden(node)) or node.mem_id in kept:
            is_block = tag not in _INLINE
            if node.mem_id in wanted:
                places.append(len(lines))
                is_block = True
            broken = broken or is_block
            open_elements.append((node, node.iter(include_text=True), is_block))
    return lines, places


def _button_label(node: LexborNode) -> str | None:
    given = node.attributes
    is_button = given.get("type") in ("submit", "button", "image") and not _is_hidden(node)
    return given.get("value") or given.get("alt") if is_button else None


def _is_hidden(node: LexborNode) -> bool:
    if not (given := node.attributes):
        return False
    classes, style = given.get("class"), given.get("style")
    return bool(
        "hidden" in given
        or (classes and _HIDING_CLASS.search(classes) and not _SHOWN_WHEN_WIDE.search(classes))
        or (style and _HIDING_STYLE.search(style))
    )
