"""The largest page size that a listing offers, in a link or a select, or that its platform has."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from pricelake.core import urls
from pricelake.spiders.extraction.listing.product_links import MAX_LINKS

MAX_CARDS = 250
"""A longer page is slow for the shop to make, and may be too large to read."""
_PAIR = re.compile(
    r"(?:(?:product_list_)?limit|resultsperpage|per[_-]?page|page[_-]?size|sz)=([1-9][0-9]{0,2})",
    re.IGNORECASE,
)
# Some of its versions take a larger number for none.
_PRESTASHOP = "resultsPerPage=36"


def larger_page_size(document: LexborHTMLParser, url: str, cards: int) -> str | None:
    """A parameter such as "limit=96", if one promises more than the `cards` on this page."""
    found = filter(None, map(_PAIR.fullmatch, _offered(document, url)))
    sizes = [(int(one[1]), one[0]) for one in found if cards < int(one[1]) <= MAX_CARDS]
    return max(sizes)[1] if sizes else None


def _offered(document: LexborHTMLParser, url: str) -> Iterator[str]:
    hrefs = [link.attrs["href"] or "" for link in document.css("a[href*='=']")[:MAX_LINKS]]
    for select in document.css("select"):
        is_magento = select.attributes.get("data-role") == "limiter"
        name = "product_list_limit" if is_magento else select.attributes.get("name")
        for option in select.css("option")[:MAX_LINKS]:
            hrefs.append(value := (option.attributes.get("value") or option.text()).strip())
            yield f"{name}={value}"
    for href in hrefs:
        target = urls.absolute(href, url) if "?" in href else None
        if target and urlsplit(target).path == urlsplit(url).path:
            yield from urlsplit(target).query.split("&")
    if any("var prestashop =" in script.text() for script in document.css("script:not([src])")):
        yield _PRESTASHOP
