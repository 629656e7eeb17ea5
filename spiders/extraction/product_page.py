"""Weighs all that a page says, and reads its own product's offers."""

import re
from dataclasses import replace
from functools import cached_property
from typing import Any

from lake.offer import OFFER_FIELDS, Availability, Offer, Reading
from spiders.extraction import price_roles
from spiders.extraction.app_state import state_offer
from spiders.extraction.heading import likeness
from spiders.extraction.item_details import condition_in_name, pack_size
from spiders.extraction.linked_data import json_ld, microdata
from spiders.extraction.open_graph import open_graph_offer
from spiders.extraction.own_product import distinct_offers, main_first, own_product
from spiders.extraction.result import Evidence
from spiders.extraction.schema_org import stated_products
from spiders.extraction.shown_details import category_on, id_in_address, labelled_details
from spiders.extraction.shown_prices import (
    LIKELY,
    SURE,
    ShownPrice,
    list_price,
    price_paid,
    prices_on,
)
from spiders.extraction.stock import stock_on
from spiders.extraction.view import OTHER_PRODUCT, PAGE_FRAME, View, describe, marks

_REVIEWS = re.compile(r"/reviews?(/(add|new|write))?/?([?#]|$)")
_PRICE_FIELDS = ("price", "price_max", "list_price", "currency")
_OF_ALL_VARIANTS = ("name", "brand", "category", "description", "image_url", "rating", "currency")


