"""eBay. An item is a listing; its price is Buy It Now, and a bid is a price on a condition."""

import re
from dataclasses import replace

from selectolax.lexbor import LexborNode

from pricelake.core.availability import availability_in
from pricelake.core.item_details import condition_in
from pricelake.core.offer import Availability, Condition, Offer
from pricelake.spiders.readers.html_text import Box, attribute_at, text_at
from pricelake.spiders.readers.marketplace import Found, Marketplace, Results
from pricelake.spiders.readers.price_tags import counts_in, priced, with_conditional
from pricelake.spiders.readers.reader import Reply

MAX_RESULTS = 10_000

_PRICES = (
    *(".x-bin-price .x-price-primary", ".x-price-primary"),
    *("#prcIsum", "#mm-saleDscPrc", ".vi-price .notranslate"),
)
_BUY_IT_NOW = (".x-bin-price .x-price-primary", "#prcIsum", "#mm-saleDscPrc")
_BID = (".x-bid-price .x-price-primary", "#prcIsum_bidPrice")
_BID_COUNT = re.compile(
    r"\d+ (?:bids?|gebote?|enchères?|offert[ae]|pujas?|biedingen|bod|ofert[ay]?)\b", re.IGNORECASE
)
_LIST_PRICES = (".x-price-section .ux-textspans--STRIKETHROUGH", "#orgPrc", "#mm-saleOrgPrc")
_STRUCK = ".strikethrough, .STRIKETHROUGH"
_CARDS = "li:is(.s-card, .s-item, .brwrvr__item-card)"
_BADGES = ".clipped, .LIGHT_HIGHLIGHT, .s-card__new-listing, .s-item__title--tagblock, .g-hdn"
_BANNERS = ".d-statusmessage, .d-top-panel-message, [data-testid=d-statusmessage], .msgTextAlign"
_ENDED = re.compile(
    r"\b(?:ended|sold|out of stock|beendet|verkauft|nicht (?:mehr )?vorrätig|terminée?|vendu"
    r"|scaduta|chiusa|terminata|venduto|finaliz\w+|vendido|beëindigd|zakończon\w+)\b",
    re.IGNORECASE,
)


class Ebay(Marketplace):
    name = "ebay"
    hosts = r"(?:(?:www|m|cafr|befr|benl)\.)*ebay\.(?:com|(.+))"
    item_path = r"^/itm/(?:[^/]*/)?(\d{9,14})(?:/|$)"
    short_path = "/itm/{}"
    listing_path = r"^/(?:sch|b|shop)/"
    search_path = "/sch/i.html?_nkw={}&_ipg=240"
    wall = r"/splashui/(?:captcha|challenge)|Pardon Our Interruption"

    def item(self, reply: Reply) -> list[Found]:
        page = reply.document
        before = text_at(page, *_LIST_PRICES)
        bid = text_at(page, *_BID)
        if not bid and page.css_first("[id^=bidBtn_btn]") and not text_at(page, *_BUY_IT_NOW):
            bid = text_at(page, *_PRICES)
        places = _BUY_IT_NOW if bid else _PRICES
        tags = ((priced(reply, text_at(page, where), before), where) for where in places)
        offer, source = next((pair for pair in tags if pair[0].price), (Offer(), ""))
        offer = with_conditional(offer, priced(reply, bid), "bid")
        condition = text_at(page, ".x-item-condition-text .ux-textspans", "#vi-itm-cond")
        seller = (".x-sellercard-atf__info__about-seller .ux-textspans--BOLD", ".mbg-nw")
        offer = replace(
            offer,
            name=_title(page, ".x-item-title__mainTitle, #itemTitle"),
            availability=_stock(reply, is_priced=bool(offer.price or offer.conditional_price)),
            condition=_condition(condition),
            seller=text_at(page, *seller),
        )
        return [Found(offer, source, is_unpriced=bool(offer.conditional_price))]

    def results(self, reply: Reply) -> Results | None:
        page = reply.document
        # Cards outside the list of results are placeholders, or adverts.
        listed = page.css_first("ul.srp-results, .b-list__items_nofooter, .brwrvr__item-results")
        cards = []
        for box in (listed or page).css(f"{_CARDS}, .srp-river-answer--REWRITE_START"):
            if "REWRITE_START" in (box.attributes.get("class") or ""):
                break  # What follows matches fewer words.
            if self.sku_in(attribute_at(box, "href", "a[href*='/itm/']")):
                cards.append(_card(box, reply))
        if not cards:
            return Results([]) if page.css_first(".srp-save-null-search") else None
        total = counts_in(text_at(page, ".srp-controls__count-heading"))
        onward = attribute_at(page, "href", "a.pagination__next:not([aria-disabled=true])")
        return Results(cards, onward, has_more=bool(total) and total[0] >= MAX_RESULTS)


def _card(box: LexborNode, reply: Reply) -> Found:
    tags = box.css(".s-card__price, .s-item__price, .bsig__price--displayprice")
    # Buy It Now stands in a row below the bid, and a range is several tags in one row.
    text = " ".join(tag.text() for tag in tags if tag.parent == tags[-1].parent)
    offer = priced(reply, " ".join(text.split()), text_at(box, _STRUCK))
    counts = box.css(".s-item__bids, .s-item__bidCount, .s-card__attribute-row span, .bsig span")
    if tags and any(_BID_COUNT.match(one.text().strip()) for one in counts):
        has_both = tags[0].parent != tags[-1].parent
        bid = priced(reply, tags[0].text())
        offer = with_conditional(offer if has_both else Offer(), bid, "bid")
    subtitles = box.css(".s-card__subtitle > :first-child, .SECONDARY_INFO")
    is_ended = "1" in (reply.query.get("LH_Sold"), reply.query.get("LH_Complete"))
    offer = replace(
        offer,
        name=_title(box, ".s-card__title, .s-item__title, .bsig__title__text"),
        url=attribute_at(box, "href", "a[href*='/itm/']"),
        availability="out_of_stock" if is_ended else "in_stock",
        condition=_condition(subtitles[-1].text()) if subtitles else None,
    )
    return Found(offer, ".s-card__price, .s-item__price")


def _title(box: Box, selector: str) -> str | None:
    """Without "New Listing" before it, or "Opens in a new window" after it."""
    if not (title := box.css_first(selector)):
        return None
    text = title.text()
    for badge in title.css(_BADGES):
        text = text.replace(badge.text(), "", 1)
    return text.strip() or None


def _condition(text: str | None) -> Condition | None:
    """A subtitle may be the seller's own slogan, which is longer."""
    return condition_in(text) if text and len(text) <= 30 else None


def _stock(reply: Reply, *, is_priced: bool) -> Availability | None:
    page = reply.document
    can_buy = page.css_first("[id^=binBtn_btn], [id^=bidBtn_btn], [id^=atcBtn_btn]")
    if not can_buy and _ENDED.search(text_at(page, _BANNERS) or ""):
        return "out_of_stock"
    if stated := re.search(r"schema\.org/(InStock|OutOfStock|SoldOut)\b", reply.text):
        return availability_in(stated[1])
    return "in_stock" if is_priced else None
