"""The shapes of an address: the families of like addresses that the frontier judges together."""

import re
from urllib.parse import parse_qsl, urlsplit

from pricelake.spiders.urls.traps import PAGING, ROUTING

NARROW_PATIENCE = 30
WIDE_PATIENCE = 300
_PATH_PAGE = re.compile(r"(?<=[/_-])(?:page|seite|pagina)[/_-]?(\d{1,9})(?=(/|\.html?)?$)")
_CATEGORY = re.compile(r"categor|kategor|collection|/c/|^(cat(_?id)?|cid|c?path)$", re.IGNORECASE)


def _patience(words: str) -> int:
    """The upper levels of a tree of categories can be many, and show no product."""
    return WIDE_PATIENCE if _CATEGORY.search(words) else NARROW_PATIENCE


def _is_paging(name: str, value: str) -> bool:
    return bool(PAGING.fullmatch(name) and re.fullmatch(r"[0-9]{1,9}", value))


def page_number(url: str) -> int | None:
    parts = urlsplit(url)
    numbers = [value for name, value in parse_qsl(parts.query) if _is_paging(name, value)]
    numbers += [found[1] for found in _PATH_PAGE.finditer(parts.path)]
    return int(numbers[0]) if numbers else None


def listing(url: str) -> str | None:
    """What the pages of one listing share. None if the address has no page number."""
    if page_number(url) is None:
        return None
    parts = urlsplit(url)
    others = "&".join(f"{n}={v}" for n, v in parse_qsl(parts.query) if not _is_paging(n, v))
    return f"{_PATH_PAGE.sub('', parts.path)}?{others} (its pages)"


def shapes(url: str) -> dict[str, int]:
    """Each shape, with how many fruitless pages of it in a row are borne."""
    parts = urlsplit(url)
    pairs = [pair for pair in parse_qsl(parts.query) if not _is_paging(*pair)]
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
