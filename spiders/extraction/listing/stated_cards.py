"""The products that a listing states in structured data."""

from dataclasses import replace

from pricelake.core.offer import Offer
from pricelake.spiders.extraction.linked_data import json_ld, microdata, objects_in
from pricelake.spiders.extraction.listing.product_links import item_at
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.schema_org import offers_of

MAX_STATED = 1000


def stated_cards(page: HtmlPage) -> dict[str, tuple[str, Offer]]:
    """For each item with a price and a page of its own: the kind of markup, and its offer."""
    found: dict[str, tuple[str, Offer]] = {}
    for source, read in (("json-ld", json_ld), ("microdata", microdata)):
        for key, item in objects_in(read(page)):
            if isinstance(inner := item.get("item"), dict):  # The entry may hold the URL.
                item = {"url": item.get("url"), **inner}
            if "offers" not in item or key in ("offers", "hasVariant") or len(found) >= MAX_STATED:
                continue
            offer = _as_card(offers_of(item, page))
            if offer and offer.url and offer.name and not page.is_own(offer.url):
                found.setdefault(item_at(offer.url), (source, offer))
    return found


def _as_card(offers: list[Offer]) -> Offer | None:
    """Variants become one range. A category that poses as a product gives no card."""
    prices = [price for offer in offers for price in (offer.price, offer.price_max) if price]
    if not prices or len({item_at(offer.url or "") for offer in offers}) > 1:
        return None
    first = next(offer for offer in offers if offer.price)
    low, high = min(prices), max(prices)
    states = {offer.availability for offer in offers}
    card = Offer(name=first.name, url=first.url, currency=first.currency, image_url=first.image_url)
    return replace(
        card,
        price=low,
        price_max=high if high > low else None,
        list_price=first.list_price if high == low else None,
        availability=states.pop() if len(states) == 1 else None,
    )
