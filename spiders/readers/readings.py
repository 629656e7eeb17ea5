"""Makes readings of the offers that a reader found, by the rules that hold for all readers."""

from collections.abc import Iterable
from dataclasses import replace

from pricelake.core.money import in_minor_units, markup_amount
from pricelake.core.offer import OFFER_FIELDS, Offer, Reading
from pricelake.spiders.extraction.product_page import OF_THE_PRICE, with_details_in_name
from pricelake.spiders.readers.fields import string
from pricelake.spiders.readers.reply import Reply

_TEXTS = ("name", "sku", "mpn", "brand", "category", "description", "variant", "seller")


def record(
    offer: Offer,
    reply: Reply,
    extractor: str,
    *,
    item_id: object = None,
    unread: Iterable[str] = (),
) -> Reading:
    """An item's page, or its full record. The fields in `unread` are so only where empty."""
    offer = _finished(offer, reply)
    return Reading(
        offer=replace(offer, url=offer.url or reply.link(reply.url)),
        kind="page",
        extractor=extractor,
        item_id=string(item_id) if item_id else None,
        unread=frozenset(field for field in unread if getattr(offer, field) is None),
    )


def card(offer: Offer, reply: Reply, extractor: str) -> Reading:
    """A card with a price tells the whole of it, so a list price that it lacks has ended."""
    offer = _finished(offer, reply)
    empty = frozenset(field for field in OFFER_FIELDS if getattr(offer, field) is None)
    unread = empty - OF_THE_PRICE if offer.price or offer.conditional_price else empty
    return Reading(offer=offer, kind="card", extractor=extractor, unread=unread)


def _finished(offer: Offer, reply: Reply) -> Offer:
    given = {field: getattr(offer, field) for field in _TEXTS}
    texts = {field: string(text) for field, text in given.items() if text is not None}
    currency = offer.currency or reply.currency
    stated = (offer.price, offer.price_max, offer.list_price, offer.conditional_price)
    amounts = map(markup_amount, stated)
    price, high, before, special = (one and in_minor_units(one, currency) for one in amounts)
    confidence = 1.0 if offer.confidence is None and price else offer.confidence
    offer = replace(
        offer,
        **texts,  # type: ignore[arg-type]
        url=reply.link(offer.url),
        image_url=reply.link(offer.image_url),
        price=price or None,
        price_max=high if price and high and high > price else None,
        list_price=before if price and before and before > price else None,
        currency=currency if price or special else offer.currency,
        conditional_price=special or None,
        price_condition=offer.price_condition if special else None,
        confidence=confidence,
    )
    return with_details_in_name(offer)
