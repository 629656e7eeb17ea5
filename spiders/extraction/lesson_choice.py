"""Of the places where a page has a taught value, the one that best holds on the shop's others."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from pricelake.core.template import AmountPath, TextPath
from pricelake.spiders.extraction import text_paths
from pricelake.spiders.extraction.amount_paths import PageAmounts
from pricelake.spiders.extraction.candidates import Candidates
from pricelake.spiders.extraction.price_choice import choose_price
from pricelake.spiders.extraction.templates import Templates

_MOST_PLACES = 12


def amount_place(
    page: Candidates, amount: Decimal, others: Sequence[Candidates]
) -> AmountPath | None:
    own = PageAmounts(page)
    if len(places := own.places_of(amount)[:_MOST_PLACES]) < 2:
        return next(iter(places), None)
    pages = [PageAmounts(other) for other in others]
    chances = [
        {one.amount: chance for one, chance in choose_price(other, Templates()).ranked}
        for other in others
    ]

    there = {place: [(one := o.at(place)) and one.amount for o in pages] for place in places}
    votes = [Counter(amounts) for amounts in zip(*there.values(), strict=True)]

    def merit(place: AmountPath) -> tuple[bool, int, bool, bool, bool, float]:
        """A page counts for more where the ranker and the other places agree with this one."""
        held = {
            page: 1 + chances[page].get(one, 0) + votes[page][one] / len(places)
            for page, one in enumerate(there[place])
            if one
        }
        # A threshold for free delivery is on every page too, but always the same.
        varies = any(one not in (None, amount) for one in there[place])
        is_own = bool((one := own.at(place)) and not (one.foreign or one.role))
        score, is_shown = sum(held.values()), bool(one and one.shown)
        return varies, round(2 * score), is_own, place.is_usual, is_shown, score

    return max(places, key=merit)


def text_place(page: Candidates, value: str, others: Sequence[Candidates]) -> TextPath | None:
    """A name or a SKU is there on each page, and differs from one to the next."""

    def merit(place: TextPath) -> tuple[int, int]:
        return len({text_paths.text_at(other, place) for other in others} - {None}), -place.nth

    return max(text_paths.places_of(page, value), key=merit, default=None)


def amounts_on(page: Candidates) -> dict[Decimal, str]:
    """Each with a place where it stands, the likelier prices first."""
    amounts = PageAmounts(page)
    found = sorted(
        (*amounts.usual.values(), *amounts.everywhere.values()), key=lambda one: bool(one.foreign)
    )
    places: dict[Decimal, str] = {}
    for one in found:
        if not one.shown or one.shown.money.sign or one.path in amounts.usual or one.amount % 1:
            places.setdefault(one.amount, one.place)
    return places
