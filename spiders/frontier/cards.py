"""Whether a card can stand for its page, or the page must be opened."""

import hashlib
import time
import zlib

from pricelake.core.offer import Reading
from pricelake.spiders.frontier.change_rates import DAY_SECONDS
from pricelake.spiders.frontier.history.known_pages import History, KnownPage


def stands_for_page(card: Reading, known: KnownPage, history: History) -> bool:
    """Until the page is due for its re-read."""
    is_wanted = history.item(known) in history.watched or is_retitled(card, known)
    return not is_wanted and tells_price(card, known)


def is_retitled(reading: Reading, known: KnownPage) -> bool:
    """Whether it bears a name that neither the page nor its cards had. It may be another item."""
    if not (reading.offer.name and known.titles):
        return False
    digest = hashlib.md5(reading.offer.name.encode(errors="replace"), usedforsecurity=False)
    return int(digest.hexdigest()[:15], 16) not in known.titles


def tells_price(card: Reading, known: KnownPage) -> bool:
    if known.offers > 1 or (known.offers and not known.agrees) or card.fault:
        return False
    if "price" not in card.unread and card.offer.price_max is None:
        return True
    # An unclear card will do while it shows what is known: then its page has no more to tell.
    return shows_what_is_known(card, known)


def shows_what_is_known(card: Reading, known: KnownPage) -> bool:
    offer = card.offer
    same_prices = (offer.price, offer.price_max) == (known.price, known.price_max)
    return same_prices and offer.availability in (None, known.availability)


def has_old_details(known: KnownPage, days: float) -> bool:
    read_at = known.fetched_at
    return read_at is None or is_due(known.key, read_at * DAY_SECONDS, time.time(), days)


def is_due(key: str, read_at: float, now: float, days: float) -> bool:
    """Each page has its own moment in every period, so that they do not all fall due together."""
    period = days * DAY_SECONDS
    moment = zlib.crc32(key.encode()) / 2**32 * period
    return (now - moment) // period > (read_at - moment) // period
