"""How much a pack holds, as its name tells."""

import re
from decimal import Decimal

from pricelake.core.money import parse_amount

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
_PER = re.compile(r"[\s*]*(?:/|(?:per|pro|je|par|por|le|al|el|za|за)\b)\s*", re.IGNORECASE)
_COUNT = re.compile(
    r"\b(?:(?:pack|set|box|case|lot) (?:of|de) (\d{1,4})\b|(\d{1,4})(?:er)?[ -]?"
    r"(?:pack|pk|count|ct|pcs|pieces|stück|stk|pièces|unidades|pezzi|stuks|szt|шт)\b)",
    re.IGNORECASE,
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
    if amount and unit in ("kg", "l") and amount > 1000:  # A model number, such as 6620L.
        return None, None
    return (amount * (int(leading or trailing or count) or 1), unit) if amount else (None, None)


def measure_after(text: str) -> tuple[Decimal, str] | tuple[None, None]:
    """What a price is for, if the text after it begins with "/kg", "per 100 g" or the like."""
    if not (per := _PER.match(text)):
        return None, None
    rest = text[per.end() :]
    rest = rest if rest[:1].isdigit() else f"1 {rest}"
    measure = _MEASURE.match(rest)
    return pack_size(measure[0]) if measure else (None, None)
