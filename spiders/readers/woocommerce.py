"""WooCommerce: the Store API, and product pages.

A variable or grouped product is not itself for sale, so a site's crawl gives only its variations
or members. A reply that is read alone gives its range too, as no other reply will follow.
"""

import re
from dataclasses import replace
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from pricelake.core.currencies import currency_code
from pricelake.core.item_details import plausible_code
from pricelake.core.offer import Availability, Offer, Reading
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.extraction.linked_data import json_at
from pricelake.spiders.readers.fields import (
    Record,
    amount,
    dig,
    mapping,
    records,
    signed_amount,
    string,
)
from pricelake.spiders.readers.html_text import attribute_at, plain, stars
from pricelake.spiders.readers.platform import Platform
from pricelake.spiders.readers.reader import Reply

PAGE_SIZE = 100

_ROUTE = re.compile(r"/wc/store(?:/v\d)?/products(?:/\d+)?/?$")
_SIGNS = re.compile(rb"/plugins/woocommerce|[\"' ]woocommerce[-\"' ]|content=.WooCommerce")
_API_LINK = re.compile(r"""<link rel=["']https://api\.w\.org/["'] href=["']([^"']+)""")
_GROUPED = re.compile(rb"<form[^<>]*\bgrouped_form\b")
_NOT_FILTERS = {"page", "per_page", "orderby", "order", "rest_route"}


class WooCommerce(Platform):
    name = "woocommerce"

    def is_bulk(self, reply: Reply) -> bool:
        return bool(_ROUTE.search(reply.query.get("rest_route") or reply.url_parts.path))

    def is_item(self, reply: Reply) -> bool:
        return reply.has(b"single-product postid-")

    def bulk_urls(self, reply: Reply) -> list[str]:
        if not _SIGNS.search(reply.body):
            return []
        stated = _API_LINK.search(reply.text)
        root = stated[1].rstrip("/") if stated else "/wp-json"
        # In order of id, a product that is added during the crawl shifts no page.
        query = f"per_page={PAGE_SIZE}&orderby=id&order=asc&page=1"
        url = reply.link(f"{root}/wc/store/v1/products{'&' if '?' in root else '?'}{query}")
        return [url] if url else []

    def read(self, reply: Reply) -> Extraction | None:
        found = super().read(reply)
        if not (found and found.kind == "product" and reply.site):
            return found
        if _GROUPED.search(reply.body) and b"product-type-grouped" in reply.body:
            return replace(found, kind="listing", readings=[])
        return found

    def error_in(self, reply: Reply) -> object:
        return None if _is_past_the_end(reply) else dig(reply.json, "code")

    def catalogue(self, reply: Reply) -> Extraction | None:
        if dig(reply.json, "prices"):
            return Extraction("product", [self._record(reply.json, reply)])
        if reply.json == [] or _is_past_the_end(reply):
            return Extraction("listing")
        if not (products := [one for one in records(reply.json) if "prices" in one]):
            return None
        onward = []
        if len(reply.json) >= reply.number("per_page", 10):
            onward.append(reply.with_query(page=reply.number("page", 1) + 1))
        if parents := [string(one, "id") or "" for one in products if one.get("variations")]:
            filters = dict.fromkeys(reply.query.keys() - _NOT_FILTERS)
            # Unless their parents are named, the variations of drafts are listed too.
            changes = {"parent": ",".join(parents), "type": "variation", "page": 1}
            onward.append(reply.with_query(**filters | changes))
        offered = [
            one for one in products if not (_is_draft(one) or (reply.site and _is_parent(one)))
        ]
        found = [self._record(product, reply) for product in offered]
        return Extraction("listing", found, next_urls=onward)

    def _record(self, product: Record, reply: Reply) -> Reading:
        prices, url = mapping(product, "prices"), reply.link(product.get("permalink"))
        places = str(prices.get("currency_minor_unit", 2))
        is_garbled = not (prices and re.fullmatch("1?[0-9]", places))
        prices, decimals = ({}, 0) if is_garbled else (prices, int(places))
        low = amount(prices, "price_range", "min_amount", decimals=decimals)
        options = dict(parse_qsl(urlsplit(url or "").query))
        least = dig(product, "add_to_cart", "minimum")
        offer = Offer(
            name=plain(product.get("name")),
            url=url,
            sku=plausible_code(string(product, "sku")),
            price=low or signed_amount(prices, "price", decimals=decimals),
            price_max=amount(prices, "price_range", "max_amount", decimals=decimals),
            list_price=None if low else amount(prices, "regular_price", decimals=decimals),
            currency=currency_code(string(prices, "currency_code")),
            availability=_stock(product),
            brand=plain(dig(product, "brands", 0, "name")),
            category=plain(dig(product, "categories", 0, "name")),
            description=plain(product.get("short_description") or product.get("description")),
            variant=_label(options),
            min_order=least if isinstance(least, int) and 1 < least < 10**9 else None,
            image_url=dig(product, "images", 0, "src"),
            rating=stars(product.get("average_rating")),
        )
        found = self.bulk_record(offer, reply, product.get("id"))
        return replace(found, fault="its prices cannot be read") if is_garbled else found

    def item(self, reply: Reply, shown: list[Offer]) -> list[Reading]:
        post = re.search(r"single-product postid-(\d+)", reply.text)
        if not post:
            return []
        form = f".variations_form[data-product_id='{post[1]}']"
        stated = attribute_at(reply.document, "data-product_variations", form)
        variations = records(json_at(stated or ""))
        options = dict.fromkeys(key for key in reply.query if key.startswith("attribute_"))
        whole = replace(shown[0], url=reply.with_query(**options), variant=None)
        offers = [_variation(one, whole) for one in variations]
        if whole.price and all(offer.price != whole.price for offer in offers):
            # The form names no currency, and a converter may have changed the one on show.
            offers, variations = [], []
        # Past 30 variations the form holds none, and only the markup may tell their prices.
        prices = [offer.price for offer in offers or shown if offer.price]
        if prices and (offers or whole.price) and (len(prices) > 1 or not whole.price):
            confidence = None if offers else whole.confidence
            whole = replace(whole, price=min(prices), price_max=max(prices), confidence=confidence)
        if whole.price_max and whole.price_max != whole.price:
            whole = replace(whole, list_price=None)
        if any(offer.availability == "in_stock" for offer in offers):
            whole = replace(whole, availability="in_stock")
        # A price that the user points to is the page's, and no one variation's.
        is_taught = reply.shop and reply.shop.has_taught_price
        is_split = offers and reply.site and not (is_taught or "price" in reply.site.fields)
        parent = [] if is_split else [self.page_record(whole, reply, post[1])]
        return parent + [
            self.page_record(offer, reply, one.get("variation_id"))
            for offer, one in zip(offers, variations, strict=True)
        ]


