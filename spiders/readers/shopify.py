"""Shopify: /products.json, and product pages. Each variant is an offer, under the variant's id."""

import re
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from urllib.parse import quote

from pricelake.core.barcodes import gtin14
from pricelake.core.currencies import currency_code
from pricelake.core.item_details import plausible_code
from pricelake.core.offer import Offer, Reading
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.extraction.linked_data import json_at
from pricelake.spiders.readers.fields import (
    Record,
    dig,
    in_stock,
    records,
    signed_amount,
    string,
)
from pricelake.spiders.readers.html_text import json_after, plain
from pricelake.spiders.readers.platform import Platform
from pricelake.spiders.readers.reader import Reply

PAGE_SIZE = 250
MAX_PRODUCTS = 25_000

_BULK = re.compile(r"(.*?)(?:/collections/[^/]+)?/products(?:\.json|/[^/]+\.js(?:on)?)")
_SIGNS = (b"Shopify.shop", b"Shopify.theme", b"ShopifyAnalytics", b"cdn.shopify.com", b"/cdn/shop/")


class Shopify(Platform):
    name = "shopify"

    def is_bulk(self, reply: Reply) -> bool:
        return bool(_BULK.fullmatch(reply.url_parts.path))

    def is_item(self, reply: Reply) -> bool:
        return "/products/" in reply.url_parts.path and reply.has(b"ShopifyAnalytics")

    def bulk_urls(self, reply: Reply) -> list[str]:
        if not any(sign in reply.body for sign in _SIGNS):
            return []
        root = re.search(r'Shopify\.routes\.root = "(/[\w-]+)/"', reply.text)
        path = f"{root[1] if root else ''}/products.json?limit={PAGE_SIZE}&page=1"
        # The interface seldom names a currency, so the URL asks for one, and so records it.
        currency = _active_currency(reply)
        url = reply.link(f"{path}&currency={currency}" if currency else path)
        return [url] if url else []

    def error_in(self, reply: Reply) -> object:
        return dig(reply.json, "errors")

    def catalogue(self, reply: Reply) -> Extraction | None:
        products = dig(reply.json, "products")
        if not isinstance(products, list):
            found = self._records(dig(reply.json, "product") or reply.json, reply)
            return Extraction("product", found) if found else None
        found = [one for product in products for one in self._records(product, reply)]
        if products and not found:
            return None
        size, page = min(reply.number("limit", 30), PAGE_SIZE), reply.number("page", 1)
        is_last = (page + 1) * size > MAX_PRODUCTS
        # Products that are not on sale here are taken out of a page, so a short one is no end.
        if not products or (is_last and len(products) < size):
            return Extraction("listing", found)
        if is_last:
            why = f"Shopify lists no more than {MAX_PRODUCTS:,} products."
            return Extraction("listing", found, cut_short=why)
        return Extraction("listing", found, next_urls=[reply.with_query(page=page + 1)])

    def _records(self, product: Record, reply: Reply) -> list[Reading]:
        if not (handle := string(product, "handle")):
            return []
        root = _BULK.sub(r"\1", reply.url_parts.path)
        whole = Offer(
            name=product.get("title"),
            url=f"{root}/products/{quote(handle)}",
            currency=currency_code(reply.query.get("currency")),
            brand=product.get("vendor"),
            category=product.get("product_type") or product.get("type"),
            description=plain(product.get("body_html") or product.get("description")),
            image_url=dig(product, "images", 0, "src") or product.get("featured_image"),
        )
        variants = records(product, "variants")
        return [
            self.bulk_record(_offer(one, whole, is_alone=len(variants) == 1), reply, one.get("id"))
            for one in variants
        ]

    def item(self, reply: Reply, shown: list[Offer]) -> list[Reading]:
        variants, main = _variants_on(reply), shown[0]
        bare = reply.url_parts._replace(query="", fragment="").geturl()
        url = re.sub(r"/collections/[^/]+(?=/products/)", "", bare)
        if len(variants) == 1:
            stated = _offer(variants[0], replace(main, url=url), is_alone=True)
            stated = replace(stated, currency=stated.currency or _active_currency(reply))
            if main.price and main.price != stated.price:  # An app has changed the price on show.
                stated = replace(stated, price=main.price, list_price=main.list_price)
                currency = main.currency or stated.currency
                stated = replace(stated, currency=currency, confidence=main.confidence)
            return [self.page_record(stated, reply, variants[0]["id"])]
        chosen = [one for one in variants if str(one["id"]) == reply.query.get("variant")]
        chosen += [one for one in variants if _is_of(main, one)]
        chosen += [one for one in variants if _price(one, "price") == main.price]
        first = next(iter(chosen or variants), None)
        whole = replace(main, sku=None, gtin=None, mpn=None, list_price=None, availability=None)
        whole = replace(whole, conditional_price=None)
        found = []
        for variant in sorted(variants, key=lambda one: one is not first):
            own = next((offer for offer in shown if _is_of(offer, variant)), whole)
            if own is whole and variant is first:
                own = replace(whole, availability=main.availability)
            currency = _active_currency(reply) or main.currency
            own = replace(own, name=main.name, url=url, currency=currency, quantity=None, unit=None)
            offer = _offer(variant, own, is_alone=False)
            found.append(self.page_record(offer, reply, variant["id"]))
        return found


def _offer(variant: Record, known: Offer, *, is_alone: bool) -> Offer:
    title = variant.get("public_title") or variant.get("title")
    return replace(
        known,
        url=known.url if is_alone else f"{known.url}?variant={variant.get('id')}",
        sku=plausible_code(string(variant, "sku")) or known.sku,
        variant=None if title == "Default Title" else title,
        price=_price(variant, "price"),
        currency=currency_code(string(variant, "price_currency")) or known.currency,
        price_max=None,
        confidence=None,
        list_price=_price(variant, "compare_at_price") or known.list_price,
        availability=in_stock(variant, "available") or known.availability,
        gtin=gtin14(string(variant, "barcode")) or known.gtin,
        image_url=dig(variant, "featured_image", "src") or known.image_url,
    )


def _price(variant: Record, key: str) -> Decimal | None:
    """A string is in whole units. A number is in hundredths, even of a yen."""
    return signed_amount(variant, key, decimals=0 if isinstance(variant.get(key), str) else 2)


def _variants_on(reply: Reply) -> list[Record]:
    """Every theme carries the variants for analytics. Many also state their stock somewhere."""
    listed = records(json_after(r"var meta =", reply.text), "product", "variants")
    variants = {one["id"]: one for one in listed if one.get("id") and string(one, "id")}
    tries: Counter[str] = Counter()
    for start in re.finditer(r'\{"id":(\d{1,20}),"title":', reply.text):
        tries[start[1]] += 1
        known = variants.get(int(start[1]))
        if known and "available" not in known and tries[start[1]] <= 20:
            known.update((json_at(reply.text, start.start()) or {}) | known)
    return list(variants.values())


def _is_of(offer: Offer, variant: Record) -> bool:
    if stated := re.search(r"[?&]variant=(\d+)", offer.url or ""):
        return stated[1] == str(variant["id"])
    return bool(offer.sku) and offer.sku == variant.get("sku")


def _active_currency(reply: Reply) -> str | None:
    found = re.search(rb'Shopify\.currency ?= ?\{"active": ?"([A-Z]{3})"', reply.body)
    return currency_code(found[1].decode()) if found else None
