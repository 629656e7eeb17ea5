"""What an element's tag, classes and id say of the amount in it."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from selectolax.lexbor import LexborNode

_NAMING_ATTRIBUTES = ("class", "id", "itemprop", "data-test", "data-qa", "data-price-type")
_WORD_BREAKS = re.compile(r"(?<=[a-z])(?=[A-Z])|[^A-Za-z]+")
_STEADY_CLASS = re.compile(r"(?!.*(?:[-_]\d+|\d{4})$)[\w:.\[\]/-]{1,60}")


def marks(node: LexborNode) -> str:
    """The words that the page's author gave an element: its tag, classes, id and test hooks."""
    given = node.attributes
    return _spaced(node.tag, *map(given.get, _naming(*given)))


def describe(node: LexborNode) -> str:
    """An element as a selector, "span.price", less the classes that hold an item's number."""
    given = node.attributes
    return _selector(node.tag or "", given.get("class"), given.get("id"))


@lru_cache(maxsize=4096)
def is_price_name(named: str) -> bool:
    return any(stem in named for stem in _lists()["price_stems"])


@lru_cache(maxsize=4096)
def roles_named(named: str) -> frozenset[str]:
    """The roles in an element's `marks`."""
    words, found = ["", *named.split(), ""], set()
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        if before not in _lists()["negations"]["words"]:
            found.add(_roles().get(word + after) or _roles().get(word))
    return frozenset(filter(None, found))


@lru_cache(maxsize=1024)
def _naming(*attributes: str) -> list[str]:
    return [one for one in attributes if one.startswith(_NAMING_ATTRIBUTES)]


@lru_cache(maxsize=4096)
def _spaced(*names: str | None) -> str:
    return _WORD_BREAKS.sub(" ", " ".join(filter(None, names))[:400]).lower()


@lru_cache(maxsize=4096)
def _selector(tag: str, classes: str | None, name: str | None) -> str:
    steady = list(filter(_STEADY_CLASS.fullmatch, (classes or "").split()[:12]))[:4]
    named = f"#{name}" if name and not re.search(r"\d", name) else ""
    return ".".join([f"{tag}{named[:60]}", *steady])


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


@cache
def _roles() -> dict[str, str]:
    listed = _lists()["roles"].items()
    return {phrase.replace(" ", ""): role for role, phrases in listed for phrase in phrases}
