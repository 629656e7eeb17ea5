"""Text from shops: tidied for storage, and split into words for comparison."""

import html
import re
import unicodedata

# Control codes would drive a terminal, and a lone surrogate cannot be stored as UTF-8.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u00ad\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_ENDLESS_ENTITY = re.compile("&#[0-9]{100,};?")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


def tidy(text: str | None) -> str | None:
    """The text on one line with single spaces, or None if nothing is left."""
    return " ".join(printable(text or "").split()) or None


def unescaped(text: str) -> str:
    """HTML's entities as characters. Python refuses to read a number of thousands of digits."""
    return html.unescape(_ENDLESS_ENTITY.sub("", text)) if "&" in text else text


def words(text: str) -> list[str]:
    """Lower-case words without accents. Vowel signs of other scripts stay in their word."""
    folded = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded).split()
