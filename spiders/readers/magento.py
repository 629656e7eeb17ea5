"""Magento: GraphQL by GET, and product pages. It keeps SKUs unique, so they name the offers."""

import re
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode, urlsplit

from pricelake.core import urls
from pricelake.core.currencies import currency_code
from pricelake.core.money import markup_amount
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
from pricelake.spiders.readers.html_text import attribute_at, text_at
from pricelake.spiders.readers.platform import Platform
from pricelake.spiders.readers.reader import Reply

PAGE_SIZE = 250
"""The largest that divides `MAX_PRODUCTS`, within the 300 to which shops may limit a query."""
MAX_PRODUCTS = 10_000
"""The search engine behind the interface counts no further, unless the shop has raised that."""

_PRICES = "minimum_price{regular_price{value}final_price{value currency}}"
_QUERY = (
    f'{{products(filter:{{price:{{from:"0"}}}},sort:{{name:ASC}},pageSize:{PAGE_SIZE},currentPage:1)'
    "{total_count page_info{current_page total_pages}items{sku name url_key url_suffix "
    "stock_status categories{name}small_image{url}"
    f"price_range{{{_PRICES}maximum_price{{final_price{{value}}}}}}"
    "...on ConfigurableProduct{variants{attributes{label}"
    f"product{{sku name stock_status price_range{{{_PRICES}}}}}}}}}}}}}}}"
)
_PAGE = re.compile(r"currentPage: ?\d+")
_SIGNS = re.compile(
    rb"x-magento-init|data-mage-init|Magento_[A-Z]|/static/(?:version\d+/)?frontend/"
)
_STORE = "___store"
_STORE_CODE = re.compile(
    r"""(?:storeViewCode|data-storecode|["']Store)["']?\s*[:=]\s*["']([a-z]\w{0,31})["']"""
)
_STOCK: dict[object, Availability] = {"IN_STOCK": "in_stock", "OUT_OF_STOCK": "out_of_stock"}


def is_graphql(url: str) -> bool:
    """Unless it is told another, it answers for the default store view, whatever the pages show."""
    return urlsplit(url).path.rstrip("/").endswith("/graphql")


def store_header(url: str) -> dict[str, str]:
    """The interface takes its store view from a header, which a site file keeps in the URL."""
    code = dict(parse_qsl(urlsplit(url).query)).get(_STORE, "") if is_graphql(url) else ""
    return {"Store": code} if code.isascii() and code.isidentifier() else {}


class Magento(Platform):
    name = "magento"

    def is_bulk(self, reply: Reply) -> bool:
        return is_graphql(reply.url_parts.geturl()) and (
            "products(" in reply.query.get("query", "") or b'"sku"' in reply.body
        )

    def is_item(self, reply: Reply) -> bool:
        return reply.has(b"catalog-product-view")

    def bulk_urls(self, reply: Reply) -> list[str]:
        if not _SIGNS.search(reply.body):
            return []
        stated = re.search(r"BASE_URL = '([^'\"]+)'", reply.text)
        base = reply.link(json_at(f'"{stated[1]}"')) if stated else None
        if not base or urls.host(base) != urls.host(reply.url):
            base = reply.link("/")
        if not base:
            return []
        url = f"{base.rstrip('/')}/graphql?{urlencode({'query': _QUERY})}"
        code = _STORE_CODE.search(reply.text)
        return [f"{url}&{_STORE}={code[1]}", url] if code else [url]

    def error_in(self, reply: Reply) -> object:
        return dig(reply.json, "errors", 0, "message") or dig(reply.json, "errors")

    def catalogue(self, reply: Reply) -> Extraction | None:
        products = dig(reply.json, "data", "products")
        if not isinstance(dig(products, "items"), list):
            return None
        found = [one for item in records(products, "items") for one in self._records(item, reply)]
        paging = [dig(products, "page_info", key) or 0 for key in ("current_page", "total_pages")]
        page, last = map(markup_amount, paging)
        if page is None or last is None:
            return Extraction("listing", found, cut_short="Its page numbers cannot be read.")
        query = reply.query.get("query", "")
        if 0 < page < last:
            if not _PAGE.search(query):
                return Extraction("listing", found, cut_short="The query names no currentPage.")
            onward = reply.with_query(query=_PAGE.sub(f"currentPage:{page + 1}", query))
            return Extraction("listing", found, next_urls=[onward])
        why = f"Magento lists no more than {MAX_PRODUCTS:,} products."
        is_capped = products.get("total_count") == MAX_PRODUCTS
        return Extraction("listing", found, cut_short=why if is_capped else None)

    def _records(self, item: Record, reply: Reply) -> list[Reading]:
        key, suffix = item.get("url_key"), item.get("url_suffix", ".html")
        whole = Offer(
            url=f"./{key}{suffix or ''}" if key else None,
            category=dig(item, "categories", -1, "name"),
            image_url=dig(item, "small_image", "url") or dig(item, "image", "url"),
        )
        offers = [_offer(item, whole)]
        for variant in records(item, "variants"):
            label = " / ".join(str(one.get("label")) for one in records(variant, "attributes"))
            if product := mapping(variant, "product"):
                offers.append(_offer(product, replace(whole, variant=label)))
        return [self.bulk_record(offer, reply) for offer in offers]

    def item(self, reply: Reply, shown: list[Offer]) -> list[Reading]:
        page, main = reply.document, shown[0]
        in_form = attribute_at(page, "data-product-sku", "#product_addtocart_form")
        sku = in_form or text_at(page, ".product-info-main [itemprop=sku]")
        if len(shown) == 1:
            return [self.page_record(replace(main, sku=sku or main.sku), reply)]
        # Markup labels a variant in its own way, so the label is left to the interface's record.
        found = [self.page_record(offer, reply) for offer in shown]
        if len({offer.sku for offer in shown}) < len(shown):
            return found
        return [replace(one, unread=one.unread | {"variant"}) for one in found]


def _offer(product: Record, known: Offer) -> Offer:
    least = dig(product, "price_range", "minimum_price")
    sign = string(least, "final_price", "currency") or string(least, "regular_price", "currency")
    return replace(
        known,
        name=product.get("name"),
        sku=product.get("sku"),
        price=signed_amount(least, "final_price", "value"),
        price_max=amount(product, "price_range", "maximum_price", "final_price", "value"),
        list_price=amount(least, "regular_price", "value"),
        currency=currency_code(sign),
        availability=_STOCK.get(string(product, "stock_status")),
    )
