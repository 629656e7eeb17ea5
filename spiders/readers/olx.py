"""OLX. An item is an ad. Europe, India, Pakistan and Brazil each run software of their own."""

import re
from dataclasses import replace
from urllib.parse import quote, quote_plus

from selectolax.lexbor import LexborNode

from pricelake.core import urls
from pricelake.core.currencies import currency_code
from pricelake.core.offer import Condition, Offer
from pricelake.spiders.readers.fields import Record, amount, dig, mapping, records, string
from pricelake.spiders.readers.html_text import attribute_at, json_after, plain, text_at
from pricelake.spiders.readers.marketplace import Found, Marketplace, Results
from pricelake.spiders.readers.price_tags import country_of, priced
from pricelake.spiders.readers.reader import Reply

LAST_PAGE = 100

_STATE = r"__PRERENDERED_STATE__\s*="
_CARDS = "[data-cy=l-card], [data-aut-id^=itemBox], li[aria-label=Listing], .olx-adcard"
_NAMES = ("[data-aut-id=itemTitle]", "[aria-label=Title]", "h2, h4, h6")
_CARD_PRICES = ("[data-testid=ad-price]", "[data-aut-id=itemPrice]", "[aria-label=Price]")
_AD_PRICES = (
    *("[data-testid=ad-price-container] h3", ".pricelabel__value"),
    *("[aria-label=Overview] [aria-label=Price]", "[data-aut-id=itemPrice]:not(li *)"),
)
_NEXT = ("[data-testid=pagination-forward]", "a[data-cy=page-link-next]")
_SEARCHES = {
    **dict.fromkeys(("IN", "PK", "ID"), "/items/q-{slug}"),
    **dict.fromkeys(("PT", "BG"), "/ads/q-{slug}/"),
    "PL": "/oferty/q-{slug}/",
    "RO": "/oferte/q-{slug}/",
    "BR": "/brasil?q={words}",
    "BA": "/pretraga?q={words}",
}
_CONDITIONS: dict[object, Condition] = {"new": "new", "used": "used", "damaged": "used"}


class Olx(Marketplace):
    name = "olx"
    hosts = r"(?:[\w-]+\.)?olx\.(.+)"
    item_path = r"-ID\w+\.html$|-?iid-(\d+)|/artikal/(\d+)|-(\d{9,11})$"
    listing_path = r"/q-|_c\d+|^/(?:items|oferty|oferte|list|ads|brasil|pretraga)\b"
    wall = r"captcha-delivery\.com|Request blocked\.|errors\.edgesuite\.net"

    def search_url(self, start_url: str, query: str) -> str | None:
        if not self.claims(start := Reply(b"", start_url)):
            return None
        path = _SEARCHES.get(country_of(start), "/list/q-{slug}/")
        slug = quote("-".join(query.split()), safe="")
        return urls.absolute(path.format(slug=slug, words=quote_plus(query)), start_url)

    def item(self, reply: Reply) -> list[Found]:
        if ad := mapping(json_after(_STATE, reply.text), "ad", "ad"):
            offer = replace(_european(ad), description=plain(ad.get("description")))
            return [Found(offer, "__PRERENDERED_STATE__", is_unpriced=True)]
        page = reply.document
        tags = ((priced(reply, text_at(page, where, separator=" ")), where) for where in _AD_PRICES)
        offer, source = next((pair for pair in tags if pair[0].price), (Offer(), ""))
        stated = re.search(r'"sku": ?"?(\d{6,})', reply.text)
        offer = replace(
            offer,
            name=text_at(page, "[data-cy=ad_title] h4", "[data-cy=offer_title] h4", "h1"),
            sku=self.sku_in(reply.url) or (stated[1] if stated else None),
            availability="in_stock" if offer.price else None,
        )
        return [Found(offer, source)]

    def results(self, reply: Reply) -> Results | None:
        page, number = reply.document, reply.number("page", 1)
        following = reply.with_query(page=number + 1)
        state = dig(json_after(_STATE, reply.text), "listing", "listing")
        if isinstance(dig(state, "ads"), list):
            cards = [Found(_european(ad), "__PRERENDERED_STATE__") for ad in records(state, "ads")]
            counts = ("totalElements", "visibleElements", "totalPages")
            shown, total, pages = (amount(state, key) or 0 for key in counts)
            has_more = bool(cards) and (shown < total or not pages)
            return Results(cards, following if cards and number < pages else None, has_more)
        state = dig(json_after(r'id="__NEXT_DATA__"[^>]{0,200}>', reply.text), "props", "pageProps")
        if ads := [ad for ad in records(state, "ads") if ad.get("listId")]:
            number = reply.number("o", 1)
            size, total = amount(state, "pageSize") or 50, amount(state, "totalOfAds") or 0
            has_more = not total or number * size < total
            onward = reply.with_query(o=number + 1) if has_more and number < LAST_PAGE else None
            return Results([_brazilian(ad, reply) for ad in ads], onward, has_more)
        if not (cards := [_shown_card(box, reply) for box in page.css(_CARDS)]):
            return None
        has_more = bool(page.css_first(f"[data-aut-id=btnLoadMore], a[href*='page={number + 1}']"))
        onward = following if has_more and number < LAST_PAGE else None
        return Results(cards, attribute_at(page, "href", *_NEXT) or onward, has_more)


def _european(ad: Record) -> Offer:
    price = dig(ad, "price", "regularPrice")
    state = next((one for one in records(ad, "params") if one.get("key") == "state"), {})
    return Offer(
        name=ad.get("title"),
        url=ad.get("url"),
        sku=ad.get("id"),
        price=amount(price, "value"),
        currency=currency_code(string(price, "currencyCode")),
        availability="in_stock" if ad.get("isActive", True) else "out_of_stock",
        condition=_CONDITIONS.get(str(state.get("normalizedValue"))),
        image_url=dig(ad, "photos", 0),
    )


def _brazilian(ad: Record, reply: Reply) -> Found:
    offer = replace(
        priced(reply, ad.get("priceValue") or ad.get("price"), ad.get("oldPrice")),
        name=ad.get("subject") or ad.get("title"),
        url=ad.get("url"),
        sku=ad["listId"],
        availability="in_stock",
    )
    return Found(offer, "__NEXT_DATA__")


def _shown_card(box: LexborNode, reply: Reply) -> Found:
    offer = replace(
        priced(reply, text_at(box, *_CARD_PRICES, ".olx-adcard__price", separator=" ")),
        name=text_at(box, *_NAMES) or attribute_at(box, "title", "a"),
        url=attribute_at(box, "href", "a"),
        sku=box.id if (box.id or "").isdecimal() else None,
        availability="in_stock",
    )
    return Found(offer, "a card's price")
