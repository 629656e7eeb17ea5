"""Finds statements about stock, buy buttons and the like in a short text."""

import re
from functools import cache, lru_cache
from itertools import accumulate

from pricelake.core.words.lists import KINDS, LANGUAGES, tables
from pricelake.core.words.tokens import DATE, PhraseIndex, keys_of, tokens_of

# A full stop after a short word is taken for an abbreviation's.
_CLAUSE_END = re.compile(r"[;!?|·•–—()。、，！（）]|,(?!\d)|\s-\s|(?<=[^\W\d]{4})\.\s")
_NUMERIC_DATE = re.compile(r"\b\d{1,4}([./-])\d\d?\1(?:\d{2,4})?(?!\d)|\b\d\d/\d\d\b")
_MOST_WORDS_BETWEEN = 2
_DENIED = "denied"


@cache
def _indexes() -> tuple[PhraseIndex, PhraseIndex]:
    """The phrases by kind, with "$" after the kind if they end a clause; and those for in stock
    by language."""
    kinds, languages = PhraseIndex(), PhraseIndex()
    for language in LANGUAGES:
        for kind in KINDS:
            keys = keys_of(tables(language)["kinds"][kind])
            anchored = [key[:-2] for key in keys if key[-1] == "$" and key[0] != "^"]
            keys = [key for key in keys if key[-1] != "$" or key[0] == "^"]
            kinds.add(keys, kind)
            kinds.add(anchored, f"{kind}$")
            if kind == "in_stock":
                languages.add(keys + anchored, language)
    return kinds, languages


@cache
def _negations(language: str, name: str) -> frozenset[str]:
    return frozenset(keys_of(tables(language)["negations"].get(name, "")))


class _Statement:
    def __init__(self, text: str) -> None:
        self.tokens: list[str] = []
        clauses = []
        for clause in _CLAUSE_END.split(_NUMERIC_DATE.sub(" 1 january ", text)):
            clauses.append(tokens_of(clause))
            self.tokens += clauses[-1]
        self.breaks = {0, *accumulate(map(len, clauses))}

    def kinds(self) -> set[str]:
        index, tokens = _indexes()[0], self.tokens
        matches = [
            (start, end, kinds)
            for start in range(len(tokens))
            for end, names in index.starting(tokens, start)
            if (kinds := {kind for name in names if (kind := self._kind(name, start, end))})
        ]
        found: set[str] = set()
        taken: set[int] = set()
        for start, end, kinds in sorted(matches, key=lambda match: match[0] - match[1]):
            if taken.isdisjoint(range(start, end)):
                taken.update(range(start, end))
                found |= kinds
        # "Pre-order, available from 3 May" can be ordered.
        if _DENIED in found and "preorder" not in found:
            found.add("out_of_stock")
        return found - {_DENIED}

    def _kind(self, name: str, start: int, end: int) -> str | None:
        kind = name.removesuffix("$")
        phrase = self.tokens[start:end]
        if kind == "in_stock" and (
            "0" in phrase
            or any(
                self._is_denied_before(start, language) or self._is_denied_after(end, language)
                for language in _indexes()[1].names(phrase)
            )
        ):
            return _DENIED
        return kind if kind == name or end in self.breaks else None

    def _is_denied_before(self, start: int, language: str) -> bool:
        """As in "not yet in stock", "0 items in stock" or "tell me when it is in stock"."""
        lead = self.tokens[max(edge for edge in self.breaks if edge <= start) : start]
        earlier = f" {' '.join(self.tokens[:start])} "
        if any(f" {request} " in earlier for request in _negations(language, "requests")):
            return True
        if "0" in lead and _is_count(lead[lead.index("0") + 1 :], language):
            return True
        for _ in range(_MOST_WORDS_BETWEEN + 1):
            if any(
                " ".join(lead[at:]) in _negations(language, "before") for at in range(len(lead))
            ):
                return True
            if not lead or lead.pop() == "#":  # "Plus de 10 en stock" denies nothing.
                break
        return False

    def _is_denied_after(self, end: int, language: str) -> bool:
        """As in "in stock soon", "in stock: 0" or "in stock from 3 May"."""
        stop = min((edge for edge in self.breaks if edge > end), default=end)
        tail = self.tokens[end:stop]
        if tail[:1] == ["0"] and _is_count(tail[1:], language):
            return True
        if end in self.breaks:
            return False
        months = _negations(language, "months") | _negations("en", "months")
        negations, tail = _negations(language, "after"), [*tail, "$"]
        for length in range(1, len(tail) + 1):
            words = " ".join(tail[:length])
            is_dated = not months.isdisjoint(tail[length : length + 4])
            if words in negations or (is_dated and f"{words} {DATE}" in negations):
                return True
        return False


def _is_count(words: list[str], language: str) -> bool:
    """Whether a number that these words follow counts the items in stock."""
    return not words or " ".join(words) in _negations(language, "pieces")


@lru_cache(maxsize=4096)
def kinds_in(text: str) -> frozenset[str]:
    """Which of `KINDS` have a phrase in a short text. Of two that overlap, the longer counts."""
    index, tokens = _indexes()[0], tokens_of(text)
    kinds = set(index.names(["^", *tokens, "$"]))
    if not kinds and any(
        token in index.longest and any(index.starting(tokens, start))
        for start, token in enumerate(tokens)
    ):
        kinds = _Statement(text).kinds()
    if "discontinued" in kinds:
        kinds.add("out_of_stock")
    if "?" in text or "？" in text:  # A question states nothing.
        kinds.add("elsewhere")
    return frozenset(kinds)
