"""Amazon. An item is an ASIN, and its offer is the featured one, whoever sells it that day."""

import re
from dataclasses import replace

from selectolax.lexbor import LexborNode

from pricelake.core.availability import availability_in
from pricelake.core.offer import Availability, Offer
from pricelake.spiders.readers.html_text import Box, attribute_at, stars, text_at
from pricelake.spiders.readers.marketplace import Found, Marketplace, Results
from pricelake.spiders.readers.price_tags import counts_in, priced, with_conditional
from pricelake.spiders.readers.reader import Reply

_TO_PAY = ".a-price:not(.a-text-price):not([data-a-strike])"
_MAIN_PRICE = f":is(.priceToPay, .apexPriceToPay, .a-price-range, {_TO_PAY})"
_STRUCK = ".a-price[data-a-strike]"
_PRICE_BOXES = (
    "#corePriceDisplay_desktop_feature_div",
    "#corePriceDisplay_mobile_feature_div",
    "#corePrice_desktop",
    "#corePrice_feature_div",
)
_PRICES = (
    *(f"{box} {_MAIN_PRICE}" for box in _PRICE_BOXES),
    *("#priceblock_dealprice", "#priceblock_saleprice", "#priceblock_ourprice"),
    *("#price_inside_buybox", "#newBuyBoxPrice", "#buyNewSection .offer-price", "span#price"),
    *("#kindle-price", "#tmmSwatches .selected :is(.slot-price, .a-color-price)"),
)
_LIST_PRICES = (
    *(f"{box} {_STRUCK}" for box in _PRICE_BOXES),
    *("#price .priceBlockStrikePriceString", "#price .a-text-strike", "#listPrice"),
)
_ONE_TIME = f"[id^=newAccordionRow] {_MAIN_PRICE}"
_SUBSCRIBED = ("#sns-base-price", f"[id^=snsAccordionRow] {_MAIN_PRICE}")
_SUBSCRIPTION = re.compile(
    r"subscribe (?:&|and) save|spar-abo|prévoyez et économisez|iscriviti e risparmia"
    r"|compra recurrente|定期おトク便",
    re.IGNORECASE,
)
_NONE_FEATURED = "#unqualifiedBuyBox, #buybox-see-all-buying-choices"
_BRAND = re.compile(r"Visit the (.+) Store|(?:Brand|Marke|Marque|Marca|Merk) ?: (.+)")


class Amazon(Marketplace):
    name = "amazon"
    hosts = r"(?:(?:www|smile|m)\.)?amazon\.(?:com|com\.be|(.+))"  # com.be is no public suffix.
    item_path = r"/(?:dp(?:/product)?|gp/product|gp/aw/d|ASIN)/([A-Z0-9]{10})(?:/|$)"
    short_path = "/dp/{}"
    listing_path = r"(?:^|/)s(?:/|$)"
    search_path = "/s?k={}"
    wall = (
        r"/errors/validateCaptcha|api-services-support@amazon|bm-verify=|^https://[^/]+/ap/signin"
    )

    def item(self, reply: Reply) -> list[Found]:
        page = reply.document
        before = _tag(page, *_LIST_PRICES)
        subscribed = priced(reply, _tag(page, *_SUBSCRIBED))
        # The main price is that of whichever way to buy is selected, which may be a subscription.
        places = (_ONE_TIME, *_PRICES) if subscribed.price else _PRICES
        tags = ((priced(reply, _tag(page, where), before), where) for where in places)
        offer, source = next((pair for pair in tags if pair[0].price), (Offer(), ""))
        offer = with_conditional(offer, subscribed, "subscription")
        brand = _BRAND.fullmatch(text_at(page, "#bylineInfo") or "")
        offer = replace(
            Offer() if page.css_first("#outOfStock") else offer,
            name=text_at(page, "#productTitle", "#ebooksProductTitle", "h1#title"),
            sku=attribute_at(page, "value", "#addToCart input#ASIN"),
            availability=_stock(page, is_priced=bool(offer.price)),
            brand=(brand[1] or brand[2]) if brand else None,
            description=text_at(page, "#productDescription p", "#feature-bullets ul"),
            image_url=attribute_at(page, "data-old-hires", "#landingImage"),
            rating=stars(attribute_at(page, "title", "#acrPopover")),
        )
        is_unpriced = bool(page.css_first(_NONE_FEATURED))
        return [Found(offer, source.partition(" :is")[0], is_unpriced=is_unpriced)]

    def results(self, reply: Reply) -> Results | None:
        page = reply.document
        boxes = page.css("[data-component-type=s-search-result]") or page.css(".s-result-item")
        cards = [_card(box, reply) for box in boxes if box.attributes.get("data-asin")]
        if not cards:
            return None
        onward = ("a.s-pagination-next", ".a-pagination .a-last a", "a#pagnNextLink")
        has_next = attribute_at(page, "href", *onward)
        heading = ("[data-component-type=s-result-info-bar] :is(h1, h2) span", "#s-result-count")
        counts = sorted(counts_in(text_at(page, *heading)))  # The first, the last, and of how many.
        next_url = reply.with_query(page=reply.number("page", 1) + 1)
        return Results(
            cards,
            (next_url if "k" in reply.query else has_next) if has_next else None,
            has_more=len(counts) == 3 and counts[1] < counts[2],
        )


def _card(box: LexborNode, reply: Reply) -> Found:
    asin = box.attributes["data-asin"]
    tags = box.css_first("[data-cy=price-recipe]") or box
    offer = priced(reply, _tag(tags, ".a-price-range", _TO_PAY, ".s-price"), _tag(tags, _STRUCK))
    rows = (row.text() for row in tags.css(".a-row") if not row.css_first(".a-price"))
    subscribed = priced(reply, next(filter(_SUBSCRIPTION.search, rows), None))
    # A row may name what is saved instead, which is far less than the price.
    if offer.price and subscribed.price and offer.price / 2 < subscribed.price < offer.price:
        offer = with_conditional(offer, subscribed, "subscription")
    offer = replace(
        offer,
        name=text_at(box, "a h2", "h2 a", "[data-cy=title-recipe] a.a-text-normal", "h2", "h5"),
        url=f"/dp/{asin}",
        sku=asin,
        availability="in_stock" if offer.price else None,
        image_url=attribute_at(box, "src", "img.s-image"),
        rating=stars(text_at(box, ".a-icon-alt")),
    )
    return Found(offer, ".s-result-item .a-price")


def _tag(box: Box, *selectors: str) -> str | None:
    """A price is written twice: whole for screen readers (but at times blank), and in pieces."""
    for node in (node for selector in selectors for node in box.css(selector)):
        if spoken := [text for one in node.css(".a-offscreen") if (text := one.text().strip())]:
            return " - ".join(spoken)
        if whole := re.sub(r"\D", "", text_at(node, ".a-price-whole") or ""):
            cents = text_at(node, ".a-price-fraction")
            return f"{text_at(node, '.a-price-symbol')} {whole}{f'.{cents}' if cents else ''}"
        if text := " ".join(node.text().split()):
            return text
    return None


def _stock(page: Box, *, is_priced: bool) -> Availability | None:
    if page.css_first("#outOfStock"):
        return "out_of_stock"
    if said := availability_in(text_at(page, "#availability > span")):
        return said
    return "in_stock" if is_priced or page.css_first(_NONE_FEATURED) else None
