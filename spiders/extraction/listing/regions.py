"""Tells a page's content from its frame (menus, the cart) and from strips of other products."""

import re
from functools import lru_cache
from itertools import islice
from typing import Literal

from selectolax.lexbor import LexborNode

from pricelake.spiders.extraction.class_names import marks
from pricelake.spiders.extraction.lines import ancestors, is_hidden
from pricelake.spiders.extraction.page import HtmlPage

Region = Literal["content", "strip", "frame"]

MAX_LEVELS = 60

_FRAME_TAGS = frozenset({"nav", "footer", "dialog", "template", "noscript"})
_FRAME = re.compile(
    r"\b(?:mini ?(?:cart|basket|bag)|(?:cart|basket) (?:mini|drawer|dropdown|items?|preview)"
    r"|(?:site|page|main|global) (?:header|footer)|(?:mega|sub|dropdown|nav|mobile) ?menu|navbar"
    r"|recently|(?:last|recent) (?:viewed|seen)|viewed products|announcement|predictive)\b"
)
_STRIP = re.compile(
    r"\b(?:related|recommend\w*|up ?sells?|cross ?sell\w*|similar|carousel|slider|swiper|slick"
    r"|splide|sidebar|aside|banner|hero|promo|menu|header|footer)\b"
)
_SEEN_BEFORE = re.compile(
    r"recently viewed|you (?:recently )?viewed|zuletzt angesehen|récemment (?:vus|consultés)"
    r"|vistos recientemente|visti di recente|recent bekeken|ostatnio oglądane|вы смотрели",
    re.IGNORECASE,
)


class Regions:
    def __init__(self, page: HtmlPage) -> None:
        headings = [h1 for h1 in page.elements["h1"][:10] if not _is_linked(h1)]
        # Some themes give every card an h1.
        anchors = [*headings[: 1 if len(headings) > 3 else 3], *page.document.css("main, body")]
        self._wrappers = {node.mem_id for anchor in anchors[:10] for node in around(anchor)}
        self._known: dict[int, Region] = {}

    def is_wrapper(self, node: LexborNode) -> bool:
        """Whether an element holds the page's heading or its whole content."""
        return node.mem_id in self._wrappers

    def of(self, box: LexborNode) -> Region:
        region: Region = "content"
        unknown = []
        for node in islice(ancestors(box), MAX_LEVELS):
            # A wrapper is often named after a part of the page: "has-sidebar".
            if self.is_wrapper(node) and node.tag != "header":
                break
            if node.mem_id in self._known:
                region = self._known[node.mem_id]
                break
            unknown.append(node)
        for node in reversed(unknown):
            if region != "frame" and (own := _region(node)) != "content":
                region = own
            self._known[node.mem_id] = region
        return region


def around(node: LexborNode) -> list[LexborNode]:
    return list(islice(ancestors(node), MAX_LEVELS))


def _is_linked(heading: LexborNode) -> bool:
    return heading.css_first("a[href]") is not None or any(up.tag == "a" for up in around(heading))


def _region(node: LexborNode) -> Region:
    called = _called(marks(node))
    if node.tag in _FRAME_TAGS or called == "frame" or _follows_seen_before(node):
        return "frame"
    return "strip" if is_hidden(node) else called


@lru_cache(maxsize=4096)
def _called(named: str) -> Region:
    return "frame" if _FRAME.search(named) else "strip" if _STRIP.search(named) else "content"


def _follows_seen_before(node: LexborNode) -> bool:
    before = node.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    text = before.text(strip=True) if before else ""
    return len(text) < 60 and bool(_SEEN_BEFORE.search(text))