class ProductPage:
    """Every source's claim about a page's product. `is_product` says whether it has one."""

    def __init__(self, view: View, selected: dict[str, Any]) -> None:
        self.view, self.page, self.selected = view, view.page, selected
        self.evidence: list[Evidence] = []
        self.prices = prices_on(view)
        paid = price_paid(self.prices)
        self.paid = paid if paid and paid.score >= LIKELY else None
        self.stock = stock_on(view)
        self.stated = self._structured_data()
        self.tags = open_graph_offer(self.page)

    @cached_property
    def cards(self) -> list[ShownPrice]:
        """The prices of other products, which the page links to."""
        return [one for one in self.prices if one.role == OTHER_PRODUCT]

    def is_product(self) -> bool:
        if _REVIEWS.search(self.page.url):
            return False
        if price := self.selected.get("price"):
            on_card = any(card.amount == price for card in self.cards)
            if not on_card or (self.paid and self.paid.amount == price):
                return True
        stated = [offers[0] for offers in self.stated.values()]
        if self._is_led_by_cards():
            # Categories state a product with a range of prices, to win stars in search results.
            return any(one.price and one.sku and not one.price_max for one in stated)
        if self.tags.price or any(one.price or one.availability for one in stated):
            return True
        kind = self.page.meta.get("og:type", "").lower()
        is_declared = bool(stated) or kind in ("product", "og:product", "product.item")
        if self.view.name is None:
            return bool(self._state and not self.cards)
        if self.paid:
            if is_declared or self.stock.has_button:
                return True
            is_article = kind == "article" or self._rival_prices() >= 3
            return not is_article and (self.paid.score >= 3.5 or self.stock.says is not None)
        if self.stock.says == "out_of_stock":
            return is_declared or self._has_product_layout()
        if is_declared or self.stock.can_buy:
            return bool(self._state) or (self.stock.can_buy and self._has_product_layout())
        return not self.cards and self._state is not None

    def readings(self) -> list[Reading]:
        source, offers = next(
            (pair for pair in self.stated.items() if pair[1][0].price),
            next(iter(self.stated.items()), ("page", [Offer()])),
        )
        main, extractor = self._main_offer(source, offers, category_on(self.view))
        shared = {field: getattr(main, field) for field in _OF_ALL_VARIANTS}
        variants = [
            replace(offer, **{k: v for k, v in shared.items() if getattr(offer, k) is None})
            for offer in ([] if "price" in self.selected else offers[1:])
        ]
        return [
            Reading(
                offer=self._finished(offer, self.page.url, is_alone=not variants),
                kind="page",
                extractor=extractor if offer is main else source,
                canonical_url=self.page.canonical_url,
            )
            for offer in (main, *variants)
        ]

    def _structured_data(self) -> dict[str, list[Offer]]:
        """The page's own offers in each kind of markup, the main one first."""
        found = {}
        for source, read in (("json-ld", json_ld), ("microdata", microdata)):
            products = stated_products(read(self.page), self.page, source)
            own = own_product(products, self.view)
            for other in products[:10]:
                if (not own or other.name != own.name) and (price := other.offers[0].price):
                    self._note("price", price, f"{source} {other.name!r}", OTHER_PRODUCT)
            if own:
                shown = self.paid
                offers = distinct_offers(own.offers, shown.currency if shown else None)
                found[source] = main_first(offers, self.page.url, shown.amount if shown else None)
        return found

    @cached_property
    def _state(self) -> Offer | None:
        title = re.split(r" [|–—-] ", self.tags.name or self.page.title)[0]
        return state_offer(self.page, self.view.name or title)

    def _is_led_by_cards(self) -> bool:
        """Whether other products come straight after the heading, and nothing of its own."""
        if self.paid and (self.paid.score >= SURE or self.stock.has_button):
            return False
        near = [card for card in self.cards if self.view.distance(card.line) < 120]
        return len({card.line for card in near}) >= 6 and not (
            self.stock.has_button or self.stock.is_plain
        )

    def _rival_prices(self) -> int:
        return (
            len({one.amount for one in self.prices if one.role is None and one.score >= LIKELY}) - 1
        )

    def _has_product_layout(self) -> bool:
        heading = self.view.heading
        box = [heading, heading.parent, heading.parent and heading.parent.parent] if heading else []
        named = " ".join(marks(node) for node in box if node)
        is_named = re.search(r"\b(product|pdp|item)(?! (list|grid|categor))", named)
        return bool(is_named or self.stock.is_plain or self.stock.has_button)

    def _main_offer(
        self, source: str, offers: list[Offer], category: str | None
    ) -> tuple[Offer, str]:
        """The price from the source that wins it; each other field from the first that has it."""
        claims = {source: offers[0]} | {name: found[0] for name, found in self.stated.items()}
        claims["opengraph"] = self.tags
        extractor, priced = self._price(claims, has_variants=len(offers) > 1)
        shown = replace(labelled_details(self.view), name=self.view.name, category=category)
        ranked = [("selector", Offer(**self.selected)), *list(claims.items())[:-1]]
        ranked += [("page", shown), ("opengraph", self.tags)]
        if extractor == "app-state":
            ranked.append((extractor, priced))
        values = {field: getattr(priced, field) for field in _PRICE_FIELDS} | self.selected
        for field in OFFER_FIELDS:
            # Another source's identity would tell of whichever variant it happens to describe.
            is_identity = field in ("sku", "variant", "seller", "condition", "gtin", "url")
            sources = ranked[:2] if is_identity and len(offers) > 1 else ranked
            for name, offer in sources:
                if field not in _PRICE_FIELDS and (value := getattr(offer, field)) is not None:
                    values[field] = value
                    if field in ("name", "sku", "gtin", "availability", "condition"):
                        self._note(field, value, name)
                    break
        main = Offer(**values)
        if (
            "name" not in self.selected
            and self.view.name
            and likeness(main.name, self.page.title)
            == 0
            < likeness(self.view.name, self.page.title)
        ):
            main = replace(main, name=self.view.name)
        if main.sku is None and len(offers) == 1 and (sku := id_in_address(self.page)):
            main = replace(main, sku=sku)
            self._note("sku", sku, "address")
        if "availability" not in self.selected:
            main = replace(main, availability=self._availability(main.availability, len(offers)))
        others = [offer.currency for offer in claims.values() if offer.price == main.price]
        currency = main.currency or next(filter(None, others), None) or self._shown_currency(main)
        return replace(main, currency=currency), extractor

    def _price(self, claims: dict[str, Offer], *, has_variants: bool) -> tuple[str, Offer]:
        chosen: tuple[str, Offer] | None = None
        if "price" in self.selected:
            chosen = "selector", Offer(price=self.selected["price"])
            self._note("price", self.selected["price"], "selector")
        for source, offer in claims.items():
            if offer.price:
                objection = (
                    f"{chosen[0]} goes first" if chosen else self._objection(offer, has_variants)
                )
                self._note("price", offer.price, source, objection)
                chosen = chosen or (None if objection else (source, offer))
        paid = self.paid
        if not chosen and not (paid and paid.score >= 3.5) and self._state:
            chosen = "app-state", self._state
            self._note("price", self._state.price, "app-state")
        if not chosen and paid and (paid.score >= 3.5 or self.stock.says != "out_of_stock"):
            chosen = "page", Offer(price=paid.amount, price_max=paid.high, currency=paid.currency)
        source, offer = chosen or (next(iter(self.stated), "page"), Offer())
        same = next(
            (one for one in self.prices if one.amount == offer.price and not one.role), None
        )
        for one in self.prices:
            reason = (
                None if one.amount == offer.price and not one.role else one.role or "less likely"
            )
            self._note("price", one.amount, f"page {describe(one.element)}", reason)
        if same:
            offer = replace(offer, list_price=offer.list_price or list_price(self.prices, same))
            if not has_variants:
                offer = replace(offer, price_max=offer.price_max or same.high)
        return source, offer

    def _objection(self, stated: Offer, has_variants: bool) -> str | None:
        """Why the visible page overrules a price in markup, if it does."""
        paid = self.paid
        if not paid or not stated.price or paid.amount == stated.price:
            return None
        if stated.price in (paid.amount * 100, paid.amount / 1000):
            return "the page shows it with another decimal point"
        own = [one for one in self.prices if one.role not in (OTHER_PRODUCT, PAGE_FRAME)]
        roles = [one.role for one in own if one.amount == stated.price]
        if None in roles or has_variants or (stated.currency or paid.currency) != paid.currency:
            return None
        if roles and paid.role is None and paid.score >= 3.5:
            is_sound = roles[0] != price_roles.LIST or paid.amount < stated.price
            return f"the page shows it as {roles[0]}" if is_sound else None
        if (
            not roles
            and paid.score >= SURE
            and paid.sign
            and not stated.price_max
            and not self._rival_prices()
        ):
            return "the page shows another price, and not this one"
        return None

    def _availability(self, stated: Availability | None, variants: int) -> Availability | None:
        stock = self.stock
        shown: Availability | None = "in_stock" if stock.can_buy else None
        if stock.says != "out_of_stock" or not stock.can_buy or (stock.is_plain and not stated):
            shown = stock.says or shown
        if stated and not (shown == "out_of_stock" and stated == "in_stock" and variants == 1):
            return stated
        if shown:
            self._note(
                "availability",
                shown,
                f"page {stock.words!r}" if shown == stock.says else "page buy button",
            )
        return shown

    def _shown_currency(self, offer: Offer) -> str | None:
        same = next((one for one in self.prices if one.amount == offer.price and one.sign), None)
        return same.currency if same else self.page.currency

    def _finished(self, offer: Offer, url: str, *, is_alone: bool) -> Offer:
        quantity, unit = pack_size(offer.variant)
        if not quantity:
            quantity, unit = pack_size(offer.name)
        is_own_address = "url" in self.selected or not is_alone or offer.variant
        return replace(
            offer,
            name=offer.name or self.page.title or None,
            url=(offer.url if is_own_address else None) or url or None,
            condition=offer.condition or condition_in_name(offer.name),
            quantity=offer.quantity or quantity,
            unit=offer.unit or unit,
        )

    def _note(self, field: str, value: object, source: str, passed_over: str | None = None) -> None:
        self.evidence.append(Evidence(field, str(value), source, passed_over))
