"""The ways through a shop's pages. A route puts on the frontier what each page leads to."""

from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from pricelake.config.sites import Site
from pricelake.core import urls
from pricelake.core.offer import DOUBTFUL_PRICE, Reading
from pricelake.core.page_numbers import page_number
from pricelake.spiders.frontier.card_checks import CardChecks
from pricelake.spiders.frontier.cards import has_old_details, shows_what_is_known, stands_for_page
from pricelake.spiders.frontier.change_rates import Flags
from pricelake.spiders.frontier.history.known_pages import History
from pricelake.spiders.frontier.queue import Frontier, QueuedPage
from pricelake.spiders.frontier.sitemap_dates import SitemapDates
from pricelake.spiders.frontier.visit import Visit
from pricelake.spiders.status import CrawlStatus
from pricelake.spiders.urls.links import Link, Links, Rank

MAX_RESULT_PAGES = 20


@dataclass
class Walk:
    """Follows every link, and opens every product's page."""

    site: Site
    links: Links
    frontier: Frontier
    history: History
    status: CrawlStatus

    whole = True
    """It means to see every known offer."""
    exhaustive = True
    """If nothing goes wrong, it sees every offer that there is."""

    def __post_init__(self) -> None:
        self.priced = self.history.no_flags()
        """The known items that this crawl has brought up to date."""
        self.withheld = self.history.no_flags()
        """Those of them whose page was read, but gave a doubtful price."""
        self.checks = CardChecks(self.history, self.site.tax_included)
        self.dates = SitemapDates(self.history, self.site.refresh.details_days)
        self._listings_read: list[int] = []
        self._has_sitemap = False

    def next_page(self) -> QueuedPage | None:
        return self.frontier.pop()

    def check_cards(self) -> None:
        for link in (*self.checks.due(), *self.dates.due()):
            self.frontier.add(link, "listed")

    def add_sitemap(self, url: str, referrer: str | None, dated: float | None = None) -> None:
        self.frontier.add(Link(url, f"sitemap {url}", Rank.SITEMAP), "sitemap", referrer)

    def add_listed(self, href: str, sitemap: str, dated: float | None) -> None:
        if (link := self.links.link(href, sitemap)) and self._wants(link):
            self.frontier.add(link, "listed", sitemap)
        if dated:
            self.dates.listed(self.links.key(href), dated)

    def visited(self, visit: Visit) -> None:
        known = self.history.product(visit.page.key)
        if known and visit.outcome in ("product", "gone"):
            self.priced[self.history.item(known)] = True
            faults = (reading.fault for reading in visit.found.readings)
            self.withheld[self.history.item(known)] = DOUBTFUL_PRICE in faults
            self.dates.saw_page(known, visit.found)
            # It redirects no more. Only its old target can withdraw the offers read there.
            is_back = self.links.key(visit.url) == visit.page.key != known.key
            if is_back and self.whole and (link := self.links.link(known.url, known.url)):
                self.frontier.add(link, "listed")
        self._has_sitemap |= bool(visit.entries)
        if visit.cards and (listing := self.history.page(self.links.key(visit.url))):
            self._listings_read.append(listing.row)
        if visit.outcome != "blocked":
            self.follow(visit)

    def follow(self, visit: Visit) -> None:
        for card in visit.cards:
            self._take_card(card, visit.url)
        for href in visit.found.next_urls:
            if link := self.links.next_page(href, visit.url):
                self._turn_page(link, visit)
        if visit.found.document:
            self._follow_links(visit)

    def finish(self, *, doubtful: bool) -> None:
        """Go on to ask for the offers, seen before, that may have been missed."""
        wanted = self._out_of_sight() | doubtful
        # Counting may be all that ever led to them.
        wanted[self.history.numbered] |= self.site.guess_urls
        self._ask_for(wanted & (self.history.offers > 0) & ~self.priced)

    def _out_of_sight(self) -> Flags:
        """The items whose absence tells nothing, as no place that showed them was read."""
        items, shown = self.history.no_flags(), self.history.once_shown
        if len(shown.targets) and not self._has_sitemap:
            items |= np.asarray(self.history.pages["agrees"].is_null())  # They never had a card.
        items[shown.targets] = True
        items[shown.targets[np.isin(shown.sources, self._listings_read)]] = False
        return items

    def _wants(self, link: Link) -> bool:
        return True

    def _take_card(self, card: Reading, listing: str) -> None:
        link = self.links.link(card.offer.url, listing) if card.offer.url else None
        if not link:
            self.status.note("a card leads off the site or to a URL that is left alone")
            return
        if (own := urls.normalise(card.offer.url or "")) and own != link.url:
            self.status.respelled(own, link.url)
        self.dates.saw_card(link.key, card)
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
        followed = self.frontier.followed(visit.url)
        found = self.links.on_page(visit.found.document, visit.url, but=followed)
        self.frontier.follow(filter(self._wants, found), visit.url, depth)

    def _ask_for(self, items: Flags) -> None:
        """The longest unseen first, as `max_pages` may not reach them all."""
        rows = np.flatnonzero(items)
        for row in rows[self.history.priced_at[rows].argsort()][: self.site.max_pages]:
            url = self.history.at(row).url
            if link := self.links.link(url, url):
                self.frontier.add(link, "listed")


