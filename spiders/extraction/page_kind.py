"""Whether a page offers a product of its own, or shows other pages' products."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from pricelake.core import urls
from pricelake.spiders.extraction.candidates import Candidates
from pricelake.spiders.extraction.layout import marks
from pricelake.spiders.extraction.lines import ancestors
from pricelake.spiders.extraction.listing.grid import cards_on
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.shown_details import id_in_url
from pricelake.spiders.extraction.shown_prices import GOOD, SURE, ShownPrice
from pricelake.spiders.urls.kinds import looks_like_reviews

_MOST_WORDS = 12
"""A line with more is a sentence that quotes a price."""
_SORTING = re.compile(
    r"sort(?: by|ieren|ierung|eer|uj|era)|trier par|ordenar por|ordina per|сортиров"
    r"|(?:showing )?\d[\d ,.–-]*(?:of \d+ )?(?:results|products|produkte|produits|productos)\b"
)
_WORD = re.compile(r"[^\W\d]{4}")
_PRODUCT_BOX = re.compile(r"\b(product|pdp)\b(?! (list|grid|categor))")


def is_product(candidates: Candidates) -> bool:
    if looks_like_reviews(candidates.page.url):
        return False
    if _has_selected_price(candidates):
        return True
    stated = [offers[0] for offers in candidates.stated.values()]
    if _is_led_by_cards(candidates):
        # Categories state a product with a range of prices, to win stars in search results.
        return any(one.price and one.sku and not one.price_max for one in stated)
    if candidates.tags.price or any(one.price or one.availability for one in stated):
        return True
    kind = candidates.page.meta.get("og:type", "").lower()
    is_home = urls.normalise(candidates.page.url) == candidates.page.link("/")
    if kind == "product.group" or (is_home and candidates.rivals) or _offers_sorting(candidates):
        return False
    is_declared = bool(stated) or kind in ("product", "og:product", "product.item")
    if candidates.layout.name is None:
        return not candidates.cards and candidates.state is not None
    if paid := candidates.paid:
        is_own = _is_its_own(paid, candidates, is_declared=is_declared, kind=kind)
        return is_own and (is_declared or not _is_in_a_row(paid, candidates))
    return _is_unpriced_product(candidates, is_declared=is_declared)


def is_listing(candidates: Candidates) -> bool:
    return bool(candidates.cards) or candidates.stock.on_cards


def _has_selected_price(candidates: Candidates) -> bool:
    """A site file's price selector may well match a category's cards too."""
    price = candidates.selected.get("price")
    is_own = candidates.paid is not None and candidates.paid.amount == price
    return bool(price) and (is_own or all(card.amount != price for card in candidates.cards))


def _is_led_by_cards(candidates: Candidates) -> bool:
    """Whether other products come straight after the heading, and nothing of its own."""
    own = candidates.paid.line if candidates.paid else 120
    leading = {card.line for card in candidates.cards if 0 < card.line < own}
    if candidates.paid:
        return len(leading) >= 4 and candidates.paid.score < SURE
    return len(leading) >= 6 and not (candidates.stock.says or candidates.details.is_of_one_item)


def _is_in_a_row(paid: ShownPrice, candidates: Candidates) -> bool:
    """The rows of a price list have no picture or title by which to know them one at a time."""
    branch = list(candidates.layout.branch(paid.element))
    row = next((node for node in branch[:4] if node.tag in ("li", "tr")), None)
    if row and not candidates.stock.has_button and _names_another_page(row, candidates.page):
        return True
    if not (candidates.rivals and any(node.css_first("a[href]") for node in branch[:5])):
        return False
    boxes = {card.box.mem_id for card in cards_on(candidates.page)}
    return len(boxes) > 1 and any(node.mem_id in boxes for node in branch)


def _names_another_page(row: LexborNode, page: HtmlPage) -> bool:
    """Whether a row begins with the words of a link, as a search's result does."""
    link = row.css_first("a[href]")
    if not (link and (url := page.link(link.attributes["href"]))) or page.is_own(url):
        return False
    words = link.text(strip=True)
    return bool(_WORD.search(words)) and row.text(strip=True).startswith(words)


def _offers_sorting(candidates: Candidates) -> bool:
    """A count of results or a choice of order, between heading and price, marks a list."""
    lines = candidates.layout.near(min(candidates.paid.line, 40)) if candidates.paid else ()
    return any(index > 0 and _SORTING.match(line.text.lower()) for index, line in lines)


def _is_its_own(paid: ShownPrice, candidates: Candidates, *, is_declared: bool, kind: str) -> bool:
    score, is_article = paid.score, kind == "article"
    if candidates.rivals >= 3 and score < SURE:
        return candidates.details.is_of_one_item or (candidates.stock.has_button and score >= GOOD)
    line = candidates.layout.line(paid.line)
    is_in_prose = line is not None and len(re.findall(r"[^\W\d]{2,}", line.text)) > _MOST_WORDS
    if is_article and is_in_prose and not is_declared:
        return False
    if is_declared or candidates.stock.has_button or score >= SURE:
        return True
    stands_alone = line is not None and len(line.text) <= 20 and not candidates.rivals
    is_backed = candidates.stock.says is not None or candidates.details.is_of_one_item
    is_clear = score >= GOOD and (stands_alone or id_in_url(candidates.page) is not None)
    return not is_article and (is_backed or is_clear)


def _is_unpriced_product(candidates: Candidates, *, is_declared: bool) -> bool:
    stock, heading = candidates.stock, candidates.layout.heading
    around = " ".join(map(marks, islice(ancestors(heading), 3))) if heading else ""
    looks_like_one = is_declared or candidates.details.is_of_one_item or _PRODUCT_BOX.search(around)
    if stock.says == "out_of_stock" and (looks_like_one or stock.is_plain or stock.has_button):
        return True
    if stock.says == "out_of_stock" and stock.distance <= 3 and not is_listing(candidates):
        return bool(stock.words and len(stock.words.split()) <= 3)
    if candidates.details.is_of_one_item and id_in_url(candidates.page):
        return True
    return bool(looks_like_one or not is_listing(candidates)) and candidates.state is not None
