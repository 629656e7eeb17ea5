"""A shop template: where one layout of a shop's product pages shows each field."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Template:
    """A path names an element and those around it, or a kind of markup."""

    heading: str
    price: str
    list_price: str | None
    others: tuple[tuple[str, int], ...]
    """The path of each other amount near the price: -1 if it is lower, 0 if equal, 1 if higher."""


class Votes(NamedTuple):
    pages: int
    confidence: float
    """The mean over those pages."""


@dataclass(frozen=True, slots=True)
class TextPath:
    """Where a user showed a name or a SKU to be."""

    field: str
    path: str
    before: str = ""
    after: str = ""
    """The text on either side of the value, such as its label."""
    nth: int = 0
    """How many others like it come first."""
