"""The properties of a schema.org item, each of which may be one value or a list of any type."""

import re
from decimal import Decimal
from typing import Any

from pricelake.core.money import markup_amount
from pricelake.core.text import tidy, unescaped
from pricelake.spiders.extraction.linked_data import Item

_ENUMERATED = frozenset(
    {"availability", "itemCondition", "priceType", "businessFunction", "eligibleCustomerType"}
)


def types_of(item: Item) -> set[str]:
    names = (name for name in values_of(item, "@type") if isinstance(name, str))
    return {re.split("[/:#]", name.rstrip("/"))[-1].lower() for name in names}


def values_of(item: Item, key: str) -> list[Any]:
    value = item[key] if key in item else item.get(key.lower(), item.get(key.capitalize()))
    return value if isinstance(value, list) else [] if value is None else [value]


def items_of(item: Item, key: str) -> list[Item]:
    if not (values := values_of(item, key)):
        return []
    flat = (one for value in values for one in (value if isinstance(value, list) else [value]))
    return [one for one in flat if isinstance(one, dict)]


def amount_of(item: Item, key: str) -> Decimal | None:
    return next(
        (amount for value in values_of(item, key) if (amount := markup_amount(value))), None
    )


def text_of(item: Item, key: str) -> str | None:
    for value in values_of(item, key)[:5]:
        if isinstance(value, dict):
            inner = values_of(value, "name") or values_of(value, "@value") or [None]
            value = inner[0] or (value.get("@id") if key in _ENUMERATED else None)
        if isinstance(value, str | int | Decimal) and not isinstance(value, bool):
            text = str(value)[:5000]
            if key != "url":
                text = unescaped(text)
            if key == "description":
                text = re.sub(r"</?[a-zA-Z][^<>]*>", " ", text)
            if tidied := tidy(text):
                return tidied
    return None
