"""What a reader of one shop or platform is."""

from collections.abc import Iterable

from pricelake.core.offer import Offer
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.readers import readings
from pricelake.spiders.readers.reply import Reply

__all__ = ["Reader", "Reply"]


class Reader:
    """Knows what is peculiar to one shop or platform. It keeps no state and uses no network."""

    name: str
    confined = False
    """Whether a crawl keeps to its start pages' listings and their items: true of a marketplace."""

    def claims(self, reply: Reply) -> bool:
        """Whether this reader is meant for a reply. It is asked of every one, so it is quick."""
        raise NotImplementedError

    def read(self, reply: Reply) -> Extraction | None:
        """None for a layout that it does not know, which the generic reader then takes."""
        raise NotImplementedError

    def bulk_urls(self, reply: Reply) -> list[str]:
        """If the reply is a page of this platform, where its whole catalogue may begin."""
        return []

    def search_url(self, start_url: str, query: str) -> str | None:
        """If the URL is this shop's, its first page of results for some words."""
        return None

    @property
    def unknown_layout(self) -> str:
        return f"The {self.name} reader does not know this layout, so the generic one was used."

    def product(self, reply: Reply, offers: Iterable[Offer]) -> Extraction:
        """The answer for an item's own page: its main offer, then its variants."""
        return Extraction("product", [readings.record(one, reply, self.name) for one in offers])

    def listing(
        self, reply: Reply, offers: Iterable[Offer], next_url: str | None = None
    ) -> Extraction:
        """The answer for a page of cards. What a card leaves out keeps its last value."""
        cards = [readings.card(offer, reply, self.name) for offer in offers]
        onward = reply.link(next_url)
        return Extraction("listing", cards, next_urls=[onward] if onward else [])
