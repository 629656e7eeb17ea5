"""Whether a page offers a product of its own, or shows other pages' products."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from pricelake.core import urls
from pricelake.spiders.extraction.claims import Claims
from pricelake.spiders.extraction.lines import ancestors
from pricelake.spiders.extraction.listing.grid import cards_on
from pricelake.spiders.extraction.page import Page
from pricelake.spiders.extraction.shown_details import id_in_address
from pricelake.spiders.extraction.shown_prices import GOOD, SURE
from pricelake.spiders.extraction.view import marks

_MOST_WORDS = 12
"""A line with more is a sentence that quotes a price."""
_REVIEWS = re.compile(r"/reviews?(/(add|new|write))?/?([?#]|$)|/product-reviews/")
_SORTING = re.compile(
    r"sort(?: by|ieren|ierung|eer|uj|era)|trier par|ordenar por|ordina per|сортиров"
    r"|(?:showing )?\d[\d ,.–-]*(?:of \d+ )?(?:results|products|produkte|produits|productos)\b"
)
_WORD = re.compile(r"[^\W\d]{4}")
_PRODUCT_BOX = re.compile(r"\b(product|pdp)\b(?! (list|grid|categor))")


def is_product(claims: Claims) -> bool:
    if _REVIEWS.search(claims.page.url):
        return False
    if _has_selected_price(claims):
        return True
    stated = [offers[0] for offers in claims.stated.values()]
    if _is_led_by_cards(claims):
        # Categories state a product with a range of prices, to win stars in search results.
        return any(one.price and one.sku and not one.price_max for one in stated)
    if claims.tags.price or any(one.price or one.availability for one in stated):
        return True
    kind = claims.page.meta.get("og:type", "").lower()
    is_home = urls.normalise(claims.page.url) == claims.page.link("/")
    if kind == "product.group" or (is_home and claims.rivals) or _offers_sorting(claims):
        return False
    is_declared = bool(stated) or kind in ("product", "og:product", "product.item")
    if claims.view.name is None:
        return not claims.cards and claims.state is not None
    if claims.paid:
        is_own = _is_price_its_own(claims, is_declared=is_declared, is_article=kind == "article")
        return is_own and (is_declared or not _is_price_in_a_row(claims))
    return _is_unpriced_product(claims, is_declared=is_declared)


def is_listing(claims: Claims) -> bool:
    return bool(claims.cards) or claims.stock.on_cards


def _has_selected_price(claims: Claims) -> bool:
    """A site file's price selector may well match a category's cards too."""
    price = claims.selected.get("price")
    is_own = claims.paid is not None and claims.paid.amount == price
    return bool(price) and (is_own or all(card.amount != price for card in claims.cards))


def _is_led_by_cards(claims: Claims) -> bool:
    """Whether other products come straight after the heading, and nothing of its own."""
    own = claims.paid.line if claims.paid else 120
    leading = {card.line for card in claims.cards if 0 < card.line < own}
    if claims.paid:
        return len(leading) >= 4 and claims.paid.score < SURE
    return len(leading) >= 6 and not (claims.stock.says or claims.details.is_of_one_item)


def _is_price_in_a_row(claims: Claims) -> bool:
    """The rows of a price list have no picture or title by which to know them one at a time."""
    if not claims.paid:
        return False
    branch = list(claims.view.branch(claims.paid.element))
    row = next((node for node in branch[:4] if node.tag in ("li", "tr")), None)
    if row and not claims.stock.has_button and _names_another_page(row, claims.page):
        return True
    if not claims.rivals:
        return False
    if not any(node.css_first("a[href]") for node in branch[:5]):
        return False
    boxes = {card.box.mem_id for card in cards_on(claims.page)}
    return len(boxes) > 1 and any(node.mem_id in boxes for node in branch)


def _names_another_page(row: LexborNode, page: Page) -> bool:
    """Whether a row begins with the words of a link, as a search's result does."""
    link = row.css_first("a[href]")
    if not (link and (url := page.link(link.attributes["href"]))) or page.is_own(url):
        return False
    words = link.text(strip=True)
    return bool(_WORD.search(words)) and row.text(strip=True).startswith(words)


def _offers_sorting(claims: Claims) -> bool:
    """A count of results or a choice of order, between heading and price, marks a list."""
    lines = claims.view.near(min(claims.paid.line, 40)) if claims.paid else ()
    return any(index > 0 and _SORTING.match(line.text.lower()) for index, line in lines)


def _is_price_its_own(claims: Claims, *, is_declared: bool, is_article: bool) -> bool:
    score = claims.paid.score if claims.paid else 0
    if claims.rivals >= 3 and score < SURE:
        return claims.details.is_of_one_item or (claims.stock.has_button and score >= GOOD)
    line = claims.view.line(claims.paid.line) if claims.paid else None
    is_in_prose = line is not None and len(re.findall(r"[^\W\d]{2,}", line.text)) > _MOST_WORDS
    if is_article and is_in_prose and not is_declared:
        return False
    if is_declared or claims.stock.has_button or score >= SURE:
        return True
    stands_alone = line is not None and len(line.text) <= 20 and not claims.rivals
    is_backed = claims.stock.says is not None or claims.details.is_of_one_item
    is_clear = score >= GOOD and (stands_alone or id_in_address(claims.page) is not None)
    return not is_article and (is_backed or is_clear)


def _is_unpriced_product(claims: Claims, *, is_declared: bool) -> bool:
    stock, heading = claims.stock, claims.view.heading
    around = " ".join(map(marks, islice(ancestors(heading), 3))) if heading else ""
    looks_like_one = is_declared or claims.details.is_of_one_item or _PRODUCT_BOX.search(around)
    if stock.says == "out_of_stock" and (looks_like_one or stock.is_plain or stock.has_button):
        return True
    if stock.says == "out_of_stock" and stock.distance <= 3 and not is_listing(claims):
        return bool(stock.words and len(stock.words.split()) <= 3)
    if claims.details.is_of_one_item and id_in_address(claims.page):
        return True
    return bool(looks_like_one or not is_listing(claims)) and claims.state is not None
