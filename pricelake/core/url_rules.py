"""What a site's learned URL rules do to a URL.

Rules turn a URL into the key of its page. A key looks like a URL, but may be none.
"""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from pricelake.core import urls
from pricelake.core.page_numbers import page_numbers

_HOLES = {
    "{number}": r"([0-9]+)",
    "{code}": r"((?=[A-Za-z]*[0-9])[A-Za-z0-9]+)",
    "{text}": r"([^/]+)",
    "/{path}": r"(?:/([^/]+(?:/[^/]+)*))?",
}
HOLE = re.compile(f"({'|'.join(map(re.escape, _HOLES))})")
_URL = re.compile(r"([^/]*//[^/?]*|)([^?]*)\??(.*)", re.DOTALL)


def split(url: str) -> tuple[str, str, list[str]]:
    """A normalised URL as its origin, its path and its name=value pairs."""
    parts = _URL.fullmatch(url)
    assert parts, url
    return parts[1], parts[2], parts[3].split("&") if parts[3] else []


@dataclass(frozen=True)
class Rule:
    action: Literal["drop", "lower", "sort", "rewrite"]
    path: str = ""
    """A pattern that the whole path must fit. Empty for any path."""
    parameter: str = ""
    """The name, or name=value, to drop. In a rewrite, a name whose value is one more hole."""
    to: str = ""
    """A rewrite's new path, where {1} is what the first hole held."""

    @property
    def id(self) -> str:
        return hashlib.sha256(str(self).encode()).hexdigest()[:8]

    def __str__(self) -> str:
        if self.action == "rewrite":
            return f"{self.path}{self.parameter and f'?{self.parameter}={{text}}'} -> {self.to}"
        does = {"drop": f"drop ?{self.parameter}", "lower": "ignore case", "sort": "ignore order"}
        return f"{does[self.action]} on {self.path or 'any path'}"

    def apply(self, url: str) -> str:
        """Whatever the rule says, a URL keeps its variant and its page of a listing."""
        if self.parameter not in url:
            return url
        origin, path, pairs = split(url)
        fit = _pattern(self.path).fullmatch(path.lower() if self.action == "lower" else path)
        named = [pair for pair in pairs if self.parameter in (pair, pair.partition("=")[0])]
        if not fit or (self.parameter and not named):
            return url
        if self.action == "lower":
            path = path.lower()
        elif self.action == "sort":
            path = "/".join(sorted(path.split("/")))
        elif self.action == "rewrite":
            path = _fill(self.to, [*fit.groups(), *(pair.partition("=")[2] for pair in named)])
        query = "&".join(pair for pair in pairs if pair not in named)
        key = f"{origin}{path}{'?' if query else ''}{query}"
        is_variant = any(urls.variant_query(f"{origin}/?{pair}") for pair in named)
        turns_page = _later_pages(key) != _later_pages(url)
        return url if is_variant or turns_page else key


def _later_pages(url: str) -> list[int]:
    return [number for number in page_numbers(url) if number > 1]


@cache
def _pattern(path: str) -> re.Pattern[str]:
    pieces = (_HOLES.get(piece) or re.escape(piece) for piece in HOLE.split(path))
    return re.compile("".join(pieces) or ".*")


def _fill(template: str, held: Sequence[str | None]) -> str:
    def fill(hole: re.Match[str]) -> str:
        text = held[int(hole[2]) - 1]
        return hole[1] + text if text else ""

    return re.sub(r"(/?)\{(\d+)\}", fill, template) or "/"


def page_key(rules: Iterable[Rule], url: str) -> str:
    """What all URLs of one page share. Each rule works on what the one before gave."""
    for rule in rules:
        url = rule.apply(url)
    return url


def joining(rules: Sequence[Rule], one: str, other: str) -> list[Rule]:
    """The rules without which two URLs of one key would have two."""

    def is_needed(rule: Rule) -> bool:
        rest = [each for each in rules if each != rule]
        return page_key(rest, one) != page_key(rest, other)

    return [rule for rule in rules if is_needed(rule)]
