"""The links on a page that may lead to products, and the names that they give them."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from urllib.parse import urlsplit

from selectolax.lexbor import LexborNode

from pricelake.core import urls
from pricelake.spiders.extraction.class_names import marks
from pricelake.spiders.extraction.lines import ancestors
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.urls.kinds import is_trap

MAX_LINKS = 10_000
HEADINGS = "h2, h3, h4, h5, h6"

_TITLES = f"{HEADINGS}, [class*=title i], [class*=name i]"
_NAMING = re.compile(r"\b(?:name|title)\b")
_ASIDE = re.compile(r"\b(?:swatch\w*|wish ?list|compare|quick ?(?:view|shop)|ratings?|reviews?)\b")
_OF_A_MAKER = re.compile(r"\b(?:brand|vendor|manufacturer|seller|supplier|category)\b")
_COVERING = re.compile(r"\b(?:product|card|item|tile|overlay|stretched|absolute|full)\b")


@dataclass(frozen=True)
class ProductLink:
    element: LexborNode
    url: str
    item: str
    """The same for all links to one product."""
    named: str
    """Its `marks`."""

    @cached_property
    def weight(self) -> int:
        """0 for plain words. A card leads to its product by a picture, and above all a title."""
        return _weight(self.element, self.named)


def product_links(page: HtmlPage) -> list[ProductLink]:
    found = []
    own = item_at(page.url)
    for element in page.document.css("a[href]")[:MAX_LINKS]:
        href = element.attributes.get("href") or "#"
        url = None if href.startswith("#") else page.link(href)
        if url and (item := item_at(url)) != own and not item.endswith("/"):
            named = marks(element)
            if not (_is_aside(named) or is_trap(url, on_card=True)):
                found.append(ProductLink(element, url.partition("#")[0], item, named))
    return found


@lru_cache(maxsize=2048)
def item_at(url: str) -> str:
    """A URL less what only chooses a variant or tracks a click. The home page ends in "/"."""
    parts = urlsplit(url)
    item = f"{parts.netloc}/{parts.path.strip('/')}"
    pairs = urls.item_parameters(url)
    return f"{item}?{'&'.join(sorted(pairs))}" if pairs else item


@lru_cache(maxsize=4096)
def is_title(named: str) -> bool:
    """Whether an element with these marks holds a product's name."""
    is_heading = named == "h" or named.startswith("h ")
    return bool(is_heading or _NAMING.search(named)) and not _OF_A_MAKER.search(named)


@lru_cache(maxsize=4096)
def _is_aside(named: str) -> bool:
    return bool(_ASIDE.search(named))


def _weight(link: LexborNode, named: str) -> int:
    around = [named, *map(marks, islice(ancestors(link), 1, 3))]
    if _OF_A_MAKER.search(named) or "swatch" in " ".join(around):
        return 0
    has_picture = link.css_first("img, picture") is not None
    if not link.text(strip=True):
        return 2 if has_picture else int(bool(_COVERING.search(named)))
    has_title = any(map(is_title, around[:2])) or link.css_first(_TITLES)
    return 3 * bool(has_title) + 2 * has_picture
