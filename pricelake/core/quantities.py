"""How much a pack holds, as its name tells, and how much a price by weight is for."""

import re
import unicodedata
from decimal import Decimal
from math import prod

from pricelake.core import pack_words
from pricelake.core.money import parse_amount

Measure = tuple[Decimal, str] | tuple[None, None]

_UNITS = {
    "kg": "kgs?|kilo(?:gram(?:me?)?)?s?|кг",
    "g": "(?-i:g)|gr|gram(?:me?|o)?s?|г|гр",
    "l": "l|ltr|lit(?:er|re|ro)s?|л",
    "cl": "cl",
    "ml": "ml|мл",
    "fl oz": r"fl\.?[ -]?oz|fluid ounces?",
    "oz": "oz|ounces?",
    "lb": "lbs?|pounds?",
    "gal": "gal|gallons?",
    "qt": "qts?|quarts?",
    "pt": "pints?|(?<=(?<![0-9])[124] )pt",  # "12 pt" is a size of type.
}
_WEIGHTS = ("kg", "g", "oz", "lb")
_IN_PINTS = {"gal": 8, "qt": 2, "pt": 1}
_US_PINT, _IMPERIAL_PINT = (Decimal(16), "fl oz"), (Decimal("568.26"), "ml")
_IN_FIGURES = {
    r"(?<![\d/])(?<!\d )(?:half|1[/⁄]2)[ -](?:a )?(?=gal|pint|quart|lb|pound)": "0.5 ",
    r"(?:(?<=, )|(?<=\bone ))(?=(?:gallon|quart|pint)$)|\bone (?=gallon\b)": "1 ",
    r"\b(?:twin|doppel|duo)[ -]?(?=pack\b)": "2 ",
    r"\bsix[ -]?(?=pack\b)": "6 ",
}


def _any_of(table: str) -> str:
    words = sorted(table.split(), key=len, reverse=True)
    return f"(?:{'|'.join(re.escape(word).replace('_', ' ') for word in words)})"


def _naming(table: str) -> re.Pattern[str]:
    """A long word may end a compound, as in "Wanderrucksack"."""
    long = " ".join(word for word in table.split() if len(word) > 6)
    return re.compile(rf"(?:\b{_any_of(table)}|{_any_of(long)})[sn]?\b(?![ -]free)")


_MEASURE = re.compile(
    r"(?<![\w.,/⁄-])(?P<times>(?:\d{1,3} ?[x×*] ?){0,2})(?P<size>\d{1,5}(?:[.,]\d{1,3})?)[ -]?"
    rf"(?:{'|'.join(f'({spellings})' for spellings in _UNITS.values())})"
    r"(?: ?[x×*] ?(?P<by>\d{1,3})(?![.,]?\d| ?(?:[cm][ml]|k?gr?|l|oz)\b)|(?![\w/]))",
    re.IGNORECASE,
)
_PACK, _CONTAINER = _any_of(pack_words.PACKS), _any_of(pack_words.CONTAINERS)
_COUNT = re.compile(
    rf"\b{_PACK} (?:of|de|da|di|van|mit|com|a) (\d{{1,4}})\b(?![.,]\d)"
    rf"|(?<![\w.,])(\d{{1,4}})(?:er[ -]?{_PACK}|[ -]?(?:pack|pk|pak)|x? ?{_CONTAINER}"
    rf"|[ -]?(?P<pieces>{_any_of(pack_words.PIECES)}))(?!\w)"
    rf"|(?<![\w.,])(\d{{1,2}})(?= (?:a|je) #| # {_CONTAINER})"
)
_EACH = re.compile(r"(?:\b(?:a|je|de|da|van|of|po|по)|[x×@]) ?#|# (?:each|ea|chacun|cada)\b")
_LIMIT_BEFORE = re.compile(
    rf"(?:\b{_any_of(pack_words.LIMITS_BEFORE)}(?: weight| of| de)?:?|[<>≤]"
    r"|(?<!price )(?<!preis )(?<!prix )(?<!precio )(?<!prijs )\b(?:for|fur|pour|para|voor)"
    r"|(?<![\w.,])\d{1,2} (?:to|–)|\d ?(?:kg|lbs?) ?(?:to|–)) ?$"
)
_LIMIT_AFTER = re.compile(rf"\.? {_any_of(pack_words.LIMITS_AFTER)}\b(?!:? ?\d)|(?:-| ?– ?| to )\d")
_RATED_BY_WEIGHT = _naming(pack_words.RATED_BY_WEIGHT)
_RATED_BY_VOLUME = _naming(pack_words.RATED_BY_VOLUME)
_CONSUMABLE = _naming(pack_words.CONSUMABLES)
_NETWORK = re.compile(r"phone|router|tablet\b|\b(?:lte|wi-?fi|sim)\b|\d ?gb\b")
_PER = re.compile(
    r"[\s*(]*(?:/|(?:per|pro|je|par|por|pr|le|la|au|al|el|il|o|a|the|za|за)\b\.?)\s*", re.IGNORECASE
)


