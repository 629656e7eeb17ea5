"""Daraz. Listings come as JSON with ?ajax=true. Each of an item's variants is an offer."""

import re
from dataclasses import replace

from selectolax.lexbor import LexborNode

from pricelake.core.currencies import home_currency
from pricelake.core.offer import Offer
from pricelake.spiders.readers.fields import Record, amount, dig, in_stock, mapping, records, string
from pricelake.spiders.readers.html_text import attribute_at, json_after, plain, stars, text_at
from pricelake.spiders.readers.marketplace import Found, Marketplace, Results
from pricelake.spiders.readers.price_tags import country_of, priced
from pricelake.spiders.readers.reader import Reply

MAX_RESULTS = 4080

_PRICE = ".pdp-product-price .pdp-price_type_{}"


class Daraz(Marketplace):
    name = "daraz"
    hosts = r"(?:(?:www|m)\.)?(?:daraz\.(?:pk|lk|com\.bd|com\.np)|shop\.com\.mm)"
    item_path = r"^/+products/(?:.*-)?i(\d+)(?:-s\d+)?\.html"
    listing_path = r"^/(?:(?:tag|shop)/)?[\w%+-]+/?$"
    search_path = "/catalog/?ajax=true&q={}"
    wall = r"_____tmd_____|x5secdata|FAIL_SYS_USER_VALIDATE"
    hides_prices = True

    def item(self, reply: Reply) -> list[Found]:
        state = json_after(r"__moduleData__\s*=|app\.run\(", reply.text)
        fields = dig(state, "data", "root", "fields")
        page = reply.document
        whole = Offer(
            name=dig(fields, "product", "title") or text_at(page, ".pdp-mod-product-badge-title"),
            brand=_brand(dig(fields, "product", "brand", "name")),
            description=plain(dig(fields, "product", "desc")),
            seller=dig(fields, "seller", "name"),
        )
        chosen = str(dig(fields, "primaryKey", "skuId"))
        variants = records(fields, "productOption", "skuBase", "skus")
        variants.sort(key=lambda one: str(one.get("skuId")) != chosen)
        main, *others = [_variant(one, fields, whole, reply) for one in variants] or [Found(whole)]
        # Newer pages fetch their prices by script, so only a rendered one shows a price.
        tags = (text_at(page, _PRICE.format(kind)) for kind in ("normal", "deleted"))
        if not main.offer.price and (shown := priced(reply, *tags)).price:
            offer = replace(
                main.offer, price=shown.price, list_price=shown.list_price, currency=shown.currency
            )
            main = main._replace(offer=offer, source=".pdp-price")
        return [main, *others]

    def results(self, reply: Reply) -> Results | None:
        state = reply.json or json_after(r"window\.pageData\s*=", reply.text)
        page = reply.number("page", 1)
        onward = reply.with_query(ajax="true", page=page + 1)
        if isinstance(dig(state, "mods"), dict) and (counts := mapping(state, "mainInfo")):
            cards = [_stated_card(one, reply) for one in records(state, "mods", "listItems")]
            total, size = amount(counts, "totalResults") or 0, amount(counts, "pageSize") or 40
            if not cards:
                return None if counts.get("errorMsg") else Results([], None, total > page * size)
            is_last = counts.get("noMorePages") or page * size >= min(total, MAX_RESULTS)
            return Results(cards, None if is_last else onward, total >= MAX_RESULTS)
        if boxes := reply.document.css("[data-qa-locator=product-item]"):
            is_last = reply.document.css_first(".ant-pagination-next[aria-disabled=true]")
            return Results([_shown_card(box, reply) for box in boxes], None if is_last else onward)
        is_shell = re.search(self.listing_path, reply.url_parts.path) and "ajax" not in reply.query
        if is_shell and "/common/error" not in reply.text and not self.dead_end(reply):
            return Results([], reply.with_query(ajax="true"))
        return None


def _variant(variant: Record, fields: Record, whole: Offer, reply: Reply) -> Found:
    state = mapping(fields, "skuInfos", str(variant.get("skuId")))
    names = {
        f"{option.get('pid')}:{value.get('vid')}": string(value, "name")
        for option in records(fields, "productOption", "skuBase", "properties")
        for group in records(option, "values")
        for value in records(group, "value") or [group]  # Sizes come grouped by their system.
    }
    chosen = (names.get(step) for step in (string(variant, "propPath") or "").split(";"))
    left = state.get("stock", dig(state, "quantity", "limit", "max"))
    offer = replace(
        whole,
        variant=" / ".join(filter(None, chosen)) or None,
        price=amount(state, "price", "salePrice", "value"),
        list_price=amount(state, "price", "originalPrice", "value"),
        currency=home_currency(country_of(reply)),
        availability=None if left is None else in_stock(bool(amount(left))),
        image_url=state.get("image"),
    )
    return Found(offer, "skuInfos", string(variant.get("skuId") or None), is_unpriced=True)


def _stated_card(card: Record, reply: Reply) -> Found:
    offer = Offer(
        name=card.get("name"),
        url=card.get("itemUrl") or card.get("productUrl"),
        sku=card.get("itemId") or card.get("nid"),
        price=amount(card, "price"),
        list_price=amount(card, "originalPrice"),
        currency=home_currency(country_of(reply)),
        availability=in_stock(card, "inStock"),
        brand=_brand(card.get("brandName")),
        seller=card.get("sellerName"),
        image_url=card.get("image"),
        rating=stars(card.get("ratingScore")),
    )
    return Found(offer, "mods.listItems", string(card.get("skuId") or None))


def _shown_card(box: LexborNode, reply: Reply) -> Found:
    """Its class names change with each release, so the price is the first tag that is just one."""
    texts = (node.text().strip() for node in box.css("span"))
    tags = (text for text in texts if re.fullmatch(r"\D{1,4}[\d,.]+", text))
    tag = next((text for text in tags if priced(reply, text).price), None)
    offer = replace(
        priced(reply, tag, text_at(box, "del")),
        name=attribute_at(box, "title", "a[title]") or attribute_at(box, "alt", "img"),
        url=attribute_at(box, "href", "a[href*='/products/']"),
    )
    variant = (box.attributes.get("data-sku-simple") or "").partition("-")[2]
    return Found(offer, "a card's price", variant or None)


def _brand(name: str | None) -> str | None:
    return None if name == "No Brand" else name
