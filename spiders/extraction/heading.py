"""Finds the heading that names what a page is about."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice, pairwise

from selectolax.lexbor import LexborNode

from pricelake.core.text import tidy
from pricelake.spiders.extraction.lines import lines_in
from pricelake.spiders.extraction.page import HtmlPage

_LESSER_HEADINGS = (
    "h2, h3, [itemprop=name], [class*=product i]:is([class*=title i], [class*=name i]):not(a)"
)
_MAX_CANDIDATES = 60


def likeness(one: str | None, other: str | None) -> float:
    """From 0 to 1: the share of the shorter text's words that the other has too."""
    ours, theirs = _words(one), _words(other)
    return len(ours & theirs) / min(len(ours), len(theirs)) if ours and theirs else 0


def overlap(one: str | None, other: str | None) -> float:
    """From 0 to 1: like `likeness`, but words that only one text has count against it."""
    ours, theirs = _words(one), _words(other)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours and theirs else 0


def heading_text(node: LexborNode, page: HtmlPage) -> str:
    """The heading's words, less any badge or code beside the part that the page's title names."""
    lines = list(islice(lines_in(node), 6))
    whole = " ".join(line.text for line in lines)[:2000]
    parts = (line.text[a:b] for line in lines for a, b in pairwise([*line.starts, len(line.text)]))
    main = max(parts, key=len, default="").strip()
    rest = whole.replace(main, " ")
    is_extra = 2 * len(main) > len(whole) and main in page.title and not likeness(rest, page.title)
    return tidy(main if is_extra else whole) or ""


def find_headings(page: HtmlPage) -> list[LexborNode]:
    """The page's own heading, and its repeats in layouts for other screens."""
    titles = [page.title, page.meta.get("og:title", "")]
    if shop := page.meta.get("og:site_name"):
        titles = [title.replace(shop, " ") for title in titles]
    main = _ranked((h1 for h1 in page.elements["h1"] if not _is_logo(h1, page)), titles)
    if not main or main[0][0] < 0.3:
        lesser = _ranked(page.document.css(_LESSER_HEADINGS), titles)
        if lesser and lesser[0][0] >= 0.6 and not lesser[0][2].css_first("a[href]"):
            main = lesser[:1]
    return [node for _, text, node in main if text == main[0][1]]


def _ranked(nodes: Iterable[LexborNode], titles: list[str]) -> list[tuple[float, str, LexborNode]]:
    found = []
    for node in list(nodes)[:_MAX_CANDIDATES]:
        text = " ".join(line.text for line in islice(lines_in(node), 4))
        if text and (node.tag == "h1" or len(text) < 300):
            found.append((max(overlap(text, title) for title in titles), text, node))
    return sorted(found, key=lambda candidate: -candidate[0])


def _is_logo(h1: LexborNode, page: HtmlPage) -> bool:
    link = h1.css_first("a[href]") or h1.parent
    href = link.attributes.get("href") if link else None
    leads_home = bool(href) and page.link(href) == page.link("/")
    return leads_home or "logo" in f"{h1.attributes.get('class')} {h1.id}".lower()


@lru_cache(maxsize=256)
def _words(text: str | None) -> set[str]:
    # Chinese and Japanese have no spaces, so each of their characters counts as a word.
    return set(re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", (text or "")[:500].casefold()))
