"""Cells that say whether an offer is in stock, and in what condition."""

from lake.offer import Availability, Condition
from lake.text import words

_AVAILABILITY: dict[str, Availability] = {
    **dict.fromkeys(("instock", "available", "yes", "y", "true", "ja"), "in_stock"),
    **dict.fromkeys(("outofstock", "soldout", "no", "n", "false", "nein"), "out_of_stock"),
    "preorder": "preorder",
}
_CONDITION: dict[str, Condition] = {"new": "new", "used": "used", "refurbished": "refurbished"}


def read_availability(text: str) -> Availability | None:
    if text.isdecimal():
        return "in_stock" if text.strip("0") else "out_of_stock"
    return _AVAILABILITY.get("".join(words(text)))


def read_condition(text: str) -> Condition | None:
    return _CONDITION.get("".join(words(text)))
