"""Puts a listing's readings together from its cards and its structured data."""

from dataclasses import dataclass, replace
from itertools import islice

from pricelake.core.offer import OFFER_FIELDS, Offer, Reading
from pricelake.spiders.extraction.lines import lines_in
from pricelake.spiders.extraction.listing.card_name import image_of, name_of
from pricelake.spiders.extraction.listing.card_price import CARD_CONFIDENCE, price_of
from pricelake.spiders.extraction.listing.grid import Card, cards_on
from pricelake.spiders.extraction.listing.next_page import next_page
from pricelake.spiders.extraction.listing.product_links import MAX_LINKS
from pricelake.spiders.extraction.listing.stated_cards import stated_cards
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.result import Evidence, Extraction, Findings
from pricelake.spiders.extraction.stock import card_stock, stock_in


@dataclass(frozen=True, slots=True)
class _ReadCard:
    offer: Offer
    source: str
    doubt: str | None = None
    has_badge: bool = False
    """Whether it has a price, and says "sold out" outside any place meant for stock."""
    includes_tax: bool | None = None


def read_listing(page: HtmlPage) -> Extraction:
    """The page as a listing: one reading a product, and none if it has no cards."""
    stated = stated_cards(page)
    by_item: dict[str, _ReadCard] = {}
    for card in cards_on(page):
        item = card.links[0].item
        if item not in by_item:
            by_item[item] = _read(card, page, *stated.get(item, ("page", Offer())))
    if len(stated) > len(by_item):  # Scripts draw the grid, or the rest of it.
        names = {card.offer.name for card in by_item.values()}
        for item, (source, offer) in stated.items():
            if offer.name not in names:
                by_item.setdefault(item, _ReadCard(offer, source))
    cards = [_with_currency(card, page) for card in by_item.values() if card.offer.name]
    cards = _without_idle_badges(cards)
    evidence = [Evidence("kind", "listing", f"the page has {len(cards)} product cards")]
    evidence += [
        Evidence("price", str(card.offer.price or ""), f"card {card.offer.name!r}", card.doubt)
        for card in cards
        if card.doubt
    ]
    following = next_page(page)
    is_too_long = len(page.document.css("a[href]")) > MAX_LINKS
    return Extraction(
        "listing",
        [_reading(card) for card in cards],
        page.document,
        evidence,
        next_urls=[following] if following else [],
        cut_short=f"a listing has more than {MAX_LINKS:,} links" if is_too_long else None,
        findings=Findings(includes_tax=tuple(one.includes_tax for one in cards if one.offer.price)),
    )


def _read(card: Card, page: HtmlPage, source: str, stated: Offer) -> _ReadCard:
    name = name_of(card, page, stated.name)
    lines = islice(lines_in(card.box), 60)
    shown = stock_in(line for line in lines if line.text.rstrip(".… ") not in (name or ""))
    stock = card_stock(shown)
    price = price_of(card.box, page, name, stated.price)
    offer, doubt = price.offer, price.doubt
    is_stated_only = stated.price and not price.is_shown
    if is_stated_only:
        offer, doubt = stated, None
    elif stated.price and stated.price == offer.price:
        currency = stated.currency or offer.currency
        offer = replace(offer, currency=currency, price_max=offer.price_max or stated.price_max)
    elif not price.is_shown and stock == "out_of_stock":
        doubt = None
    is_plain = any(one.is_plain for one in shown)
    has_badge = bool(offer.price) and stock == "out_of_stock" and not is_plain
    offer = replace(
        offer,
        name=name,
        url=card.links[0].url,
        availability=stock or stated.availability,
        image_url=image_of(card, page) or stated.image_url,
    )
    return _ReadCard(
        offer, source if is_stated_only else "page", doubt, has_badge, price.includes_tax
    )


def _with_currency(card: _ReadCard, page: HtmlPage) -> _ReadCard:
    """A price is stored with its currency, so one without would erase what the page told."""
    if not card.offer.price or card.offer.currency:
        return card
    if page.currency:
        return replace(card, offer=replace(card.offer, currency=page.currency))
    return replace(card, doubt=card.doubt or "its currency is not known")


def _without_idle_badges(cards: list[_ReadCard]) -> list[_ReadCard]:
    """A "Sold out" badge on every card is one that the style sheet hides."""
    priced = [card for card in cards if card.offer.price]
    if len(priced) < 3 or not all(card.has_badge for card in priced):
        return cards
    return [replace(card, offer=replace(card.offer, availability=None)) for card in cards]


def _reading(card: _ReadCard) -> Reading:
    offer = card.offer
    if card.doubt:  # What an unread price is for must not be taken for the page's contents.
        offer = replace(offer, quantity=None, unit=None)
    elif offer.price:
        offer = replace(offer, confidence=CARD_CONFIDENCE)
    empty = {field for field in OFFER_FIELDS if getattr(offer, field) is None}
    prices = {"price", "list_price"}
    unread = empty | prices if card.doubt else empty - prices
    return Reading(offer=offer, kind="card", extractor=card.source, unread=frozenset(unread))
