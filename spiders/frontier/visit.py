"""What asking for one page came to."""

from dataclasses import dataclass

from scrapy.http import Response

from pricelake.core.identity import offer_key
from pricelake.core.offer import Reading
from pricelake.lake.schema import Outcome
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.frontier.queue import Page
from pricelake.spiders.logbook import header


@dataclass(frozen=True)
class Visit:
    page: Page
    url: str
    """Where it ended, after any redirects."""
    outcome: Outcome
    detail: str | None
    found: Extraction
    """Empty if there was nothing to read."""
    response: Response | None
    disallowed: bool
    """By robots.txt."""

    @property
    def is_unreadable(self) -> bool:
        """Whether it claims to be a page, and nothing could be made of it."""
        is_html = "html" in (header(self.response, "Content-Type") or "html").lower()
        return self.outcome == "other" and is_html and not self.found.document

    @property
    def cards(self) -> list[Reading]:
        return [reading for reading in self.found.readings if reading.kind == "card"]

    @property
    def records(self) -> list[Reading]:
        """Offers that a listing gives in full, as a bulk interface does."""
        readings = self.found.readings if self.outcome == "listing" else []
        return [reading for reading in readings if reading.kind == "page"]

    def identity(self, reading: Reading) -> str:
        """Enough to tell a new offer from one that was met under another address."""
        offer = reading.offer
        # Without the query, or an unknown session parameter would make every card new for ever.
        place = ((offer.url or "") if self.outcome == "listing" else self.url).partition("?")[0]
        key = offer_key(reading, reading.canonical_url or place)
        return repr((reading.kind, key, offer.name, offer.price))
