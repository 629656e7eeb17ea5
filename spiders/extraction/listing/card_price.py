"""A card's price, and whether it can be trusted without opening the product's page.

A card is small, so it needs no ranker: it has one amount that is plainly the price, or its page
is opened.
"""

import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, permutations

from selectolax.lexbor import LexborNode

from pricelake.core.offer import Offer
from pricelake.core.words import roles_within
from pricelake.spiders.extraction.lines import lines_in
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.shown_prices import (
    MAX_AMOUNTS,
    MAX_LINES,
    NOT_THE_PRICE,
    ShownPrice,
    amounts_in,
)

_SALE_WORDS = frozenset({"price", "regular", "sale", "saving"})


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
    likely = plain_prices(prices)
    if not likely and not roles_within(box.text()[:500]) & {"before_tax", "with_tax"}:
        # Where tax is added at the checkout, a theme's only price is still named "without tax".
        likely = [one for one in prices if one.role == "before_tax" and not one.said]
    if not likely:
        only = NOT_THE_PRICE.get(prices[0].role or "", "a sentence") if prices else None
        doubt = f"it shows only {only}" if only else "it shows no price"
        return CardPrice(Offer(), doubt, is_shown=bool(prices))
    if _disagree(likely, prices):
        likely = [one for one in likely if one.amount == stated]
    if not likely:
        return CardPrice(Offer(), "no one amount is plainly the price")
    paid, currency = likely[0].amount, likely[0].money.currency
    high = next((one.high for one in likely if one.high), None)
    listed = (one for one in prices if one.role == "list" and one.money.currency == currency)
    before = next((one.amount for one in listed if one.amount > paid), None)
    offer = Offer(price=paid, price_max=high, list_price=before, currency=currency)
    is_lowest = not high and any("from" in one.said or _is_and_up(one) for one in likely)
    return CardPrice(offer, "it is the lowest of several prices" if is_lowest else None)


def prices_in(box: LexborNode, page: HtmlPage) -> list[ShownPrice]:
    """The amounts in a small box. One that a lower amount has replaced is a list price."""
    found = amounts_in(islice(lines_in(box), MAX_LINES), page)
    prices = [one for one in islice(found, MAX_AMOUNTS) if one.amount]
    for higher, lower in permutations(plain_prices(prices)[:4], 2):
        if _replaces(lower, higher):
            for one in prices:
                one.is_struck |= one.amount == higher.amount
            break
    return prices


def plain_prices(prices: list[ShownPrice]) -> list[ShownPrice]:
    """The amounts that nothing speaks against, or those of them that something speaks for."""
    plain = [one for one in prices if (one.role is None or _is_and_up(one)) and stands_alone(one)]
    # An amount that is said twice, once for screen readers, has its role only once.
    listed = {one.amount for one in prices if one.role == "list"}
    plain = [one for one in plain if one.money.sign] or plain
    plain = [one for one in plain if one.amount not in listed] or plain
    return [one for one in plain if one.is_called_price] or plain


def stands_alone(shown: ShownPrice) -> bool:
    """Whether an amount has an element to itself and a label, as one in a sentence has not."""
    return shown.is_called_price or len(shown.element.text(deep=False, strip=True)) <= 24


def _replaces(lower: ShownPrice, higher: ShownPrice) -> bool:
    """Style sheets cross prices out unseen. Of two side by side, the lower is the one to pay."""
    is_alike = lower.money.currency == higher.money.currency and not higher.high
    if not (is_alike and higher.amount / 5 < lower.amount < higher.amount):
        return False
    apart = abs(higher.line - lower.line)
    if "regular" in higher.said or "sale" in lower.said:
        return apart <= 2
    ours = {node.mem_id for node in lower.around[:4]}
    box = next((node for node in higher.around[:4] if node.mem_id in ours), None)
    if apart > 1 or box is None:
        return False
    words = re.findall(r"[^\W\d]{4,}", " ".join(one.text for one in islice(lines_in(box), 10)))
    return all(roles_within(word) & _SALE_WORDS for word in words)


def _disagree(likely: list[ShownPrice], prices: list[ShownPrice]) -> bool:
    """Several amounts, or a "list price" just below the price, which is then named wrongly."""
    amount = likely[0].amount
    return any(one.amount != amount for one in likely) or any(
        one.role == "list" and amount / 2 < one.amount < amount for one in prices
    )


def _is_and_up(shown: ShownPrice) -> bool:
    return shown.after.strip() == "+"


def _is_in_name(shown: ShownPrice, name: str | None) -> bool:
    """As in "Gift card $50"."""
    text = " ".join(shown.element.text().split()).rstrip(".… ")
    return bool(name and text in name and re.search(r"[^\W\d]{4}", text))
