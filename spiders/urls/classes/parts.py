"""The classes of URL, and the parts of a URL that tell them apart."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal
from urllib.parse import parse_qsl, unquote, urlsplit

from pricelake.spiders.urls.parameters import ROUTING

UrlClass = Literal["index", "page_flip", "product", "other", "untagged"]
"""A listing or a way to one; a listing's later page; a product's page; none of these; unsure."""

MAX_SEGMENTS = 8
MAX_ENTRIES = 200_000
"""A classifier that holds this many patterns or features learns no new ones."""


@lru_cache(maxsize=16)  # Both classifiers ask.
def parts(url: str) -> tuple[Sequence[str], Sequence[str]]:
    """The segments of the path, and of a parameter that stands in for one; the others' names."""
    split = urlsplit(url.lower())
    segments, names = unquote(split.path).split("/"), set()
    for name, value in parse_qsl(split.query, keep_blank_values=True):
        if ROUTING.fullmatch(name) and not value.isdigit():
            segments += value.split("/")
        else:
            names.add(name)
    return [segment for segment in segments if segment][:MAX_SEGMENTS], sorted(names)


@lru_cache(maxsize=256)
def outline(segment: str) -> str:
    """What like segments share: "#" for a number, and "*_#.html" for "red-kettle_12.html"."""
    stem, extension = re.findall(r"(?s)(.+?)(\.[a-z]{2,5})?$", segment)[0]
    if stem.isdigit():
        return f"#{extension}"
    number = re.search(r"[_-]\d+$", stem)
    return f"*{number[0][0]}#{extension}" if number else f"*{extension}"
