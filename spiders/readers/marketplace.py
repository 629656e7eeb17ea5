"""What marketplaces share: country domains, items named by id, and listings that never end."""

import re
from dataclasses import replace
from typing import ClassVar, NamedTuple
from urllib.parse import quote_plus, urlsplit

from pricelake.core import domains, urls
from pricelake.core.offer import Offer, Reading
from pricelake.spiders.extraction import Evidence, Extraction
from pricelake.spiders.extraction.product_page import OF_THE_PRICE, filled
from pricelake.spiders.readers import readings
from pricelake.spiders.readers.fields import string
from pricelake.spiders.readers.reader import Reader, Reply

_MARKUP = ("json-ld", "microdata", "opengraph")
_OF_ANY_VARIANT = ("name", "brand", "category", "description", "image_url", "rating")
_OF_ONE_VARIANT = ("availability", "condition", "gtin", "mpn")


class Found(NamedTuple):
    offer: Offer
    source: str = ""
    """Where its price stands."""
    variant_id: str | None = None
    is_unpriced: bool = False
    """Whether a page in this layout may well have no price, which is then no sign of a new one."""


class Results(NamedTuple):
    cards: list[Found]
    next_url: str | None = None
    has_more: bool = False
    """Whether the shop counts more results than its pages, up to this one, have shown."""