def pack_size(name: str | None, variant: str | None = None, currency: str | None = None) -> Measure:
    """How much is in the pack: "6 x 330 ml" is 1980 ml, and "12 pack" is 12 of the unit "item".

    The variant's size goes before the name's. Pints are imperial where the money is pounds.
    """
    texts = [_plain(text) for text in (variant, name) if text]
    about = " ".join(texts).lower()
    found = (_contents(text, about, currency) for text in texts)
    return next((one for one in found if one[0]), (None, None))


def measure_after(text: str) -> Measure:
    """What a price is for, if the text after it begins with "/kg", "per 100 g" or the like."""
    if not (per := _PER.match(text)):
        return None, None
    rest = " ".join(text[per.end() : per.end() + 40].lower().split())
    measure = _MEASURE.match(rest if rest[:1].isdigit() else f"1 {rest}")
    return _total(measure, 1, None) if measure else (None, None)


def _plain(text: str) -> str:
    """Without Latin accents, and with figures for words such as "half"."""
    text = re.sub(r"(?<=[A-Za-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", text[:500]))
    text = " ".join(unicodedata.normalize("NFC", text).replace("’", "'").split())
    for words, figure in _IN_FIGURES.items():
        text = re.sub(words, figure, text, flags=re.IGNORECASE)
    return text


def _contents(text: str, about: str, currency: str | None) -> Measure:
    sizes = [one for one in _MEASURE.finditer(text) if not _is_rating(one, about)]
    # "#" stands for each size, so that its figure is not taken for a count.
    rest = _MEASURE.sub("#", text.replace("#", "")).lower()
    counted = _COUNT.search(rest)
    count = int(next(filter(None, counted.groups()))) if counted else 0
    if not sizes:
        return (Decimal(count), "item") if count else (None, None)
    size = min(sizes, key=lambda one: (not (one["times"] or one["by"]), _unit(one) in _IN_PINTS))
    # "40 pieces, 80 g" is the weight of them all, and "60 g, 12 pieces" that of each.
    is_of_all = counted and counted["pieces"] and counted.start() < rest.find("#")
    if (is_of_all and _unit(size) in _WEIGHTS and not _EACH.search(rest)) or "# total" in rest:
        count = 1
    return _total(size, count, currency)


def _is_rating(size: re.Match[str], about: str) -> bool:
    before, after = size.string[: size.start()].lower(), size.string[size.end() :].lower()
    if _LIMIT_BEFORE.search(before[-30:]) or _LIMIT_AFTER.match(after):
        return True
    if size[0] in ("2g", "3g", "4g", "5g") and _NETWORK.search(about):
        return True
    unit = _unit(size)
    if unit in ("kg", "lb") and (before.endswith("max ") or after.startswith(" max")):
        return True  # Beside another unit it is likelier a brand's word, as in "Cola Max 2 l".
    is_weight, is_volume = unit in ("kg", "lb"), unit not in ("kg", "lb", "g")
    if unit == "oz":  # A mug is measured in ounces, but so are kettle chips.
        return bool(re.search(r"\b(?:mug|tumbler|flask|thermos|blender)s?\b", about))
    rated = _RATED_BY_WEIGHT if is_weight else _RATED_BY_VOLUME
    return bool((is_weight or is_volume) and rated.search(about) and not _CONSUMABLE.search(about))


def _unit(size: re.Match[str]) -> str:
    return next(unit for unit, spelled in zip(_UNITS, size.groups()[2:], strict=False) if spelled)


def _total(size: re.Match[str], count: int, currency: str | None) -> Measure:
    unit, figure = _unit(size), size["size"]
    # "1.500 kg" is one and a half, and "1.500 g" fifteen hundred.
    amount = Decimal(figure.replace(",", ".")) if unit in ("kg", "l") else parse_amount(figure)
    if not amount or (unit in ("kg", "l") and amount > 1000):  # A model number, such as 6620L.
        return None, None
    if pints := _IN_PINTS.get(unit):
        pint, unit = _IMPERIAL_PINT if currency == "GBP" and unit == "pt" else _US_PINT
        amount *= pints * pint
    times = [int(one) for one in re.findall(r"\d+", f"{size['times']} {size['by'] or ''}")]
    return amount * (prod(times or [count]) or 1), unit
