"""Which cards show another price than their pages. Such cards only lead to their pages."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from pricelake.core import urls
from pricelake.core.currencies import meanings
from pricelake.core.offer import Reading
from pricelake.core.page_numbers import without_page_numbers
from pricelake.spiders.extraction.currency_evidence import Clue, settled
from pricelake.spiders.extraction.product_page import OF_THE_PRICE
from pricelake.spiders.extraction.result import Extraction, Findings, PriceAt

MISLEADING_SHARE = 0.25
"""If so many of a listing's cards newly differ from their pages, the others are not believed."""

MIN_COMPARED = 5
"""So one card that differs condemns no other."""

Signs = frozenset[tuple[str | None, str | None]]


def with_cards_checked(found: Extraction, url: str, misleading: set[str]) -> Extraction:
    """Note the prices to compare, and take its price from each card that is known to mislead."""
    if found.kind == "product":
        own = urls.normalise(url) or url
        offers = (one.offer for one in found.readings)
        prices = tuple(PriceAt(own, one.price, one.currency) for one in offers if one.price)
        return replace(found, findings=replace(found.findings, page_prices=prices))
    shown, readings = [], []
    for one in found.readings:
        if one.kind == "card" and one.offer.price and (at := urls.normalise(one.offer.url or "")):
            shown.append(PriceAt(at, one.offer.price, one.offer.currency))
            readings.append(_unpriced(one) if at in misleading else one)
        else:
            readings.append(one)
    if not shown:
        return found
    findings = replace(
        found.findings,
        listing=without_page_numbers(url),
        card_prices=tuple(shown),
        misleading_cards=frozenset(card.url for card in shown if card.url in misleading),
    )
    return replace(found, readings=readings, findings=findings)


def _unpriced(card: Reading) -> Reading:
    offer = replace(card.offer, **dict.fromkeys(OF_THE_PRICE))
    return replace(card, offer=offer, unread=card.unread | OF_THE_PRICE)


class CardComparison:
    """The prices on one crawl's cards and pages."""

    def __init__(self) -> None:
        self._listings: dict[str, set[tuple[PriceAt, Signs]]] = defaultdict(set)
        self._pages: dict[str, tuple[tuple[PriceAt, ...], Signs]] = {}

    def add(self, findings: Findings) -> None:
        signs = findings.unsure_signs
        for card in findings.card_prices:
            self._listings[findings.listing].add((card, signs))
        if findings.page_prices:
            self._pages[findings.page_prices[0].url] = findings.page_prices, signs

    def misleading(self, known: set[str], clues: Mapping[Clue, int], *, walked: bool) -> set[str]:
        """The URLs whose cards mislead now. Those `known` to do so go on until a page agrees."""
        verdicts = {
            listing: [(card.url, self._differs(card, signs, clues)) for card, signs in cards]
            for listing, cards in self._listings.items()
        }
        everywhere = [pair for pairs in verdicts.values() for pair in pairs]
        found = {url for url, differs in everywhere if differs}
        if walked:  # It has compared all that can be, but for the pages whose cards it missed.
            known = (known & self._pages.keys()) - {url for url, _ in everywhere}
        before = sum(url in known for url, _ in everywhere) / max(len(everywhere), 1)
        in_shop = _share(everywhere, known, before)
        for pairs in verdicts.values():
            if _share(pairs, known, in_shop) >= MISLEADING_SHARE:
                found.update(url for url, differs in pairs if differs is None)
        return found | (known - {url for url, differs in everywhere if differs is False})

    def _differs(self, card: PriceAt, signs: Signs, clues: Mapping[Clue, int]) -> bool | None:
        """None if its page gave no price in this crawl."""
        if card.url not in self._pages:
            return None
        prices, page_signs = self._pages[card.url]
        ours = _currency(card, signs, clues)
        theirs = (_currency(one, page_signs, clues) for one in prices if one.amount == card.amount)
        return not any(one == ours or not (one and ours) for one in theirs)


def _share(verdicts: Iterable[tuple[str, bool | None]], known: set[str], least: float) -> float:
    """Of the cards that were trusted and compared, how many differ: `least` or more if all do."""
    counts = Counter(differs for url, differs in verdicts if url not in known)
    share = counts[True] / max(counts[True] + counts[False], MIN_COMPARED)
    return share if counts[False] else max(share, least)


def _currency(price: PriceAt, signs: Signs, clues: Mapping[Clue, int]) -> str | None:
    """As a second reading would give it."""
    for sign, _ in signs:
        may_be_its = not (sign and price.currency) or price.currency in meanings(sign)
        if may_be_its and (clue := settled(sign, clues)):
            return clue.currency
    return price.currency
