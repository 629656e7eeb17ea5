"""Where a shop's product pages show each field, as a crawl found it or a user taught it."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Others = tuple[tuple[str, int], ...]
"""The path of each other amount: -1 if it is lower, 0 if it is equal, and 1 if it is higher."""
TaughtField = Literal["price", "list_price", "name", "sku"]


@dataclass(frozen=True, slots=True)
class Template:
    """One layout. A path names an element and those around it, or a kind of markup."""

    heading: str
    sells: bool
    """Whether it has a buy button, stock or markup, which a page of delivery terms lacks."""
    price: str
    list_price: str | None
    others: Others


class Votes(NamedTuple):
    pages: int
    confidence: float
    """The mean over those pages."""


@dataclass(frozen=True, slots=True)
class AmountPath:
    """Where a user showed a price or a list price to be."""

    heading: str
    sells: bool
    path: str
    others: Others
    is_usual: bool
    """Whether it is among the ranker's candidates, which are quicker to find than all numbers."""
    label: str = ""
    other_labels: tuple[str, ...] = ()
    """The words beside it, and beside each other amount in elements just like its own."""


@dataclass(frozen=True, slots=True)
class TextPath:
    """Where a user showed a name or a SKU to be."""

    path: str
    before: str = ""
    after: str | None = ""
    """The text on either side, such as a label. With None, it is the word after `before`."""
    nth: int = 0
    """How many others like it come first."""


@dataclass(frozen=True, slots=True)
class Lesson:
    field: TaughtField
    url: str
    value: str
    place: AmountPath | TextPath


@dataclass
class Learned:
    """What one crawl found out about its shop."""

    templates: list[tuple[Template, Votes]] = field(default_factory=list)
    """The one that was seen last comes last."""
    clues: list[tuple[str, str, int]] = field(default_factory=list)
    """A currency, what points to it, and on how many pages."""
    unstored_clues: list[tuple[str, str, int]] = field(default_factory=list)
    """Those of pages that gave no offer, which a replay cannot read again."""
    misleading_cards: list[str] = field(default_factory=list)
    """The URLs whose cards give no price, as they differed from their pages or may have."""
    unconfirmed_cards: list[str] = field(default_factory=list)
    """Those of them whose pages the crawl wanted and did not get, which a replay cannot know."""