def _variation(variation: Record, whole: Offer) -> Offer:
    stated = mapping(variation, "attributes").items()
    options = {string(key) or "": text for key, value in stated if (text := string(value))}
    return replace(
        whole,
        url=f"{whole.url}{'&' if '?' in (whole.url or '') else '?'}{urlencode(options)}",
        sku=plausible_code(string(variation, "sku")),
        price=signed_amount(variation, "display_price"),
        price_max=None,
        conditional_price=None,
        confidence=None,
        list_price=amount(variation, "display_regular_price"),
        availability=_stock(variation),
        gtin=None,
        mpn=None,
        variant=_label(options),
        quantity=None,
        unit=None,
        image_url=dig(variation, "image", "url") or whole.image_url,
    )


def _label(options: dict[str, str]) -> str | None:
    """Made of the options' slugs, which are all that the page and the interface spell alike."""
    chosen = (value for key, value in sorted(options.items()) if key.startswith("attribute_"))
    return " / ".join(map(unquote, chosen)) or None


def _is_parent(product: Record) -> bool:
    return bool(product.get("variations")) or product.get("type") == "grouped"


def _is_draft(product: Record) -> bool:
    """WordPress links to what is not published by its number."""
    link = string(product, "permalink") or ""
    return product.get("is_purchasable") is False and bool(re.search(r"[?&]p=\d", link))


def _stock(product: Record) -> Availability | None:
    # These two kinds never go into the shop's own cart.
    if product.get("is_purchasable") is False and product.get("type") not in (
        "external",
        "grouped",
    ):
        return "out_of_stock"
    if "is_in_stock" not in product:
        return None
    if product.get("is_on_backorder") or "on-backorder" in str(product.get("availability_html")):
        return "preorder"
    return "in_stock" if product["is_in_stock"] else "out_of_stock"


def _is_past_the_end(reply: Reply) -> bool:
    return str(dig(reply.json, "code")).endswith("invalid_page_number")
