"""Whether a card can stand for its page, or the page must be opened."""

import time
import zlib

from lake.offer import Reading
from spiders.crawler.memory import Memory

DAY_SECONDS = 86_400


def stands_for_page(card: Reading, key: str, memory: Memory, details_days: float) -> bool:
    known, read_at = memory.product(key), memory.fetched_at.get(memory.end(key))
    if not known or read_at is None or is_due(known.key, read_at, time.time(), details_days):
        return False
    if known.offers > 1 or not known.card_agrees or card.fault:
        return False
    offer = card.offer
    if "price" not in card.unread and offer.price_max is None:
        return True
    # An unclear card will do while it shows what is known: then its page has no more to tell.
    same_prices = (offer.price, offer.price_max) == (known.price, known.price_max)
    return same_prices and offer.availability in (None, known.availability)


def is_due(key: str, read_at: float, now: float, days: float) -> bool:
    """Each page has its own moment in every period, so that they do not all fall due together."""
    period = days * DAY_SECONDS
    moment = zlib.crc32(key.encode()) / 2**32 * period
    return (now - moment) // period > (read_at - moment) // period
