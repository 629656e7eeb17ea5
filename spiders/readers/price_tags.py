"""Prices as a marketplace writes them, in the currency of its country's domain."""

import re
from dataclasses import replace

from pricelake.core import domains
from pricelake.core.currencies import home_currency
from pricelake.core.money import Money, find_money, is_range
from pricelake.core.offer import Offer, PriceCondition
from pricelake.spiders.readers.reply import Reply


def country_of(reply: Reply) -> str:
    """A marketplace's only domain that names no country is its .com."""
    return domains.country(reply.url_parts.hostname) or "US"


def priced(reply: Reply, tag: object, before: object = None) -> Offer:
    """An offer of no more than the price or range in a tag, and the list price in another.

    A number without a currency sign is not a price.
    """
    text, before = (one if isinstance(one, str) else "" for one in (tag, before))
    found = _money_in(reply, text)
    if not (low := next((one for one in found if one.sign), None)):
        return Offer()
    high = next((one for one in found if is_range(text, low, one)), None)
    if is_range(text, found[0], low):  # "12,50 bis 14,00 €"
        low, high = found[0], low
    currency = (low if low.sign or not high else high).currency
    was = [one for one in _money_in(reply, before) if one.sign and one.currency == currency]
    return Offer(
        price=low.amount or None,
        price_max=high.amount if high else None,
        list_price=was[0].amount if was else None,
        currency=currency,
    )


def with_conditional(offer: Offer, other: Offer, condition: PriceCondition) -> Offer:
    """The offer, with the other's price, if it has one, as its price on a condition."""
    if not other.price or offer.currency not in (None, other.currency):
        return offer
    return replace(
        offer, conditional_price=other.price, price_condition=condition, currency=other.currency
    )


def counts_in(text: str | None) -> list[int]:
    """The whole numbers in a text such as "1-16 of over 90.000 results"."""
    numbers = re.findall(r"\d{1,9}(?:[., ]\d{2,3}(?!\d)){0,3}", (text or "")[:200])
    return [int(re.sub(r"\D", "", number)) for number in numbers]


def _money_in(reply: Reply, text: str) -> list[Money]:
    country = country_of(reply)
    # A .com serves the world, so there the site file says what a shared sign means.
    hint = reply.currency if country == "US" and "$" not in text else None
    return list(find_money(text, country=country, currency=hint or home_currency(country)))
