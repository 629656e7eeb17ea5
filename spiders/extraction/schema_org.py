"""schema.org products, as offers."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from pricelake.core import urls
from pricelake.core.availability import availability_in
from pricelake.core.barcodes import gtin14
from pricelake.core.currencies import currency_code
from pricelake.core.item_details import condition_in, plausible_code
from pricelake.core.money import markup_amount
from pricelake.core.offer import Offer
from pricelake.core.text import tidy, unescaped
from pricelake.spiders.extraction.linked_data import Item, objects_in
from pricelake.spiders.extraction.page import HtmlPage

MAX_VARIANTS = 500

_PRODUCTS = frozenset(
    {"product", "productgroup", "individualproduct", "productmodel", "someproducts"}
)
_PRODUCTS_IF_OFFERED = frozenset(
    {"book", "car", "vehicle", "course", "event", "videogame", "softwareapplication", "musicalbum"}
)
_KEYS_OF_OTHERS = frozenset(
    {"isrelatedto", "issimilarto", "isaccessoryorsparepartfor", "isconsumablefor", "itemreviewed"}
    | {"hasvariant", "isvariantof", "item", "itemlistelement"}
)
_BARCODES = ("gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn", "ean", "upc")
_LIST_PRICE = re.compile("ListPrice|Strikethrough|MSRP|SRP|RegularPrice", re.IGNORECASE)
_CONDITIONAL = ("validForMemberTier", "billingDuration", "billingIncrement", "priceComponentType")


@dataclass(frozen=True, slots=True)
class StatedProduct:
    """A product as structured data states it."""

    name: str | None
    url: str | None
    sku: str | None
    offers: list[Offer]
    """Never empty: a product that states no offer has one with no price."""


def stated_products(data: Any, page: HtmlPage) -> list[StatedProduct]:
    """The products in JSON-LD or microdata, less those stated as part of a list or of another."""
    objects = list(objects_in(data))
    full = (item for _, item in objects if len(item) > 2)
    by_id = {item["@id"]: item for item in full if isinstance(item.get("@id"), str)}
    found: list[StatedProduct] = []
    for key, item in objects:
        if key.lower() in _KEYS_OF_OTHERS or len(found) >= 100:
            continue
        kinds = types_of(item)
        if kinds & _PRODUCTS or ("offers" in item and (kinds & _PRODUCTS_IF_OFFERED or not kinds)):
            stated = _items(item, "offers")
            offers = [by_id.get(_text(o, "@id") or "", o) if len(o) <= 2 else o for o in stated]
            product = {**item, "offers": offers}
        elif "offer" in kinds and key != "offers" and (offered := _items(item, "itemOffered")):
            product = {**offered[0], "offers": item}
        else:
            continue
        name, url = _text(product, "name"), page.link(_text(product, "url"))
        found.append(StatedProduct(name, url, _code(product, "sku"), offers_of(product, page)))
    return found


def types_of(item: Item) -> set[str]:
    names = (name for name in _values(item, "@type") if isinstance(name, str))
    return {re.split("[/:#]", name.rstrip("/"))[-1].lower() for name in names}


def offers_of(product: Item, page: HtmlPage) -> list[Offer]:
    """One offer for each variant, seller and condition of a schema.org product."""
    whole = _described(product, Offer(), page)
    offers = []
    for variant in _items(product, "hasVariant")[:MAX_VARIANTS]:
        own = _described(variant, replace(whole, gtin=None), page)
        own = replace(own, variant=_variant_label(variant, whole.name))
        offers += _offered(variant, own, page)
        if len(offers) >= MAX_VARIANTS:
            break
    if any(offer.price for offer in offers):
        return offers[:MAX_VARIANTS]
    return _offered(product, whole, page)


def _offered(product: Item, described: Offer, page: HtmlPage) -> list[Offer]:
    offers: list[Offer] = []
    outer = _items(product, "offers")[:MAX_VARIANTS]
    for stated in outer or [product]:
        inner = [one for one in _items(stated, "offers")[:MAX_VARIANTS] if _prices(one)[0]]
        for one in inner or [stated]:
            if len(offers) >= MAX_VARIANTS:
                return offers
            offer = _priced({**stated, "highPrice": None, **one} if inner else one, described, page)
            if len(outer) > 1 or len(inner) > 1:
                item = next(iter(_items(one, "itemOffered")), one)
                label = described.variant or _variant_label(item, described.name)
                offer = replace(offer, variant=label, sku=_code(item, "sku") or offer.sku)
                if offers and offer.sku != described.sku and offer.gtin == described.gtin:
                    offer = replace(offer, gtin=None)  # That barcode is the first variant's.
            offers.append(offer)
    return offers


def _described(item: Item, known: Offer, page: HtmlPage) -> Offer:
    """What a product says of itself, over what its group said."""
    rating = next(iter(_items(item, "aggregateRating")), {})
    stars, best = _amount(rating, "ratingValue"), _amount(rating, "bestRating") or Decimal(5)
    images = (_text(one, "url") or _text(one, "contentUrl") for one in _items(item, "image"))
    return replace(
        known,
        name=_text(item, "name") or known.name,
        url=page.link(_text(item, "url")) or known.url,
        sku=_code(item, "sku") or known.sku or _code(item, "productID"),
        gtin=_barcode(item) or known.gtin,
        mpn=_code(item, "mpn") or known.mpn,
        brand=_text(item, "brand") or _text(item, "manufacturer") or known.brand,
        category=_text(item, "category") or known.category,
        description=_text(item, "description") or known.description,
        condition=condition_in(_text(item, "itemCondition")) or known.condition,
        image_url=page.link(next(images, _text(item, "image"))) or known.image_url,
        rating=round(float(5 * stars / best), 2) if stars and stars <= best else known.rating,
    )


def _priced(stated: Item, described: Offer, page: HtmlPage) -> Offer:
    price, list_price = _prices(stated)
    high = _amount(stated, "highPrice")
    parts = [stated, *_items(stated, "priceSpecification")]
    sign = next((sign for part in parts if (sign := _text(part, "priceCurrency"))), None)
    shipping = _items(stated, "shippingDetails")
    rates = [rate for one in shipping for rate in _items(one, "shippingRate")]
    least = [_amount(one, "minValue") for one in _items(stated, "eligibleQuantity")]
    return replace(
        described,
        url=page.link(_text(stated, "url")) or described.url,
        sku=described.sku if stated.get("sku") is None else _code(stated, "sku") or described.sku,
        gtin=_barcode(stated) or described.gtin,
        price=price,
        price_max=high if price and high and high > price else None,
        list_price=list_price if price and list_price and list_price > price else None,
        currency=currency_code(sign, locale=page.place, currency=page.given_currency),
        availability=availability_in(_text(stated, "availability")),
        condition=condition_in(_text(stated, "itemCondition")) or described.condition,
        seller=_seller(stated, page),
        shipping=markup_amount(rates[0].get("value")) if len(rates) == 1 else None,
        min_order=int(least[0]) if least and least[0] else None,
    )


def _prices(offer: Item) -> tuple[Decimal | None, Decimal | None]:
    """What anyone pays for one, and the list price."""
    price, list_price = _amount(offer, "price") or _amount(offer, "lowPrice"), None
    for part in _items(offer, "priceSpecification")[:20]:
        if _LIST_PRICE.search(_text(part, "priceType") or ""):
            list_price = _amount(part, "price")
        elif not any(key in part for key in _CONDITIONAL):
            price = price or _amount(part, "price") or _amount(part, "minPrice")
    return price, list_price


def _variant_label(item: Item, product_name: str | None) -> str | None:
    traits = [_text(item, key) for key in ("color", "size", "material", "pattern")]
    name = (_text(item, "name") or "").removeprefix(product_name or "").strip(" -–—|,/:")
    return (name != "Default Title" and name) or " / ".join(filter(None, traits)) or None


def _seller(offer: Item, page: HtmlPage) -> str | None:
    """A marketplace's seller. The shop itself is none."""
    seller = _text(offer, "seller") or ""
    if not (squeezed := re.sub(r"\W", "", seller.casefold())):
        return None
    host = urls.site_of(page.url)
    # The seller is part of an offer's key, so another rule here would give offers new ids.
    names = (host.partition(".")[0], page.meta.get("og:site_name", ""))
    shop = [name for given in names if (name := re.sub(r"\W", "", given.casefold()))]
    is_shop = squeezed in re.sub(r"\W", "", host) or any(name in squeezed for name in shop)
    return None if is_shop else seller


