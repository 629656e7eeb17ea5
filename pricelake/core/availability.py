"""Reads stock from a shop's own words, or from the codes of schema.org and of feeds."""

import re

from pricelake.core.offer import Availability
from pricelake.core.words import kinds_in

_STATES: tuple[Availability, ...] = ("out_of_stock", "preorder", "in_stock")
"""Of the states that one text names, the first of these counts."""
_CODES: dict[str, Availability] = {"InStoreOnly": "in_stock", "Reserved": "out_of_stock"}
"""Values of schema.org that say nothing of stock as the words of a page."""
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")


def availability_in(text: str | None) -> Availability | None:
    """What a short text, or a schema.org value such as "OutOfStock", says about stock."""
    text = (text or "")[:200].strip()
    if " " not in text:
        if state := _CODES.get(text.rpartition("/")[2]):
            return state
        text = _WORD_BREAK.sub(" ", text)
    kinds = kinds_in(text)
    return next((state for state in _STATES if state in kinds), None)