@dataclass
class Refresh(Walk):
    """Reads prices from listings, and follows only the links that no earlier crawl did."""

    exhaustive = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._repriced = self.history.no_flags()
        self._asked = self.history.no_flags()
        self._prices: dict[str, Decimal | None] = {}
        self._ask_for_watched()
        self._maybe_guessed = self.history.no_flags()
        """Opened in any case. To do so by a link shows, in the fetch log, that they have one."""
        self._maybe_guessed[self.history.numbered] = self.whole
        self._maybe_guessed[self.history.shown.targets] = False

    def finish(self, *, doubtful: bool) -> None:
        # If its card shows no change, then what the date tells of is on the page alone.
        unexplained = self.dates.newer() & ~self._repriced
        self._ask_for((self.history.offers > 0) & ~self._asked & (~self.priced | unexplained))

    def _ask_for_watched(self) -> None:
        for link in self._watched():
            self.frontier.add(link, "listed")

    def _watched(self) -> list[Link]:
        links = (self.links.link(known.url, known.url) for known in self.history.watched.values())
        return list(filter(None, links))

    def _wants(self, link: Link) -> bool:
        if (known := self.history.product(link.key)) and self._maybe_guessed[known.row]:
            return True
        is_new = not self.history.was_fetched(link.key)
        return is_new and not self.history.classes.is_surely_other(link.url)

    def _open(self, card: Reading, link: Link, listing: str) -> None:
        known = self.history.product(link.key)
        is_steady = self._prices.setdefault(link.key, card.offer.price) == card.offer.price
        spared = bool(known and is_steady and stands_for_page(card, known, self.history))
        if known and spared and has_old_details(known, self.site.refresh.details_days):
            spared = self.dates.put_off(link, known)
        self.checks.add(card, link, listing, spared=spared and not self.frontier.state(link.key))
        if known and spared:
            self.priced[self.history.item(known)] = True
            self._repriced[self.history.item(known)] = not shows_what_is_known(card, known)
            return
        self.frontier.add(link, "listed", listing)
        if known:
            self._asked[self.history.item(known)] = True

    def _turn_page(self, link: Link, visit: Visit) -> None:
        known = self.history.page(link.key)
        if known and known.outcome == "listing":  # It was no page past the last.
            self.frontier.add(link, "listed", visit.url)
        super()._turn_page(link, visit)


@dataclass
class Search(Refresh):
    """Keeps to the start pages' listings and their items, on a marketplace too large to walk."""

    whole = False

    def add_sitemap(self, url: str, referrer: str | None, dated: float | None = None) -> None:
        """A marketplace's sitemaps list all of it."""

    def finish(self, *, doubtful: bool) -> None:
        """An item that has fallen out of the results is no longer tracked."""

    def _turn_page(self, link: Link, visit: Visit) -> None:
        if (depth := visit.page.depth + 1) >= MAX_RESULT_PAGES:
            self.status.note(f"a listing was left after {MAX_RESULT_PAGES} pages")
        elif visit.cards:
            # The usual key leaves out search words, and would make all searches one.
            self.frontier.add(replace(link, key=link.url), "listed", visit.url, depth)

    def _follow_links(self, visit: Visit) -> None:
        """They lead to the rest of the marketplace."""
