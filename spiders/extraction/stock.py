"""What a page or a card shows of stock: its statements and its buy buttons."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from selectolax.lexbor import LexborNode

from pricelake.core.availability import availability_in
from pricelake.core.offer import Availability
from pricelake.spiders.extraction.layout import OTHER_PRODUCT, PageLayout, marks
from pricelake.spiders.extraction.lines import Line, ancestors

_REACH = 70
_REACH_OF_WORDS = 45

_NOT_THE_PRODUCT = re.compile(
    r"\b(?:if|(?<!me )when|wann|quand|quando|cuándo|(?<!me when )back in stock|stores?"
    r"|pick ?up|collect\w*|delivery"
    r"|shipping|sizes?|image|video|reviews?|filiale|magasin|wrap\w*|only show|variant)\b|\?"
)
_OPTION = re.compile(
    r"^label|\b(?:swatch\w*|sizes|size (?:list|sel|pick|butt|name)\w*|product size|option|pickup)\b"
)
_BUY = re.compile(
    r"(?<!\w)(?:add(?: item)? to (?:my |shopping )?(?:cart|bag|basket|trolley)|buy(?: it)? now|buy$"
    r"|order now|place bid|in den (?:warenkorb|einkaufswagen)|zum warenkorb hinzu"
    r"|(?:jetzt )?kaufen$"
    r"|ajouter au panier|acheter|(?:añadir|agregar) al? (?:la |mi )?(?:carr|cesta|bolsa)|comprar"
    r"|aggiungi al carrello|acquista|adicionar (?:ao|à) |in (?:de |mijn )?winkel(?:wagen|mand)"
    r"|toevoegen aan winkel|bestellen$|lägg i (?:varu|kund)|köp$|kjøp$|(?:læg|legg) i "
    r"|tilføj til kurv|lisää ostoskoriin|lisa (?:ostu)?korvi|do koszyka|kup teraz|do košíku|koupit"
    r"|v košarico|kosárba"
    r"|adaug[aă] [iî]n co[sșş]|в корзину|купить|купити|до кошика|купи$|sepete ekle|στο καλάθι"
    r"|thêm vào giỏ|mua ngay|أضف إلى)|カートに(?:入れる|追加)|加入购物车|立即购买|장바구니 담기"
)


@dataclass(slots=True)
class ShownStock:
    says: Availability | None = None
    """What the nearest statement about stock says."""
    words: str | None = None
    can_buy: bool = False
    """Whether the product has a buy button that works."""
    has_button: bool = False
    is_plain: bool = False
    """Whether the statement stands in the page's own place for stock."""
    distance: int = 0
    """How many lines the statement is from the heading."""
    on_cards: bool = False
    """Whether other products on the page have buy buttons."""


def stock_on(layout: PageLayout, price_line: int = 0) -> ShownStock:
    """What the page says of stock by its heading, and the buy button there or by its price."""
    stock = ShownStock()
    for index, line in layout.near(max(_REACH, price_line + 7)):
        if stock.can_buy and (stock.says or layout.distance(index) > _REACH_OF_WORDS // 2):
            break
        if len(line.text) > 90 or layout.is_heading(index):
            continue
        text = line.text.lower()
        if not stock.can_buy and len(text) < 50 and (button := _BUY.search(text)):
            element = line.element_at(button.start())
            if reason := layout.foreign(element):
                stock.on_cards |= reason == OTHER_PRODUCT
            else:
                stock.has_button, stock.can_buy = True, not _is_disabled(element)
        if stock.says or layout.distance(index) > _REACH_OF_WORDS:
            continue
        state, element = availability_in(text), line.elements[-1]
        if state and _is_of_product(text, element) and not layout.foreign(element):
            stock.says, stock.words, stock.distance = state, line.text, layout.distance(index)
            named = " ".join(marks(node) for node in islice(layout.branch(element), 2))
            stock.is_plain = bool(re.search("stock|availab", named)) and "badge" not in named
    return stock


def stock_in(lines: Iterable[Line]) -> ShownStock:
    """What a card says of stock. `says` is None if it says nothing, or contradicts itself."""
    stock, said = ShownStock(), set()
    for line in lines:
        text, element = line.text.lower(), line.elements[-1]
        if len(text) > 60:
            continue
        if button := _BUY.search(text):
            stock.can_buy |= not _is_disabled(line.element_at(button.start()))
        state = availability_in(text)
        if state and _is_of_product(text, element):
            said.add(state)
            named = marks(element)
            stock.is_plain = ("stock" in named or "availab" in named) and "badge" not in named
    if not said and stock.can_buy:
        said = {"in_stock"}
    # Themes keep a "Sold out" badge in every card and hide it by style.
    is_belied = said == {"out_of_stock"} and stock.can_buy and not stock.is_plain
    stock.says = said.pop() if len(said) == 1 and not is_belied else None
    return stock


def precedes_buy_button(layout: PageLayout, index: int) -> bool:
    for line in map(layout.line, range(max(index, 0), index + 7)):
        if line and len(line.text) < 50 and _BUY.search(line.text.lower()):
            return not layout.foreign(line.elements[-1])
    return False


def _is_disabled(element: LexborNode) -> bool:
    return any(
        "disabled" in (given := node.attributes)
        or given.get("aria-disabled") == "true"
        or "disabled" in (given.get("class") or "").split()
        for node in islice(ancestors(element), 3)
    )


def _is_of_product(text: str, element: LexborNode) -> bool:
    """One store or size that is sold out says nothing of the others."""
    named = " ".join(marks(node) for node in islice(ancestors(element), 3))
    return not (_NOT_THE_PRODUCT.search(text) or _OPTION.search(named))
