"""A card's price, and whether it can be trusted without opening the product's page.

A card is small, so it needs no ranker: it has one amount that is plainly the price, or its page
is opened.
"""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice, permutations, takewhile

from selectolax.lexbor import LexborNode

from pricelake.core.offer import Offer
from pricelake.core.quantities import measure_after
from pricelake.core.words import roles_within
from pricelake.spiders.extraction.class_names import is_price_name
from pricelake.spiders.extraction.lines import lines_in
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.price_terms import with_condition
from pricelake.spiders.extraction.shown_prices import (
    MAX_AMOUNTS,
    MAX_LINES,
    NOT_THE_PRICE,
    ShownPrice,
    amounts_in,
    roles_marked,
)
from pricelake.spiders.extraction.tax_basis import said_of

CARD_CONFIDENCE = 0.97
"""How often a trusted card's price is right, as (right + 1) / (checked + 2).

Up to two trusted cards were drawn at random from each of 49 real hosts, and a model checked them
against the cards' HTML. Of 92, it found 90 right: a forum's row and a blog's teaser were no offers.
"""

_LONGEST_BARE = 24
_LONGEST_LABELLED = 60
"""How much text an amount's element may have, without and with a word such as "price"."""
_SALE_WORDS = frozenset({"price", "regular", "sale", "saving"})


@dataclass(frozen=True, slots=True)
class CardPrice:
    offer: Offer
    """Only its price and what goes with that."""
    doubt: str | None = None
    """Why the product's page must settle the price."""
    is_shown: bool = True
    """Whether the card has any amount."""
    includes_tax: bool | None = None


def price_of(
    box: LexborNode, page: HtmlPage, name: str | None, stated: Decimal | None
) -> CardPrice:
    """`stated` is the price in structured data. It settles a choice among the amounts on show."""
    prices = [one for one in prices_in(box, page, is_card=True) if not _is_in_name(one, name)]
    likely = plain_prices(prices)
    if not likely and not roles_within(box.text()[:500]) & {"before_tax", "with_tax"}:
        # Where tax is added at the checkout, a theme's only price is still named "without tax".
        likely = [one for one in prices if one.role == "before_tax" and not one.said]
    likely = likely or _by_measure(prices)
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
    quantity, unit = measure_after(likely[0].after)
    offer = Offer(price=paid, price_max=high, currency=currency, quantity=quantity, unit=unit)
    offer = replace(offer, list_price=_list_price(prices, likely[0]))
    offer = with_condition(offer, prices, likely[0])
    is_lowest = not high and any("from" in one.said or _is_and_up(one) for one in likely)
    why = "it is the lowest of several prices" if is_lowest else None
    return CardPrice(offer, why, includes_tax=said_of(likely))


def prices_in(box: LexborNode, page: HtmlPage, *, is_card: bool = False) -> list[ShownPrice]:
    """The amounts in a small box. One that a lower amount has replaced is a list price."""
    found = amounts_in(islice(lines_in(box), MAX_LINES), page)
    prices = [one for one in islice(found, MAX_AMOUNTS) if one.amount]
    for one in prices if is_card else ():
        # A card's own classes describe its product, as WooCommerce's "shipping-taxable" does.
        inner = list(takewhile(lambda node: node.mem_id != box.mem_id, one.around))
        one.marked = roles_marked(inner, one.named[: len(inner)])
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
    if any(map(is_price_name, shown.named[:3])):
        return True
    longest = _LONGEST_LABELLED if shown.is_called_price else _LONGEST_BARE
    return len(shown.element.text(deep=False, strip=True)) <= longest


def _by_measure(prices: list[ShownPrice]) -> list[ShownPrice]:
    """The prices of loose goods. Beside another price, or in brackets, they compare packs."""
    paid = [one for one in prices if not (one.is_struck or one.role in ("list", "saving"))]
    is_loose = all(
        one.role == "per_unit" and measure_after(one.after)[0] and "(" not in one.before
        for one in paid
    )
    return list(filter(stands_alone, paid)) if is_loose else []


def _list_price(prices: list[ShownPrice], paid: ShownPrice) -> Decimal | None:
    measures = ((None, None), measure_after(paid.after))
    for one in prices:
        is_former = one.role == "list" or (one.is_struck and one.role == paid.role == "per_unit")
        is_alike = one.money.currency == paid.money.currency
        is_alike = is_alike and measure_after(one.after) in measures
        if is_former and is_alike and one.amount > paid.amount:
            return one.amount
    return None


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
