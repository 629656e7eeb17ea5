"""A card's name in full, and its picture."""

import re
from collections import defaultdict
from itertools import islice

from selectolax.lexbor import LexborNode

from pricelake.core.text import tidy
from pricelake.spiders.extraction.class_names import marks
from pricelake.spiders.extraction.heading import likeness
from pricelake.spiders.extraction.lines import lines_in
from pricelake.spiders.extraction.listing.grid import Card
from pricelake.spiders.extraction.listing.product_links import HEADINGS, is_title
from pricelake.spiders.extraction.page import HtmlPage

_TITLES = f"{HEADINGS}, [itemprop=name], [class*=title i], [class*=name i], [data-testid*=title i]"
_NO_NAME = re.compile(
    r"\b(?:price|badge|swatch\w*|colou?r|rating|reviews?|button|btn|sub ?title)\b"
)
_FOR_SCREEN_READERS = re.compile(r"\b(?:sr only|visually ?hidden|screen reader|clipped)\b")
_CUT = re.compile(r"\s*(?:…|\.\.\.)$")
_SOURCES = ("data-src", "data-original", "data-lazy-src", "src", "data-srcset", "srcset")


def name_of(card: Card, page: HtmlPage, stated: str | None) -> str | None:
    """The title on show, unless a label has the whole of what the title cuts short."""
    links = (link.element.attributes for link in card.links)
    given = [attributes.get(key) for attributes in links for key in ("title", "aria-label")]
    given += [image.attributes.get("alt") for image in card.box.css("img[alt]")[:3]]
    labels = [label for one in [stated, *given] if (label := tidy(one))]
    shown = _title(card, labels, page)
    if not shown:
        return next(iter(labels), None)
    if stated and page.signed_money_in(shown):
        return stated
    start = _CUT.sub("", shown)
    whole = (one for one in labels if start in one and not _CUT.search(one))
    return next(whole, shown) if start != shown else shown


def image_of(card: Card, page: HtmlPage) -> str | None:
    for holder in [*(link.element for link in card.links), card.box]:
        for image in holder.css("img")[:2]:
            for source in map(image.attributes.get, _SOURCES):
                if source and (url := page.link(source.strip().partition(" ")[0])):
                    return url
    return None


def _title(card: Card, labels: list[str], page: HtmlPage) -> str | None:
    """Of the texts that might be the title, the one that the labels and the URL bear out."""
    titles = [node for node in card.box.css(_TITLES)[:12] if is_title(marks(node))]
    linked = [link.element for link in card.links[:4]]
    # A link around a whole card runs its price, name and place together.
    parts = [node for node in card.box.css("a span")[:20] if tidy(node.text()) in labels]
    standing: dict[int, float] = defaultdict(float)
    for nodes, weight in ((titles, 1), (linked, 0.5), (parts, 0.5)):
        for node in nodes:
            standing[node.mem_id] += weight
    hints = [*labels, card.links[0].url.partition("?")[0].replace("_", " ")]
    scores: dict[str, float] = {}
    for node in [*titles, *linked, *parts]:
        if _NO_NAME.search(marks(node)):
            continue
        texts = [text for text in _texts(node) if not _is_price(text, page)]
        for text in texts[:6]:
            borne_out = max(likeness(text, one) for one in hints)
            score = standing[node.mem_id] + (len(texts) == 1) / 2 + (text in labels)
            has_money = bool(page.signed_money_in(text))
            score += (1 + borne_out) * min(len(text), 30) / 20 - 1.5 * has_money
            scores[text] = max(score, scores.get(text, 0))
    if not scores and not labels:
        return next((text for text in _texts(card.box) if not _is_price(text, page)), None)
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and (scores[best] >= 2 or not labels) else None


def _texts(node: LexborNode) -> list[str]:
    texts = []
    for line in islice(lines_in(node), 8):
        pieces = zip(line.elements, line.starts, [*line.starts[1:], None], strict=True)
        seen = [line.text[a:b] for at, a, b in pieces if not _FOR_SCREEN_READERS.search(marks(at))]
        if text := tidy("".join(seen) or line.text):
            texts.append(text)
    return texts


def _is_price(text: str, page: HtmlPage) -> bool:
    if len(text) > 60:
        return False
    amounts = page.signed_money_in(text)
    rest = len(text) - sum(money.end - money.start for money in amounts)
    return bool(amounts) and (rest < 8 or "price" in text.lower())
