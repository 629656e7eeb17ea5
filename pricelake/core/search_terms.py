"""How text becomes search terms. The index and the queries must agree, so both call this."""

import re
import unicodedata

from Stemmer import Stemmer

ASIDES = frozenset({"for", "with", "fits", "without", "compatible"})
"""What follows one of these in a title is not the thing on sale: "Case for Pixel 9"."""

STOP_WORDS = ASIDES | {"an", "and", "at", "by", "from", "is", "of", "or", "that", "the", "to", "x"}

_UNITS = {
    "in": "inch inches",
    "ft": "foot feet",
    "yd": "yard yards",
    "mm": "millimeter millimeters millimetre millimetres",
    "cm": "centimeter centimeters centimetre centimetres",
    "sq": "square",
    "cu": "cubic",
    "gal": "gallon gallons",
    "qt": "quart quarts",
    "l": "liter liters litre litres ltr",
    "ml": "milliliter milliliters millilitre millilitres",
    "oz": "ounce ounces",
    "lb": "lbs pound pounds",
    "g": "gram grams",
    "kg": "kilo kilos kilogram kilograms kgs",
    "v": "volt volts",
    "w": "watt watts",
    "amp": "amps ampere amperes",
    "hp": "horsepower",
    "gb": "gigabyte gigabytes",
    "tb": "terabyte terabytes",
    "pack": "pk",
    "piece": "pcs",
}
UNITS = {spelling: unit for unit, spellings in _UNITS.items() for spelling in spellings.split()}

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""Scripts that run words together. Each character is a word, and the index's pairs do the rest."""

PLAIN = {"ß": "ss", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
PLAIN |= {"™": " ", "″": '"', "¼": " 1/4", "½": " 1/2", "¾": " 3/4"}
"""What Unicode's own decomposition leaves alone, or would run into the word before."""

REWRITES = (
    (r"(\d)(?:\"|''|”)", r"\1 in "),
    (r"(\d)['’′]", r"\1 ft "),
    (r"['’]", ""),
    (r"(\d),(\d\d\d)", r"\1\2"),
    (r"(\d),(\d)", r"\1.\2"),
    (r"(\d)\.0\b", r"\1"),
)
"""In the syntax that Python and DuckDB share, as the `search` macro applies them too."""

PAIR = 2**31
"""Two terms in a row are indexed as `first * PAIR + second`."""

_REWRITES = [(re.compile(pattern), replacement) for pattern, replacement in REWRITES]
_WORD = re.compile(rf"[0-9]+(?:[./][0-9]+)?|[{UNSPACED}]|[^\s0-9./{UNSPACED}]+")
_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u065f\ufe00-\ufe0f]")
_PLAIN = str.maketrans(PLAIN)


def split(text: str) -> list[str]:
    """Words and numbers, in lower case and without accents: "WH-1000XM4" is wh, 1000, xm, 4."""
    text = text.casefold()
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.translate(_PLAIN)))
        text = unicodedata.normalize("NFC", text.lower())
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return [_unpadded(word) for word in _WORD.findall("".join(map(_word_character, text)))]


def join(words: list[str]) -> str:
    """The words as one, which is the same however a model number or barcode was punctuated."""
    return _unpadded("".join(words).replace(".", "").replace("/", ""))


def stem(word: str) -> str:
    """What the forms of a word, or the spellings of a unit, have in common."""
    # A stemmer must not be shared among threads, and one without a cache costs nothing to make.
    return str(Stemmer("english", 0).stemWord(UNITS.get(word, word)))


def _word_character(character: str) -> str:
    if character.isdecimal():
        return str(int(character))
    return character if character in "./" or unicodedata.category(character)[0] in "LMN" else " "


def _unpadded(word: str) -> str:
    """A barcode is the same with any number of leading zeros."""
    return word.lstrip("0") or word if len(word) >= 8 and word.isdecimal() else word
