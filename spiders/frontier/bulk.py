"""Reading a catalogue through a bulk interface or feed, and knowing when that did not work."""

from pricelake.config.sites import Site, shop_of
from pricelake.core import urls
from pricelake.core.offer import Offer
from pricelake.spiders.frontier.queue import Frontier
from pricelake.spiders.frontier.visit import Visit
from pricelake.spiders.readers.magento import is_graphql
from pricelake.spiders.samples import SAMPLES
from pricelake.spiders.status import CrawlStatus
from pricelake.spiders.urls.links import Link, Links

# A 403 is no wall here: shops often close their API and leave their pages open.
_GO_AWAY = (429, 430)


class Bulk:
    def __init__(self, frontier: Frontier, status: CrawlStatus) -> None:
        self._frontier, self._status = frontier, status
        self._asked: set[str] = set()
        self.records = 0
        self.trouble: str | None = None
        """Why it did not give the whole catalogue."""
        self.is_off = False
        """It gave nothing, and not by a transient fault. The shop's pages are then all there is."""

    def read(self, visit: Visit) -> list[str]:
        """Take one of its replies, and return the URLs where it goes on."""
        self._asked.add(visit.page.url)
        if visit.response and visit.response.status in _GO_AWAY:
            self._status.block(f"{visit.url} answered HTTP {visit.response.status}")
        self.records += len(visit.records)
        if trouble := self._trouble(visit):
            self.trouble = self.trouble or f"{visit.url}: {trouble}"
            self.is_off = not (self.records or visit.found.cut_short or visit.outcome == "failed")
            return []
        # Not normalised: an API's parameters are its own.
        onward = filter(None, (urls.absolute(href, visit.url) for href in visit.found.next_urls))
        fresh = [url for url in dict.fromkeys(onward) if url not in self._asked]
        self._asked.update(fresh)
        return fresh

    def _trouble(self, visit: Visit) -> str | None:
        if visit.found.cut_short:
            return visit.found.cut_short
        if visit.outcome != "listing" or visit.cards:
            return (visit.outcome != "listing" and visit.detail) or "it is no list of products"
        if not (self.records or visit.found.next_urls or len(self._asked) > 1):
            return "it lists no product"
        if visit.records and not self._frontier.any_new(map(visit.identity, visit.records)):
            return "it repeats an earlier page"
        return None


def may_be_another_stores(site: Site, bulk_url: str) -> bool:
    """An interface may pass over what chooses the store or currency of the shop's pages."""
    return bool(is_graphql(bulk_url) or site.headers or site.cookies or shop_of(site))


class PageCheck:
    """Whether a few of the shop's pages show a bulk reply's prices, in its currency."""

    def __init__(self, links: Links, site: Site) -> None:
        self._links, self._site, self._currency = links, site, site.currency
        self._offers: dict[str, list[Offer]] = {}
        """The reply's, by the key of their page."""
        self._conflict: str | None = None
        self._agreed = self._missing = 0

    def choose(self, reply: Visit) -> list[Link]:
        """The pages to open, from all over the reply."""
        pages: dict[str, Link] = {}
        for offer in (record.offer for record in reply.records if record.offer.price):
            if offer.url and (link := self._links.link(product_page(offer.url), reply.url)):
                pages[link.key] = link
                self._offers.setdefault(link.key, []).append(offer)
        return list(pages.values())[:: max(len(pages) // SAMPLES, 1)][:SAMPLES]

    def see(self, page: Visit) -> None:
        if not (listed := self._offers.get(page.page.key)):
            return
        self._missing += page.outcome == "gone"
        shown = [one.offer for one in page.found.readings if one.offer.price and not one.fault]
        if page.outcome != "product" or not shown:
            return
        if any(_agree(one, other) for one in shown for other in listed):
            self._agreed += 1
        else:
            self._conflict = f"it gives {_price(listed[0])}, and {page.url} {_price(shown[0])}"

    def objection(self, bulk_url: str) -> str | None:
        if self._conflict or self._agreed or not may_be_another_stores(self._site, bulk_url):
            return self._conflict
        # Another store view has its own URLs and currency.
        if self._missing:
            return "the pages of its products are not found"
        named = {offer.currency for offers in self._offers.values() for offer in offers}
        if self._currency and named - {self._currency, None}:
            return f"its prices are not in {self._currency}, and no page confirms them"
        return None


def product_page(url: str) -> str:
    """The URL less its choice of variant."""
    return url.removesuffix(f"?{urls.variant_query(url)}")


def _agree(one: Offer, other: Offer) -> bool:
    return one.price == other.price and len({one.currency, other.currency} - {None}) < 2


def _price(offer: Offer) -> str:
    return f"{offer.price} {offer.currency or ''}".strip()
