"""Which part of a URL is the number of a listing's page. A page's key may stand for its URL."""

import re
from functools import lru_cache

_ORIGIN = re.compile(r"(?:[^/?]*//)?[^/?]*")
_END = r"(?:&|(?=[#;/])|$)"
# The surest kind comes first. In "?p=55&page=2", `p` is a product, and `page` pages its reviews.
_NUMBER = re.compile(
    rf"""(?<=[?&])(?:
        (?:cur|current|products?|catalog|search|list|results?)?[_-]?page
        (?:d|[_-]?(?:n[or]?|num|number|index))? | pg | _pgn | pagen_[0-9]+ | pagina | seite | strona
    )=([0-9]{{1,9}}){_END}
    | [/_-](?:page|pagina|seite|strona)[/_-]?([0-9]{{1,9}})(?!\w)
    # These also hold a product's id or part number, as a long one surely does.
    | (?<=[?&])(?:p|pn)=([0-9]{{1,4}}){_END}
    | (?<=[?&])(?:start|offset)=([0-9]{{1,9}}){_END}""",
    re.VERBOSE | re.IGNORECASE,
)


def page_numbers(url: str) -> list[int]:
    """All that may be one, the surest first. An offset counts, as it too grows with each page."""
    found = sorted(_NUMBER.finditer(_split(url)[1]), key=lambda match: match.lastindex or 0)
    return [int(match[match.lastindex or 0]) for match in found]


@lru_cache(maxsize=1024)  # A crawl asks about each URL many times in a row.
def page_number(url: str) -> int | None:
    return next(iter(page_numbers(url)), None)


def without_page_numbers(url: str) -> str:
    """What the pages of one listing share. The shop need not serve it."""
    origin, rest = _split(url)
    return origin + _NUMBER.sub("", rest).rstrip("?&")


def without_page_one(url: str) -> str:
    """Less a parameter that surely says "page 1", which a shop can do without."""
    origin, rest = _split(url)
    return origin + _NUMBER.sub(lambda one: "" if one[1] == "1" else one[0], rest).rstrip("?&")


def _split(url: str) -> tuple[str, str]:
    rest = _ORIGIN.sub("", url, count=1)
    return url.removesuffix(rest), rest.partition("#")[0]
