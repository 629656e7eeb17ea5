"""Which words on a page describe an amount."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from pricelake.core.money import Money
from pricelake.core.words import roles_around
from pricelake.spiders.extraction.lines import Line, ancestors, lines_in

_DIGIT = re.compile(r"\d")
_CAPTION = re.compile(r"\D{1,24}")
_NO_CAPTION = "a, button, h1, h2, h3, h4, [class*=title], [class*=name]"
_TERMS = frozenset({"instalment", "before_tax", "with_tax", "per_unit"})
_MAX_COLUMNS = 8
_CLOSING = re.compile(r"[^()]*\)")


def element_of(line: Line, money: Money) -> LexborNode:
    """The element that holds an amount's digits."""
    digit = _DIGIT.search(line.text, money.start)
    return line.element_at(digit.start() if digit else money.start)


def words_after(line: Line, first: Money, second: Money) -> str:
    """The words that belong to the first amount. The rest introduce the second."""
    between = line.text[first.end : second.start]
    if not between.strip():
        return ""
    if bracketed := _CLOSING.match(between):  # "($120 value) $65"
        return bracketed[0]
    if "before_tax" in roles_around("", between):
        return between if first.amount < second.amount else ""
    own = _around(element_of(line, first)) - _around(element_of(line, second))
    end = first.end
    for start, following, element in zip(line.starts, line.starts[1:], line.elements, strict=False):
        if following > first.end and start < second.start and own & _around(element):
            end = min(following, second.start)
    return line.text[first.end : end]


def captions(line: Line) -> tuple[str, str]:
    """The words above and below an amount, where a box holds only it and one short line."""
    for box in islice(ancestors(line.elements[0]), 1, 4):
        texts = [one.text for one in islice(lines_in(box), 3)]
        if len(texts) < 2:
            continue
        other = [text for text in texts if text != line.text]
        if len(other) != 1 or not _CAPTION.fullmatch(other[0]) or box.css_first(_NO_CAPTION):
            break
        if texts[0] == other[0]:
            return other[0], ""
        # Most words below a price, such as "Delivery" or "Members", start a new subject.
        return "", other[0] if roles_around("", other[0]) & _TERMS else ""
    return "", ""


def cell_label(element: LexborNode) -> str | None:
    """What a table calls an amount: its row's first cell, or its column's header if that says more.

    None unless the table has a row of headers.
    """
    cell = next((node for node in islice(ancestors(element), 4) if node.tag == "td"), None)
    if not (cell and (row := cell.parent) and row.parent and row.parent.parent):
        return None
    cells = list(islice(row.iter(), _MAX_COLUMNS))
    column = next((n for n, one in enumerate(cells) if one.mem_id == cell.mem_id), 0)
    top = row.parent.parent.css_first("tr")
    headers = list(islice(top.iter(), _MAX_COLUMNS)) if top and top.mem_id != row.mem_id else []
    is_headed = len(headers) == len(cells) > 1 and all(one.tag == "th" for one in headers)
    if not is_headed:
        return None
    header, first = (" ".join(one.text().split())[:60] for one in (headers[column], cells[0]))
    return first if column and roles_around(header, "") <= {"price"} else header


def _around(element: LexborNode) -> set[int]:
    return {node.mem_id for node in islice(ancestors(element), 60)}
