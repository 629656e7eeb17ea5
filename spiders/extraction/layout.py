"""A page as a visitor sees it: its heading, its lines, and which of them belong to other things."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, islice

from selectolax.lexbor import LexborNode

from pricelake.core.words import kinds_in
from pricelake.spiders.extraction.class_names import marks
from pricelake.spiders.extraction.heading import find_headings, heading_text
from pricelake.spiders.extraction.lines import (
    Line,
    ancestors,
    is_hidden,
    lines_before,
    lines_from,
    lines_in,
)
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.urls.kinds import is_trap

OTHER_PRODUCT = "another product's"
PAGE_FRAME = "part of the page's frame"

_OTHER_PRODUCTS = re.compile(
    r"\b(related|recommend\w*|up ?sell(s| products?)"
    r"|cross ?sell\w*|similar|recently|also|suggest\w*|sponsored"
    r"|accessories|complementary|bought together|fbt|product (card|tile))\b"
)
_FRAME = re.compile(
    r"\b(mini ?(cart|basket|bag)|(cart|basket) (mini|drawer|total|summary|dropdown)|site header"
    r"|(site|page|main|global) footer|announcement|newsletter|cookies?|facets?|filters?"
    r"|breadcrumbs?|top ?bar)\b"
)
_NAMING = re.compile(r"\b(name|title)\b")
_OF_A_SELLER = re.compile("brand|seller|shop|store")
_MAX_CARD_TEXT = 500
_MAX_LEVELS = 40


class PageLayout:
    """Lines are numbered from the heading, which is 0, and are read only when asked for."""

    def __init__(self, page: HtmlPage) -> None:
        self.page = page
        headings = find_headings(page)[:4]
        shown = [one for one in headings if not any(map(is_hidden, islice(ancestors(one), 6)))]
        headings = shown or headings
        self.heading = headings[0] if headings else None
        self.name = heading_text(headings[0], page) if headings else None
        self._around_heading = {
            node.mem_id: level for one in headings for level, node in enumerate(ancestors(one))
        }
        start = self.heading or page.document.body
        self._unread = {
            1: lines_from(start, self._around_heading) if start else iter(()),
            -1: lines_before(self.heading) if self.heading else iter(()),
        }
        self._lines: dict[int, Line] = {}
        self._repeats = {node.mem_id for one in headings[1:] for node in one.traverse()}
        self._heading_lines = [0] if headings else []
        self._foreign: dict[int, str | None] = {}

    def line(self, index: int) -> Line | None:
        """A line that was read, or the next one on either side."""
        line = self._lines.get(index)
        if line is None and (line := next(self._unread[-1 if index < 0 else 1], None)):
            self._lines[index] = line
            if index > 0 and self._repeats and line.elements[0].mem_id in self._repeats:
                self._heading_lines.append(index)
        return line

    def distance(self, index: int) -> int:
        """How many lines this one is from the heading. Lines above it count threefold."""
        if index < 0:
            return -3 * index
        if not self._repeats:
            return index
        return index - max((at for at in self._heading_lines if at <= index), default=0)

    def near(self, reach: int) -> Iterator[tuple[int, Line]]:
        """The lines within reach of the heading, outwards from it, each with its number."""
        for step in range(reach * (2 if self._repeats else 1)):
            if line := self.line(step):
                yield step, line
            if step and step % 3 == 0 and (line := self.line(-step // 3)):
                yield -step // 3, line

    def is_heading(self, index: int) -> bool:
        return index in self._heading_lines

    def branch(self, node: LexborNode) -> Iterator[LexborNode]:
        """The element and those around it, short of any that also holds the heading."""
        for element in islice(ancestors(node), _MAX_LEVELS):
            if element.mem_id in self._around_heading or element.tag == "body":
                return
            yield element

    def levels_to(self, node: LexborNode) -> tuple[int, int]:
        """How far an element and the heading lie below the nearest element that holds both."""
        for level, element in enumerate(islice(ancestors(node), _MAX_LEVELS)):
            if element.mem_id in self._around_heading:
                return level, self._around_heading[element.mem_id]
        return _MAX_LEVELS, _MAX_LEVELS

    def foreign(self, node: LexborNode) -> str | None:
        """Why an element is not about the page's own product, if it is not."""
        for level, element in enumerate(self.branch(node)):
            if element.mem_id not in self._foreign:
                self._foreign[element.mem_id] = self._judge(element, may_be_card=level < 9)
            if reason := self._foreign[element.mem_id]:
                return reason
        return None

    def is_in_link(self, node: LexborNode) -> bool:
        links = (one for one in islice(self.branch(node), 3) if one.tag == "a")
        return any(map(self.leads_away, links))

    def _judge(self, element: LexborNode, *, may_be_card: bool) -> str | None:
        called = _called(marks(element))
        if called == OTHER_PRODUCT or _is_headed_as_others(element):
            return OTHER_PRODUCT
        if may_be_card and self._is_card(element):
            return OTHER_PRODUCT
        is_banner = element.tag == "header" and self.heading is not None
        return PAGE_FRAME if is_banner else called

    def _is_card(self, element: LexborNode) -> bool:
        """A small box that shows a product and leads to its page."""
        if element.tag == "a":
            return bool(element.css_first("img, h2, h3, h4, div, p")) and self.leads_away(element)
        links = element.css("a[href]")
        if not 0 < len(links) <= 16 or not any(map(self.leads_away, links)):
            return False
        has_picture = element.css_first("img, picture") is not None
        if has_picture and _has_twin(element):
            leading = links
        else:
            named = [link for link in links if len(link.text(strip=True)) > 2]
            pictured = {_href(link) for link in links if has_picture and link.css_first("img")}
            leading = [link for link in named if _href(link) in pictured or _is_title(link)]
        return any(map(self.leads_away, leading)) and _is_small(element)

    def leads_away(self, link: LexborNode) -> bool:
        href = _href(link)
        target = None if href.startswith("#") else self.page.link(href)
        return bool(target and not self.page.is_own(target) and not is_trap(target, on_card=True))