class Marketplace(Reader):
    confined = True

    hosts: ClassVar[str]
    """Its group, if one matches, must be a country's public suffix, such as co.uk."""
    item_path: ClassVar[str]
    """Found in the path of an item's page. Its group, if one matches, is the item's id."""
    short_path: ClassVar[str | None] = None
    """The path of an item's page by its id alone, if the shop has one."""
    listing_path: ClassVar[str]
    search_path: ClassVar[str]
    wall: ClassVar[str]
    """Found in the URL or the text of the shop's bot wall."""
    hides_prices = False
    """Whether an item's page may leave out a price that its card shows."""

    def item(self, reply: Reply) -> list[Found]:
        """The main offer, then its variants. The generic reader fills the gaps."""
        raise NotImplementedError

    def results(self, reply: Reply) -> Results | None:
        """None unless the reply is a listing in a known layout, if only an empty one."""
        raise NotImplementedError

    def sku_in(self, url: str | None) -> str | None:
        found = re.search(self.item_path, urlsplit(url or "").path)
        return next(filter(None, found.groups()), None) if found else None

    def claims(self, reply: Reply) -> bool:
        found = re.fullmatch(self.hosts, reply.url_parts.hostname or "")
        return bool(found and all(map(domains.is_country_suffix, filter(None, found.groups()))))

    def search_url(self, start_url: str, query: str) -> str | None:
        if not self.claims(Reply(b"", start_url)):
            return None
        return urls.absolute(self.search_path.format(quote_plus(query)), start_url)

    def read(self, reply: Reply) -> Extraction:
        is_item = bool(re.search(self.item_path, reply.url_parts.path))
        if is_item and (found := self._completed(self.item(reply), reply)):
            return self._product(found, reply)
        if not is_item and (results := self.results(reply)) and any(results):
            return self._listing(results, reply)
        if dead_end := self.dead_end(reply):
            return dead_end
        if not is_item and results:
            return Extraction("listing")
        return self._generic_item(reply) if is_item else self._generic_cards(reply)

    def dead_end(self, reply: Reply) -> Extraction | None:
        """A bot wall, or a page that is gone."""
        if reply.generic.kind in ("blocked", "gone"):
            return reply.generic
        # Ordinary pages name the wall in their scripts too, but they have links.
        text = reply.text if len(reply.document.css("a[href]")) < 30 else ""
        if wall := re.search(self.wall, reply.url) or re.search(self.wall, text):
            return Extraction("blocked", evidence=[Evidence("kind", "blocked", repr(wall[0]))])
        return None

    def _completed(self, found: list[Found], reply: Reply) -> list[Found]:
        """Nothing, unless a name was found, and a price or why there is none."""
        if not found:
            return []
        if seen := _generic_main(reply):
            # A visible price that the reader did not take is likely another item's.
            is_same = seen.extractor in _MARKUP and len(found) == 1
            fields = _OF_ANY_VARIANT + _OF_ONE_VARIANT if is_same else _OF_ANY_VARIANT
            found = [one._replace(offer=filled(one.offer, seen.offer, fields)) for one in found]
            # An auction's markup gives the bid as its price.
            is_priced = found[0].offer.price or found[0].offer.conditional_price
            if is_same and seen.offer.price and not is_priced:
                priced = {key: getattr(seen.offer, key) for key in OF_THE_PRICE | {"confidence"}}
                offer = replace(found[0].offer, **priced)
                found = [found[0]._replace(offer=offer, source=seen.extractor)]
        main = found[0]
        is_known = main.offer.price or main.is_unpriced or main.offer.availability == "out_of_stock"
        return found if string(main.offer.name) and is_known else []

    def _product(self, found: list[Found], reply: Reply) -> Extraction:
        pages = []
        for one in found:
            offer = self._with_item_url(replace(one.offer, url=reply.url), reply)
            # Losing sight of a seller or a condition must not make another offer of the item.
            unread = {"seller", "condition", "availability", "shipping", "min_order"}
            if self.hides_prices and not offer.price:
                unread |= OF_THE_PRICE
            item_id = _item_id(offer, one.variant_id)
            pages.append(readings.record(offer, reply, self.name, item_id=item_id, unread=unread))
        price, source = pages[0].offer.price, f"{self.name} {found[0].source}"
        evidence = [Evidence("price", str(price), source)] if price else []
        return Extraction("product", pages, evidence=evidence)

    def _listing(self, results: Results, reply: Reply) -> Extraction:
        cards: dict[str | None, Reading] = {}
        for one in results.cards:
            offer = self._with_item_url(one.offer, reply)
            if string(offer.name) and offer.url:  # A promoted item shows twice.
                item_id = _item_id(offer, one.variant_id)
                card = replace(readings.card(offer, reply, self.name), item_id=item_id)
                cards.setdefault(item_id or offer.url, card)
        if results.cards and not cards:
            return self._generic_cards(reply)
        sources = dict.fromkeys(one.source for one in results.cards if one.source)
        onward = reply.link(results.next_url)
        why = f"{self.name} has more results than it pages through. Narrow the search."
        return Extraction(
            "listing",
            list(cards.values()),
            evidence=[Evidence("cards", str(len(cards)), f"{self.name} {one}") for one in sources],
            next_urls=[onward] if onward else [],
            cut_short=why if results.has_more and not onward else None,
        )

    def _generic_item(self, reply: Reply) -> Extraction:
        """The generic reading, under the id by which the item's cards know it."""
        notes = [*reply.generic.notes, self.unknown_layout]
        if not (seen := _generic_main(reply)):
            return Extraction("other", notes=notes)
        offer = self._with_item_url(replace(seen.offer, url=reply.url, sku=None), reply)
        unread = seen.unread | {"seller", "condition"}
        main = replace(seen, offer=offer, item_id=offer.sku, unread=unread)
        return replace(reply.generic, readings=[main], notes=notes)

    def _generic_cards(self, reply: Reply) -> Extraction:
        cards = []
        for card in reply.generic.readings if reply.generic.kind == "listing" else []:
            if re.search(self.item_path, urlsplit(card.offer.url or "").path):
                offer = self._with_item_url(replace(card.offer, sku=None), reply)
                cards.append(replace(card, offer=offer, item_id=offer.sku))
        found = replace(reply.generic, readings=cards) if cards else Extraction("other")
        if not re.search(self.listing_path, reply.url_parts.path):
            return found
        lost = f"No items could be read on a listing of {self.name}."
        return replace(found, notes=[self.unknown_layout], cut_short=None if cards else lost)

    def _with_item_url(self, offer: Offer, reply: Reply) -> Offer:
        """The offer with its item's id, and its URL without tracking."""
        url = reply.link(offer.url)
        sku = string(offer.sku or None) or self.sku_in(url)
        if url and self.short_path:
            url = urls.absolute(self.short_path.format(sku), url) or url
        elif url:
            url = urlsplit(url)._replace(query="", fragment="").geturl()
        return replace(offer, sku=sku, url=url or None)


def _item_id(offer: Offer, variant_id: str | None) -> str | None:
    return f"{offer.sku}-{variant_id}" if variant_id else offer.sku


def _generic_main(reply: Reply) -> Reading | None:
    return reply.generic.readings[0] if reply.generic.kind == "product" else None
