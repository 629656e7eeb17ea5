"""What a card says about stock."""

from collections.abc import Iterable

from spiders.extraction.lines import Line
from spiders.extraction.stock import (
    _BUY,
    _NOT_THE_PRODUCT,
    ShownStock,
    _is_disabled,
    _is_option,
    availability_in,
)
from spiders.extraction.view import marks


def stock_in(lines: Iterable[Line]) -> ShownStock:
    """`says` is None if the card says nothing, or contradicts itself."""
    stock, said = ShownStock(), set()
    for line in lines:
        text, element = line.text.lower(), line.elements[-1]
        if len(text) > 60:
            continue
        if button := _BUY.search(text):
            stock.can_buy |= not _is_disabled(line.element_at(button.start()))
        state = availability_in(text)
        if state and not (_NOT_THE_PRODUCT.search(text) or _is_option(element)):
            said.add(state)
            named = marks(element)
            stock.is_plain = ("stock" in named or "availab" in named) and "badge" not in named
    if not said and stock.can_buy:
        said = {"in_stock"}
    # Themes keep a "Sold out" badge in every card and hide it by style.
    is_belied = said == {"out_of_stock"} and stock.can_buy and not stock.is_plain
    stock.says = said.pop() if len(said) == 1 and not is_belied else None
    return stock