@lru_cache(maxsize=4096)
def _called(named: str) -> str | None:
    if _OTHER_PRODUCTS.search(named):
        return OTHER_PRODUCT
    return PAGE_FRAME if _FRAME.search(named) else None


def _is_headed_as_others(element: LexborNode) -> bool:
    first = next(element.iter(), None)
    is_heading = first is not None and first.tag in ("h2", "h3", "h4")
    return bool(first and is_heading and "others" in kinds_in(first.text()[:80]))


def _href(link: LexborNode) -> str:
    return link.attributes.get("href") or "#"


def _is_small(element: LexborNode) -> bool:
    lengths = accumulate(len(line.text) for line in lines_in(element))
    return all(length <= _MAX_CARD_TEXT for length in lengths)


def _is_title(link: LexborNode) -> bool:
    return bool(link.css_first("h2, h3, h4, h5")) or any(
        node.tag in ("h2", "h3", "h4", "h5")
        or (_NAMING.search(named := marks(node)) and not _OF_A_SELLER.search(named))
        for node in islice(ancestors(link), 2)
    )


def _has_twin(element: LexborNode) -> bool:
    """Whether a neighbour is built the same way, as the cards in a grid are."""

    def build(node: LexborNode) -> list[tuple[str | None, list[str]]]:
        parts = islice((part for part in node.traverse() if part.is_element_node), 4)
        return [(part.tag, (part.attributes.get("class") or "").split()[:1]) for part in parts]

    ours = build(element)
    siblings = islice(element.parent.iter(), 6) if element.parent else ()
    others = (other for other in siblings if other.mem_id != element.mem_id)
    return any(build(other) == ours and other.css_first("img, picture") for other in others)
