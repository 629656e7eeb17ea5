"""Cuts texts and phrases into tokens in the same way, and looks phrases up by their tokens."""

import re
import unicodedata
from collections.abc import Iterator

DATE = "@"

_UNSPACED = "\u0e00-\u0e7f\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
"""Thai, Japanese, Chinese and Korean, in which each character is a token."""
_WORD = rf"[^\W\d_{_UNSPACED}]+|[{_UNSPACED}/+%=]"
_TOKEN = re.compile(rf"{_WORD}|\d+(?:[.,]\d+)*")
_LISTED_TOKEN = re.compile(rf"{_WORD}|[,#^$0{DATE}]")
_ACCENTS = re.compile("[\u0300-\u036f\u05b0-\u05bd\u0640\u064b-\u0655\xad]")


def _folded(text: str) -> str:
    """Without case or accents, because shops drop the accents of capitals."""
    if text.isascii():
        return text.lower()
    parts = unicodedata.normalize("NFKD", text.replace("™", " ")).casefold()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", parts)).replace("ı", "i").replace("×", "x")


def tokens_of(text: str) -> list[str]:
    """The words and signs of a text, with "#" for each number but a plain 0."""
    return [
        "#" if token[0].isdecimal() and token != "0" else token
        for token in _TOKEN.findall(_folded(text))
    ]


def keys_of(listed: str) -> list[str]:
    """Each phrase of a list, as its tokens with spaces between them."""
    joined = " ".join(_LISTED_TOKEN.findall(_folded(listed.replace("²", "#"))))
    return joined.split(" , ") if joined else []


class PhraseIndex:
    """Phrases and the names of the lists that hold them."""

    def __init__(self) -> None:
        self._names: dict[str, tuple[str, ...]] = {}
        self.longest: dict[str, int] = {"0": 6}
        """For each first token, how many tokens its longest phrase has."""

    def add(self, keys: list[str], name: str) -> None:
        names, longest = self._names, self.longest
        for key in keys:
            if name not in (known := names.get(key, ())):
                names[key] = (*known, name)
                first, length = key.partition(" ")[0], key.count(" ") + 1
                if length > longest.get(first, 0):
                    longest[first] = length

    def names(self, tokens: list[str]) -> tuple[str, ...]:
        """The lists that hold just these tokens. "#" fits a 0 unless a phrase has that 0."""
        key = " ".join(tokens)
        return self._names.get(key) or self._names.get(key.replace("0", "#"), ())

    def starting(self, tokens: list[str], start: int = 0) -> Iterator[tuple[int, tuple[str, ...]]]:
        """The end and the lists of each phrase that starts at this token, the longest first."""
        for end in range(min(start + self.longest.get(tokens[start], 0), len(tokens)), start, -1):
            if names := self.names(tokens[start:end]):
                yield end, names
