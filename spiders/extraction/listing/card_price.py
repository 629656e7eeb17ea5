"""A card's price, and whether it can be trusted without opening the product's page."""

import re
from dataclasses import dataclass
from decimal import Decimal

from selectolax.lexbor import LexborNode

from pricelake.core.offer import Offer
from pricelake.spiders.extraction import price_roles
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.shown_prices import LIKELY, ShownPrice, list_price, prices_in

_FROM = re.compile(
    r"(?<!\w)(?:from|start(?:ing|s)(?: at)?|as low as|ab|à partir de|dès|desde|a partir de"
    r"|a partire da|da|vanaf|från|fra|alkaen|od|de la|от|від)\W*$"
)
_TAX = re.compile(r"\b(?:vat|tax|gst|btw|mwst|moms|iva|ht|netto|dph|ddv|ндс)\b", re.IGNORECASE)
_CLEAR_LEAD = 2.0
"""By how much a price must outscore another amount, such as one in a sentence."""


@dataclass(frozen=True, slots=True)
class CardPrice:
    offer: Offer
    """Only its price, range, list price and currency."""
    doubt: str | None = None
    """Why the product's page must settle the price."""
    is_shown: bool = True
    """Whether the card has any amount."""


def price_of(
    box: LexborNode, page: HtmlPage, name: str | None, stated: Decimal | None
) -> CardPrice:
    """`stated` is the price in structured data. It settles a choice among the amounts on show."""
    prices = [one for one in prices_in(box, page) if not _is_in_name(one, name)]
    likely = _candidates(prices, box)
    if not likely:
        doubt = f"it shows only {prices[0].role or 'a sentence'}" if prices else "it shows no price"
        return CardPrice(Offer(), doubt, is_shown=bool(prices))
    if _disagree(likely, prices):
        likely = [one for one in likely if one.amount == stated]
    if not likely:
        return CardPrice(Offer(), "no one amount is plainly the price")
    paid = likely[0]
    high = next((one.high for one in likely if one.high), None)
    before = list_price(prices, paid)
    offer = Offer(price=paid.amount, price_max=high, list_price=before, currency=paid.currency)
    is_lowest = not high and any(_FROM.search(one.label) or _is_and_up(one) for one in likely)
    return CardPrice(offer, "it is the lowest of several prices" if is_lowest else None)


def stands_alone(shown: ShownPrice) -> bool:
    """Whether an amount has an element to itself and a label, as one in a sentence has not."""
    return shown.score >= LIKELY or len(shown.element.text(deep=False, strip=True)) <= 24


def _candidates(prices: list[ShownPrice], box: LexborNode) -> list[ShownPrice]:
    plain = [one for one in prices if (one.role is None or _is_and_up(one)) and stands_alone(one)]
    if not plain and not _TAX.search(box.text()):
        # Where tax is added at the checkout, a theme's only price is still named "without tax".
        plain = [one for one in prices if one.role == price_roles.BEFORE_TAX]
    plain = [one for one in plain if one.sign] or plain
    # An amount that is said twice, once for screen readers, has its role only once.
    listed = {one.amount for one in prices if one.role == price_roles.LIST}
    plain = [one for one in plain if one.amount not in listed] or plain
    return [one for one in plain if plain[0].score - one.score < _CLEAR_LEAD]


def _disagree(likely: list[ShownPrice], prices: list[ShownPrice]) -> bool:
    """Several amounts, or a "list price" just below the price, which is then named wrongly."""
    amount = likely[0].amount
    return any(one.amount != amount for one in likely) or any(
        one.role == price_roles.LIST and amount / 2 < one.amount < amount for one in prices
    )


def _is_and_up(shown: ShownPrice) -> bool:
    return bool(re.fullmatch(r"\D{0,4}[\d.,]+\+", shown.element.text(strip=True)))


def _is_in_name(shown: ShownPrice, name: str | None) -> bool:
    """As in "Gift card $50"."""
    text = " ".join(shown.element.text().split()).rstrip(".… ")
    return bool(name and text in name and re.search(r"[^\W\d]{4}", text))
