"""The ways through a shop's pages. A route puts on the frontier what each page leads to."""

from dataclasses import dataclass, field, replace
from decimal import Decimal

from lake import urls
from lake.offer import Reading
from lake.sites import Site
from spiders.crawler.cards import stands_for_page
from spiders.crawler.frontier import Frontier
from spiders.crawler.links import Link, Links, Rank
from spiders.crawler.logbook import Logbook
from spiders.crawler.memory import Memory
from spiders.crawler.shapes import page_number
from spiders.crawler.visit import Visit

MAX_RESULT_PAGES = 20


@dataclass
class Walk:
    """Follows every link, and opens every product's page."""

    site: Site
    links: Links
    frontier: Frontier
    memory: Memory
    logbook: Logbook

    whole = True
    """It means to see every known offer."""
    exhaustive = True
    """If nothing goes wrong, it sees every offer that there is."""

    def add_sitemap(self, url: str, referrer: str | None) -> None:
        self.frontier.add(Link(url, f"sitemap {url}", Rank.SITEMAP), "sitemap", referrer)

    def add_listed(self, href: str, sitemap: str) -> None:
        if (link := self.links.link(href, sitemap)) and self._wants(link):
            self.frontier.add(link, "listed", sitemap)

    def follow(self, visit: Visit) -> None:
        for card in visit.cards:
            self._take_card(card, visit.url)
        for href in visit.found.next_urls:
            if link := self.links.next_page(href, visit.url):
                self._turn_page(link, visit)
        if visit.found.document:
            self._follow_links(visit)

    def finish(self, *, doubtful: bool) -> None:
        """If offers may have been missed, go on to ask for those that were seen before."""
        if doubtful:
            for known in self.memory.products.values():
                self._ask_for(known.url)

    def _wants(self, link: Link) -> bool:
        return True

    def _take_card(self, card: Reading, listing: str) -> None:
        link = self.links.link(card.offer.url, listing) if card.offer.url else None
        if not link:
            self.logbook.note("a card leads off the site or to an address that is left alone")
            return
        if (own := urls.normalise(card.offer.url or "")) and own != link.url:
            self.logbook.respelled(own, link.url)
        self._open(card, replace(link, rank=Rank.PRODUCT), listing)

    def _open(self, card: Reading, link: Link, listing: str) -> None:
        self.frontier.follow([link], listing, 0)

    def _turn_page(self, link: Link, visit: Visit) -> None:
        self.frontier.follow([link], visit.url, visit.page.depth)

    def _follow_links(self, visit: Visit) -> None:
        assert visit.found.document
        # Long listings, and chains of products, are not deep.
        is_product = visit.outcome == "product"
        depth = 0 if is_product else visit.page.depth + (page_number(visit.url) is None)
        found = self.links.on_page(visit.found.document, visit.url)
        self.frontier.follow(filter(self._wants, found), visit.url, depth)

    def _ask_for(self, url: str) -> None:
        if link := self.links.link(url, url):
            self.frontier.add(link, "listed")


@dataclass
class Refresh(Walk):
    """Reads prices from listings, and follows only the links that no earlier crawl did."""

    exhaustive = False
    _seen: set[str] = field(default_factory=set)
    """The known items that a card has stood for, or whose page is asked for."""
    _prices: dict[str, Decimal | None] = field(default_factory=dict)

    def follow(self, visit: Visit) -> None:
        known = self.memory.product(visit.page.key)
        if known and visit.outcome == "product":
            self._seen.add(known.item)
        elif known and known.offers and visit.outcome == "other":
            self.logbook.note("a page that had an offer now shows none")
        super().follow(visit)

    def finish(self, *, doubtful: bool) -> None:
        for known in self.memory.products.values():
            if known.item not in self._seen:
                self._seen.add(known.item)
                self._ask_for(known.url)

    def _wants(self, link: Link) -> bool:
        is_new = link.key not in self.memory.fetched_at
        return is_new and not self.memory.classes.is_surely_other(link.url)

    def _open(self, card: Reading, link: Link, listing: str) -> None:
        if known := self.memory.product(link.key):
            self._seen.add(known.item)
        is_steady = self._prices.setdefault(link.key, card.offer.price) == card.offer.price
        days = self.site.refresh.details_days
        if not (is_steady and stands_for_page(card, link.key, self.memory, days)):
            self.frontier.add(link, "listed", listing)

    def _turn_page(self, link: Link, visit: Visit) -> None:
        if link.key in self.memory.listings:  # It was no page past the last.
            self.frontier.add(link, "listed", visit.url)
        super()._turn_page(link, visit)


@dataclass
class Search(Refresh):
    """Keeps to the start pages' listings and their items, on a marketplace too large to walk."""

    whole = False

    def add_sitemap(self, url: str, referrer: str | None) -> None:
        """A marketplace's sitemaps list all of it."""

    def finish(self, *, doubtful: bool) -> None:
        """An item that has fallen out of the results is no longer tracked."""

    def _turn_page(self, link: Link, visit: Visit) -> None:
        if (depth := visit.page.depth + 1) >= MAX_RESULT_PAGES:
            self.logbook.note(f"a listing was left after {MAX_RESULT_PAGES} pages")
        elif visit.cards:
            # The usual key leaves out search words, and would make all searches one.
            self.frontier.add(replace(link, key=link.url), "listed", visit.url, depth)

    def _follow_links(self, visit: Visit) -> None:
        """They lead to the rest of the marketplace."""
