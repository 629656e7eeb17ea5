"""What a product's name and short texts tell of it: pack size, condition, and codes."""

import re
from decimal import Decimal

from lake.money import parse_amount
from lake.offer import Condition

_UNITS = {
    "kg": "kg|kilos?|кг",
    "g": "(?-i:g)|gr|grams?|gramm|г|гр",
    "l": "l|ltr|lit(?:er|re|ro)s?|л",
    "cl": "cl",
    "ml": "ml|мл",
    "fl oz": r"fl\.? ?oz",
    "oz": "oz|ounces?",
    "lb": "lbs?",
}
_MEASURE = re.compile(
    r"(?<![\w.,/-])(?:(\d{1,3}) ?[x×] ?)?(\d{1,5}(?:[.,]\d{1,3})?) ?"
    rf"(?:{'|'.join(f'({spellings})' for spellings in _UNITS.values())})(?![\w/])"
    r"(?: ?[x×] ?(\d{1,3})\b)?",
    re.IGNORECASE,
)
_COUNT = re.compile(
    r"\b(?:(?:pack|set|box|case|lot) (?:of|de) (\d{1,4})\b|(\d{1,4})(?:er)?[ -]?"
    r"(?:pack|pk|count|ct|pcs|pieces|stück|stk|pièces|unidades|pezzi|stuks|szt|шт)\b)",
    re.IGNORECASE,
)
_CONDITIONS: dict[Condition, re.Pattern[str]] = {
    "refurbished": re.compile(
        r"refurb|renewed|recondition|generalüberholt|reacondicion|ricondizion"
    ),
    "used": re.compile(
        r"\bused|pre-?owned|second[ -]?hand|open[ -]box|damaged|gebraucht|occasion|usa[dt]o"
        r"|like new|б/у"
    ),
    "new": re.compile(r"\b(?:new(?:condition)?|neuf?|nuevo|nuovo|novo|nieuw|nowy|новый)\b"),
}
_CONDITION_IN_NAME = re.compile(
    r"\b(?:refurbished|renewed|reconditionné|generalüberholt|pre-owned|open[ -]box)\b"
    r"|[(\[]used\b|[-–] used$",
    re.IGNORECASE,
)
_NO_CODE = re.compile(
    r"(?i)n/?a|none|null|undefined|default|sku|unknown|does not apply|[\W0]*|.*[{}].*"
)


def pack_size(name: str | None) -> tuple[Decimal, str] | tuple[None, None]:
    """How much is in the pack: "6 x 330 ml" is 1980 ml, and "12 pack" is 12 of the unit "item"."""
    counted = _COUNT.search(name or "")
    count = int(counted[1] or counted[2]) if counted else 0
    if not (measure := _MEASURE.search(name or "")):
        return (Decimal(count), "item") if count else (None, None)
    leading, size, *spellings, trailing = measure.groups()
    unit = next(unit for unit, spelled in zip(_UNITS, spellings, strict=True) if spelled)
    # "1.500 kg" is one and a half, and "1.500 g" fifteen hundred.
    amount = Decimal(size.replace(",", ".")) if unit in ("kg", "l") else parse_amount(size)
    return (amount * (int(leading or trailing or count) or 1), unit) if amount else (None, None)


def condition_in(text: str | None) -> Condition | None:
    """The condition in a text that is known to state one, such as schema.org's "UsedCondition"."""
    lowered = (text or "").lower()
    return next((state for state, words in _CONDITIONS.items() if words.search(lowered)), None)


def condition_in_name(name: str | None) -> Condition | None:
    found = _CONDITION_IN_NAME.search(name or "")
    return condition_in(found[0]) if found else None


def plausible_code(text: str | None) -> str | None:
    """A SKU or part number, unless it is a placeholder, which would make many products one."""
    return text if text and len(text) <= 80 and not _NO_CODE.fullmatch(text) else None