def _barcode(item: Item) -> str | None:
    codes = (gtin14(_text(item, key)) for key in _BARCODES if key in item)
    return next(filter(None, codes), None)


def _code(item: Item, key: str) -> str | None:
    return plausible_code(_text(item, key))


def _values(item: Item, key: str) -> list[Any]:
    value = item[key] if key in item else item.get(key.lower(), item.get(key.capitalize()))
    return value if isinstance(value, list) else [] if value is None else [value]


def _items(item: Item, key: str) -> list[Item]:
    if not (values := _values(item, key)):
        return []
    flat = (one for value in values for one in (value if isinstance(value, list) else [value]))
    return [one for one in flat if isinstance(one, dict)]


def _amount(item: Item, key: str) -> Decimal | None:
    return next((amount for value in _values(item, key) if (amount := markup_amount(value))), None)


def _text(item: Item, key: str) -> str | None:
    for value in _values(item, key)[:5]:
        if isinstance(value, dict):
            inner = _values(value, "name") or _values(value, "@value") or [None]
            is_enumerated = key in ("availability", "itemCondition")
            value = inner[0] or (value.get("@id") if is_enumerated else None)
        if isinstance(value, str | int | Decimal) and not isinstance(value, bool):
            text = str(value)[:5000]
            if key != "url":
                text = unescaped(text)
            if key == "description":
                text = re.sub(r"</?[a-zA-Z][^<>]*>", " ", text)
            if tidied := tidy(text):
                return tidied
    return None
