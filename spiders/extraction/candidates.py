"""What each source on a page says about the page's own product, before they are weighed."""

from functools import cached_property
from typing import Any

from pricelake.core.offer import Offer
from pricelake.spiders.extraction.app_state import state_offer
from pricelake.spiders.extraction.layout import OTHER_PRODUCT, PageLayout
from pricelake.spiders.extraction.linked_data import json_ld, microdata
from pricelake.spiders.extraction.open_graph import open_graph_offer
from pricelake.spiders.extraction.own_product import (
    distinct_offers,
    main_first,
    own_product,
    under_one_code,
)
from pricelake.spiders.extraction.result import Evidence
from pricelake.spiders.extraction.schema_org import stated_products
from pricelake.spiders.extraction.shown_details import shown_details
from pricelake.spiders.extraction.shown_prices import LIKELY, price_paid, prices_on
from pricelake.spiders.extraction.stock import stock_on


class Candidates:
    def __init__(self, layout: PageLayout, selected: dict[str, Any]) -> None:
        self.layout = layout
        self.page = layout.page
        self.selected = selected
        """What the site file's selectors found."""
        self.evidence: list[Evidence] = []
        self.prices = prices_on(layout)
        self.cards = [one for one in self.prices if one.role == OTHER_PRODUCT]
        paid = price_paid(self.prices)
        self.paid = paid if paid and paid.score >= LIKELY else None
        """The price as the visible page alone would have it."""
        self.stock = stock_on(layout, self.paid.line if self.paid else 0)
        self.details = shown_details(layout)
        self.tags = open_graph_offer(self.page)
        self.stated = self._structured_data()
        """The page's own offers in each kind of markup, the main one first."""

    @cached_property
    def state(self) -> Offer | None:
        return state_offer(self.page, self.layout.name or self.tags.name or self.page.title)

    @cached_property
    def rivals(self) -> int:
        """How many other amounts near the shown price could pass for it."""
        if not (paid := self.paid):
            return 0
        beside = (one for one in self.prices if abs(one.line - paid.line) <= 30 and not one.role)
        least = max(paid.score - 1.5, LIKELY)
        return len({one.amount for one in beside if one.score >= least} - {paid.amount})

    def note(self, field: str, value: object, source: str, passed_over: str | None = None) -> None:
        self.evidence.append(Evidence(field, str(value), source, passed_over))

    def _structured_data(self) -> dict[str, list[Offer]]:
        found = {}
        amount, currency = (self.paid.amount, self.paid.currency) if self.paid else (None, None)
        for source, read in (("json-ld", json_ld), ("microdata", microdata)):
            products = stated_products(read(self.page), self.page)
            own = own_product(products, self.layout)
            for other in products[:10]:
                if (not own or other.name != own.name) and (price := other.offers[0].price):
                    self.note("price", price, f"{source} {other.name!r}", OTHER_PRODUCT)
            if own:
                offers = under_one_code(own.offers, self.details.headline_sku or own.sku)
                found[source] = main_first(distinct_offers(offers, currency), self.page.url, amount)
        return found
