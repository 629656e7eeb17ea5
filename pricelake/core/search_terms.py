"""How text becomes search terms. The index and the queries must agree, so both call this."""

import re
import unicodedata
from functools import lru_cache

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

ENGLISH = "en"
_STEMMED = "ar ca cs da de el en eo es et eu fa fi fr ga hi hu hy id it lt ne nl no pl pt ro ru sr"
STEMMERS = {language: language for language in f"{_STEMMED} st sv ta tr yi".split()}
STEMMERS |= {"nb": "no", "nn": "no", "bs": "sr", "hr": "sr"}
"""The Snowball stemmer of each language that has one. The others take the English one."""

SYMBOLS = {"™": " ", "″": '"', "¼": " 1/4", "½": " 1/2", "¾": " 3/4"}
SYMBOLS |= {"i\u0307": "i", "\u0e33": "\u0e4d\u0e32"}
"""What Unicode's own normal form would run into the word before, or DuckDB's leaves alone."""

PLAIN = {"ß": "ss", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ς": "σ"}
PLAIN |= {"ة": "ه", "ى": "ي", "ی": "ي", "ک": "ك"}
"""Letters that are typed for each other, though Unicode does not decompose them."""

MARKS = "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670\u093c"
MARKS += "\ufe00-\ufe0f]"
"""Those that a writer may leave out. The vowel signs of Hindi or Thai are not among them."""

REWRITES = (
    (r"(\d)(?:\"|''|”)", r"\1 in "),
    (r"(\d)['’′]", r"\1 ft "),
    (r"['’]", ""),
    (r"(\d),(\d\d\d)", r"\1\2"),
    (r"(\d),(\d)", r"\1.\2"),
    (r"(\d)\.0\b", r"\1"),
)
"""In the syntax that Python and DuckDB share, as the `search` macro applies them too."""

PAIR_SQL = "xor((head & 4294967295) << 31 | (head >> 32), tail)"
"""`pair_term` of the columns head and tail."""

_REWRITES = [(re.compile(pattern), replacement) for pattern, replacement in REWRITES]
_WORD = re.compile(rf"[0-9]+(?:[./][0-9]+)?|[{UNSPACED}]|[^\s0-9./{UNSPACED}]+")
_NOT_PLAIN = re.compile("[^a-z0-9./ ]")
_MARKS = re.compile(MARKS)
_PLAIN = str.maketrans(PLAIN)


def tokenize(text: str) -> list[str]:
    """Words and numbers, in lower case: "WH-1000XM4" is wh, 1000, xm, 4."""
    text = text.casefold()
    if not text.isascii():
        for old, new in SYMBOLS.items():
            text = text.replace(old, new)
        text = unicodedata.normalize("NFKC", text).lower()
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    words = _WORD.findall(_NOT_PLAIN.sub(_word_character, text))
    return [_unpadded(word) for word in words if fold(word)]


def fold(word: str) -> str:
    """The word without its accents."""
    if word.isascii():
        return word
    bare = _MARKS.sub("", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare.translate(_PLAIN))


def split(text: str) -> list[str]:
    """The words and numbers without their accents."""
    return [fold(word) for word in tokenize(text)]


def join(words: list[str]) -> str:
    """The words as one, which is the same however a model number or barcode was punctuated."""
    return _unpadded("".join(words).replace(".", "").replace("/", ""))


@lru_cache(10_000)
def stem(word: str, language: str = ENGLISH) -> str:
    """What the forms of a word, or the spellings of a unit, have in common. It has no accents."""
    plain = fold(word)
    # A stemmer must not be shared among threads, and one without a cache costs nothing to make.
    stemmer = Stemmer(language, 0)
    if language == ENGLISH:
        return str(stemmer.stemWord(UNITS.get(plain, plain)))
    if any(map(str.isdigit, word)):  # The last letter of a model number is no ending.
        return plain
    return fold(stemmer.stemWord(UNITS.get(plain, word))) or plain


def pair_term(head: int, tail: int) -> int:
    """The term for two in a row. Terms are hashes of 63 bits, and the first is rotated."""
    return ((head & 0xFFFFFFFF) << 31 | head >> 32) ^ tail


def _word_character(found: re.Match[str]) -> str:
    character = found[0]
    if character.isdecimal():
        return str(int(character))
    return character if unicodedata.category(character)[0] in "LMN" else " "


def _unpadded(word: str) -> str:
    """A barcode is the same with any number of leading zeros."""
    return word.lstrip("0") or word if len(word) >= 8 and word.isdecimal() else word
