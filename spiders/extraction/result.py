"""What one reply turned out to be, and why."""

from collections.abc import Container
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborHTMLParser

from pricelake.core.offer import Offer, Reading
from pricelake.core.template import Template
from pricelake.spiders.extraction.currency_evidence import Clue

Kind = Literal["product", "listing", "other", "blocked", "gone"]


@dataclass(frozen=True, slots=True)
class Evidence:
    """One thing that the reply said."""

    field: str
    value: str
    source: str
    """Such as "json-ld", or "page span.price"."""
    passed_over: str | None = None
    """Why it was not used. None if it was."""

    def overruled(self, fields: Container[str], why: str) -> "Evidence":
        """Passed over, if it is of one of these fields and was in use."""
        return replace(self, passed_over=self.passed_over or why) if self.field in fields else self


class PriceAt(NamedTuple):
    url: str
    """Of the product's page."""
    amount: Decimal
    currency: str | None


@dataclass(frozen=True, slots=True)
class Findings:
    """What a page tells of its shop, and what the shop's other pages may yet tell of it."""

    template: Template | None = None
    """Where it showed its price, if that was read with `confidence` enough."""
    confidence: float = 0
    clues: frozenset[Clue] = frozenset()
    method: str | None = None
    """How a product page's price was chosen."""
    is_unsure: bool = False
    """Whether it has amounts, and the ranker alone was not confident of any."""
    unsure_signs: frozenset[tuple[str | None, str | None]] = frozenset()
    """The signs that the page did not settle for itself, with the currency that each was given."""
    includes_tax: tuple[bool | None, ...] = ()
    """What it says of its own price, or of each card's."""
    page_prices: tuple[PriceAt, ...] = ()
    card_prices: tuple[PriceAt, ...] = ()
    listing: str = ""
    """Where those cards are: the URL less its page number."""
    misleading_cards: frozenset[str] = frozenset()
    """The URLs of those that were taken to mislead, and so gave no price."""


@dataclass(frozen=True, slots=True)
class Extraction:
    kind: Kind
    """"blocked" is a bot wall, and "gone" a page that says that it does not exist."""
    readings: list[Reading] = field(default_factory=list)
    """A product's main offer, then its variants, or a listing's cards."""
    document: LexborHTMLParser | None = None
    """The page as it was parsed, unchanged. None unless the reply is HTML."""
    evidence: list[Evidence] = field(default_factory=list)
    next_urls: list[str] = field(default_factory=list)
    """Where a listing or a bulk interface goes on."""
    notes: list[str] = field(default_factory=list)
    """What a person should hear, such as that a reader did not know the layout."""
    cut_short: str | None = None
    """Why offers beyond this reply cannot be had, such as a platform's paging limit or error."""
    may_be_cut: bool = False
    """Its format has no mark for its end, so that the first half would read as a whole."""
    wall: str | None = None
    """What an "other" page seems to be in place of the one asked for, such as "an age gate"."""
    findings: Findings = field(default_factory=Findings)
    taught: Offer | None = None
    """What the shop's lessons find on the page, which outranks any reader."""
