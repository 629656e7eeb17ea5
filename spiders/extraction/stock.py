"""What a page or a card shows of stock: its statements and its buy buttons."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from selectolax.lexbor import LexborNode

from pricelake.core.offer import Availability
from pricelake.core.words import kinds_in
from pricelake.spiders.extraction.class_names import marks, roles_named
from pricelake.spiders.extraction.layout import PageLayout
from pricelake.spiders.extraction.lines import Line, ancestors

REACH = 70
LONGEST_STOCK_LINE = 90
_LINES_PAST_A_BUTTON = 8
_LONGEST_BUTTON = 50
_MAX_STATEMENTS = 12
_LONGEST_STATEMENT = 60
_STATES: tuple[Availability, ...] = ("out_of_stock", "preorder", "in_stock")


@dataclass(slots=True, eq=False)
class ShownStock:
    """One statement about stock, or one buy button."""

    says: Availability
    text: str
    kinds: frozenset[str]
    """The word lists that it draws on."""
    around: list[LexborNode]
    named: list[str]
    is_disabled: bool
    line: int = 0
    foreign: str | None = None

    @property
    def is_button(self) -> bool:
        return "buy" in self.kinds

    @property
    def can_buy(self) -> bool:
        return self.is_button and not self.is_disabled

    @property
    def is_plain(self) -> bool:
        """Whether it stands in the page's own place for stock."""
        roles = roles_named(" ".join(self.named[:2]))
        return "stock" in roles and "badge" not in roles

    @property
    def is_elsewhere(self) -> bool:
        """Whether it is about one store or size, which says nothing of the others."""
        is_option = any(
            name.startswith("label") or "option" in roles_named(name) for name in self.named
        )
        return not self.is_button and (is_option or "elsewhere" in self.kinds)


def stock_on(layout: PageLayout, reach: int) -> Iterator[ShownStock]:
    """The statements and buttons around the heading, outwards from it."""
    count = 0
    for index, line in layout.near(reach):
        if index > reach or count >= _MAX_STATEMENTS:
            return
        for shown in () if layout.is_heading(index) else _stock_in_line(line):
            shown.line, shown.foreign = index, layout.foreign(shown.around[0])
            if shown.can_buy and not shown.foreign:
                reach = min(reach, max(index, 10) + _LINES_PAST_A_BUTTON)
            count += 1
            yield shown


def stock_in(lines: Iterable[Line]) -> list[ShownStock]:
    """A card's statements and buttons."""
    found = (one for line in lines for one in _stock_in_line(line) if not one.is_elsewhere)
    return [shown for shown in found if shown.is_plain or not _is_prose(shown)]


def card_stock(shown: list[ShownStock]) -> Availability | None:
    """None if the card says nothing, or contradicts itself."""
    can_buy = any(one.can_buy for one in shown)
    said = [one for one in shown if not one.is_button or one.says == "preorder"]
    if not said:
        return "in_stock" if can_buy else None
    # Themes keep a "Sold out" badge in every card and hide it by style.
    is_belied = said[0].says == "out_of_stock" and can_buy and not any(s.is_plain for s in said)
    return None if is_belied or len({one.says for one in said}) > 1 else said[0].says


def _is_prose(shown: ShownStock) -> bool:
    """A headline or a teaser may well say "available" or "pre-order"."""
    tags = {node.tag for node in shown.around[:2]}
    is_headline = "a" in tags and not tags.isdisjoint(("h1", "h2", "h3", "h4"))
    is_sentence = len(shown.text) > _LONGEST_STATEMENT and shown.says != "out_of_stock"
    return not shown.is_button and (is_headline or is_sentence)


def _stock_in_line(line: Line) -> Iterator[ShownStock]:
    """A statement and a button may share a line. A button to pre-order is both in one."""
    if len(line.text) > LONGEST_STOCK_LINE or not (kinds := kinds_in(line.text)):
        return
    says = next((state for state in _STATES if state in kinds), None)
    has_button = "buy" in kinds and len(line.text) <= _LONGEST_BUTTON
    if has_button and says == "preorder":
        yield _shown(line, says, kinds)
        return
    if says:
        yield _shown(line, says, kinds - {"buy"})
    if has_button:
        yield _shown(line, None, frozenset({"buy"}))


def _shown(line: Line, says: Availability | None, kinds: frozenset[str]) -> ShownStock:
    element = line.elements[-1]
    if len(line.elements) > 1:
        pieces = zip(line.elements, line.starts, [*line.starts[1:], None], strict=True)
        element = next((at for at, a, b in pieces if kinds_in(line.text[a:b]) & kinds), element)
    around = list(islice(ancestors(element), 3))
    is_disabled = any(map(_is_disabled, around))
    says = says or ("out_of_stock" if is_disabled else "in_stock")
    return ShownStock(says, line.text, kinds, around, list(map(marks, around)), is_disabled)


def _is_disabled(node: LexborNode) -> bool:
    given = node.attributes
    is_marked = "disabled" in given or given.get("aria-disabled") == "true"
    return is_marked or "disabled" in (given.get("class") or "").split()
