"""What asking for one page came to."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from scrapy import Request
from scrapy.http import Response

from pricelake.core.identity import offer_key
from pricelake.core.offer import Reading
from pricelake.lake.schema import Outcome
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.frontier.queue import QueuedPage
from pricelake.spiders.responses import SitemapEntry, header, logged_url


@dataclass(frozen=True)
class Visit:
    request: Request
    """The last one, after any redirects."""
    response: Response | None
    outcome: Outcome
    detail: str | None
    found: Extraction = field(default_factory=lambda: Extraction("other"))
    entries: Sequence[SitemapEntry] = ()
    disallowed: bool = False
    """By robots.txt."""

    @property
    def page(self) -> QueuedPage:
        page: QueuedPage = self.request.meta["page"]
        return page

    @cached_property
    def url(self) -> str:
        """Where it ended. A redirect to a page that the crawl had read already ends there."""
        if self.outcome == "redirect" and self.detail:
            return self.detail
        return logged_url((self.response or self.request).url)  # A reply's has no secret.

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
        """Enough to tell a new offer from one that was met under another URL."""
        offer = reading.offer
        # Without the query, or an unknown session parameter would make every card new for ever.
        place = ((offer.url or "") if self.outcome == "listing" else self.url).partition("?")[0]
        key = offer_key(reading, reading.canonical_url or place)
        return repr((reading.kind, key, offer.name, offer.price))
