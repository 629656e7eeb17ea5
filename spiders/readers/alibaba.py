"""Alibaba. A price is a range's low end, or that of the smallest order among the tiers."""

from dataclasses import replace

from selectolax.lexbor import LexborNode

from pricelake.core.offer import Offer
from pricelake.spiders.readers.fields import Record, amount, dig, mapping, records, string
from pricelake.spiders.readers.html_text import attribute_at, json_after, plain, stars, text_at
from pricelake.spiders.readers.marketplace import Found, Marketplace, Results
from pricelake.spiders.readers.price_tags import counts_in, priced
from pricelake.spiders.readers.reader import Reply

LAST_PAGE = 100

_TIER = "[data-testid=ladder-price] .price-item, .price-list .price-item, .ma-ladder-price-item"
_RANGES = (
    *("[data-testid=range-price]", "[data-testid=product-price]", ".price-range .price"),
    *(".product-price .price", ".ma-ref-price", ".ma-reference-price"),
)
_CARDS = ".fy23-search-card, .fy26-product-card-wrapper, .J-offer-wrapper"


class Alibaba(Marketplace):
    name = "alibaba"
    hosts = r"(?:[\w-]+\.)*alibaba\.com"
    item_path = r"^/(?:product-detail/(?:.*[_-])?|product/)(\d{6,16})(?:\.html|[/-])"
    listing_path = r"^/(?:trade/search|search/page|showroom/|catalog/|products/)"
    search_path = "https://www.alibaba.com/trade/search?SearchText={}"
    wall = r"_____tmd_____|x5secdata|Captcha Interception"

    def item(self, reply: Reply) -> list[Found]:
        state = dig(json_after(r"window\.detailData\s*=", reply.text), "globalData")
        product = mapping(state, "product")
        found = _stated(product, reply)
        if not found.offer.price:
            found = _shown(reply)
        offer = replace(
            found.offer,
            name=plain(product.get("subject")) or text_at(reply.document, "h1"),
            seller=dig(state, "seller", "companyName"),
            min_order=found.offer.min_order or _least(product.get("moq")),
        )
        return [found._replace(offer=offer)]

    def results(self, reply: Reply) -> Results | None:
        state = json_after(r'"offerResultData"\s*:', reply.text)
        cards = [_stated_card(one, reply) for one in records(state, "offers")]
        cards = cards or [_shown_card(box, reply) for box in reply.document.css(_CARDS)]
        if not cards:
            return Results([]) if dig(state, "offers") == [] else None
        page, total = reply.number("page", 1), amount(state, "totalCount")
        # A short page shows too few here, so the crawl goes on to an empty one, which ends it.
        has_more = not total or page * len(cards) < total
        onward = reply.with_query(page=page + 1) if has_more and page < LAST_PAGE else None
        return Results(cards, onward, has_more)


def _stated(product: Record, reply: Reply) -> Found:
    prices = product.get("price")
    tiers = records(prices, "productLadderPrices")
    if tier := min(tiers, key=lambda one: amount(one, "min") or 0, default=None):
        offer = priced(reply, tier.get("formatPrice"))
        if not offer.price:
            offer = Offer(price=amount(tier, "dollarPrice"), currency="USD")
        return Found(replace(offer, min_order=_least(tier.get("min"))), "productLadderPrices")
    ends = dig(prices, "productRangePrices")
    offer = priced(reply, dig(ends, "priceRangeText"))
    if not offer.price:
        low, high = amount(ends, "dollarPriceRangeLow"), amount(ends, "dollarPriceRangeHigh")
        offer = Offer(price=low, price_max=high, currency="USD")
    return Found(offer, "productRangePrices")


def _shown(reply: Reply) -> Found:
    page = reply.document
    if tier := page.css_first(_TIER):
        text = " ".join(tier.text(separator=" ").split())
        tags = (priced(reply, node.text()) for node in tier.css("span, .price"))
        offer = next((one for one in tags if one.price), priced(reply, text))
        return Found(replace(offer, min_order=_least(text)), "the first order tier")
    for where in _RANGES:
        if (offer := priced(reply, text_at(page, where, separator=" "))).price:
            return Found(replace(offer, min_order=_least(text_at(page, ".min-moq"))), where)
    return Found(Offer())


def _stated_card(card: Record, reply: Reply) -> Found:
    usual = card.get("price") or card.get("priceV2") or dig(card, "tradePrice", "price")
    least = card.get("moqV2") or card.get("moq") or dig(card, "tradePrice", "minOrder")
    offer = replace(
        priced(reply, card.get("promotionPrice") or usual, usual),
        name=plain(card.get("title") or dig(card, "information", "puretitle")),
        url=card.get("productUrl") or dig(card, "information", "productUrl"),
        sku=card.get("productId") or card.get("id"),
        seller=card.get("companyName") or dig(card, "supplier", "supplierName"),
        min_order=_least(least),
        image_url=card.get("mainImage"),
        rating=stars(card.get("productScore")),
    )
    # An advert's link is a counter.
    if offer.sku and "/product-detail/" not in (string(offer.url) or ""):
        offer = replace(offer, url=f"//www.alibaba.com/product-detail/item_{offer.sku}.html")
    return Found(offer, "offerResultData")


def _shown_card(box: LexborNode, reply: Reply) -> Found:
    price = text_at(box, "[class*=price-main]", ".elements-offer-price-normal")
    offer = replace(
        priced(reply, price),
        name=text_at(box, "h2"),
        url=attribute_at(box, "href", "a[href*='/product-detail/']"),
        min_order=_least(text_at(box, "[class*=moq]", "[class*=minorder]")),
    )
    return Found(offer, "a card's price")


def _least(text: object) -> int | None:
    return next(iter(counts_in(str(text or ""))), None) or None
