"""The shapes of a URL: the families of like URLs that the frontier judges together."""

import re
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import parse_qsl, urlsplit

from pricelake.core.page_numbers import page_number, without_page_numbers
from pricelake.spiders.urls.parameters import ROUTING

NARROW_PATIENCE = 30
WIDE_PATIENCE = 300
_CATEGORY = re.compile(r"categor|kategor|collection|/c/|^(cat(_?id)?|cid|c?path)$", re.IGNORECASE)


def _patience(words: str) -> int:
    """The upper levels of a tree of categories can be many, and show no product."""
    return WIDE_PATIENCE if _CATEGORY.search(words) else NARROW_PATIENCE


def listing(url: str) -> str | None:
    """What the pages of one listing share. None if the URL has no page number."""
    return None if page_number(url) is None else f"{without_page_numbers(url)} (its pages)"


@lru_cache(maxsize=256)  # A listing is credited once for each of its products.
def shapes(url: str) -> Mapping[str, int]:
    """Each shape, with how many fruitless pages of it in a row are borne."""
    parts = urlsplit(url)
    pairs = parse_qsl(urlsplit(without_page_numbers(url)).query)
    routes = {n: v for n, v in pairs if ROUTING.fullmatch(n) and not re.search(r"\d", v)}
    names = [name for name, _ in pairs if name not in routes]
    path = ";".join([re.sub(r"\d+", "#", parts.path), *routes.values()])
    found = {f"{path}?{name}": _patience(name) for name in names}
    found |= {f"*?{name}": WIDE_PATIENCE for name in names}
    if pages := listing(url):
        found[pages] = NARROW_PATIENCE
    elif not names:
        found[path] = _patience(path)
    if len(segments := parts.path.strip("/").split("/")) > 2:
        found[f"/{segments[0]}/**"] = WIDE_PATIENCE
    return found
