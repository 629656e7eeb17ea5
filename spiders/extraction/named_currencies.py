"""The currencies that a page names, in its markup, its scripts and its text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from selectolax.lexbor import LexborNode

from pricelake.core.currencies import CURRENCIES, SIGNS, is_sign, meanings

_MAX_PLACES = 200
_QUOTE = r"""(?:\\*["']|&quot;|&#0?34;)"""
_IN_MARKUP = re.compile(rf"(?:{_QUOTE}?\s*:\s*{_QUOTE}|[^<>]{{0,80}}>\s*)([A-Za-z]{{3}})\b")
_CONTENT = re.compile(r"""content=["']?\s*([A-Za-z]{3})\b""")
_IN_SCRIPT = re.compile(
    rf"(?:_?[cC]ode|_?[iI]so\w{{0,4}})?{_QUOTE}?\s?[:=]\s?"
    rf"(\{{\s?{_QUOTE}(?:active|code|iso_code){_QUOTE}:\s?)?{_QUOTE}([A-Z]{{3}})\b"
)
_ACTIVE = re.compile(r"(?:active|current|selected|display|presentment|Shopify)[._-]?[cC]$")
_CODE = re.compile(r"\b[A-Z]{3}\b")
_OWN_SYMBOLS = "".join(
    sign for sign, codes in SIGNS.items() if len(sign) == len(codes) == 1 and not sign.isalpha()
)
_SIGN = (
    rf"[A-Z]{{3}}\b\$?|[A-Z][A-Za-z]{{0,2}}\$|(?:US|CA|AU|NZ|HK|(?<![^\W\d] )C) \$|[{_OWN_SYMBOLS}]"
)
_BEFORE_AMOUNT = re.compile(rf"(?<!\w)(?<![A-Za-z]-)({_SIGN})\s?(?:[$£¥]\s?)?\d")
_AFTER_AMOUNT = re.compile(rf"\d\s?(?:\$\s?)?\(?({_SIGN}|zł|Kč|Ft\b|TL\b|грн|лв)")
_PRICES_ARE_IN = re.compile(
    r"(?:rices|mounts|rix|recios|riser)\b[^.\d|]{0,50}?\b(?:in|en|i)\s+\(?\$?"
    r"((?:[\w.]+ ){1,2}[dD]ollars|(?:dollars|dólares|pesos) \w+|[A-Z]{2,3}\$|[A-Z]{3}\b)"
    r"(?!(?: [A-Z]{3}\b){2})"  # A row of codes is a switcher.
)
_CODES_OF_NAMES = {
    "u.s.": "USD",
    "us d": "USD",
    "united states": "USD",
    "américains": "USD",
    "americanos": "USD",
    "canadi": "CAD",
    "australian": "AUD",
    "zealand": "NZD",
    "nz d": "NZD",
    "singapore": "SGD",
    "hong kong": "HKD",
    "mexicanos": "MXN",
    "argentinos": "ARS",
    "chilenos": "CLP",
    "colombianos": "COP",
    "uruguayos": "UYU",
}


def ends_of(word: str, html: str) -> Iterator[int]:
    """Where each of a word's first occurrences ends. `find` is far quicker than a pattern."""
    end = 0
    for _ in range(_MAX_PLACES):
        if (start := html.find(word, end)) < 0:
            return
        yield (end := start + len(word))


def in_markup(html: str) -> set[str]:
    """Each `priceCurrency`, whether in JSON-LD, microdata or RDFa."""
    named = set()
    for end in ends_of("priceCurrency", html):
        tag = html[max(end - 120, 0) : end].rpartition("<")[2] + html[end : end + 120]
        if found := _IN_MARKUP.match(html, end) or _CONTENT.search(tag.partition(">")[0]):
            named.add(found[1].upper())
    return named & CURRENCIES


def in_scripts(html: str) -> tuple[set[str], set[str]]:
    """The currencies that scripts call the active one, and all that they name."""
    active, named = set(), set()
    for end in ends_of("urrency", html):
        if (found := _IN_SCRIPT.match(html, end)) and found[2] in CURRENCIES:
            named.add(found[2])
            if _ACTIVE.search(html, max(end - 21, 0), end - len("urrency")):
                active.add(found[2])
    return active, named


def in_switchers(selects: Iterable[LexborNode]) -> set[str]:
    """The selected option of each currency switcher."""
    named = set()
    for select in selects:
        is_switcher = "currenc" in str(select.attributes).lower()
        if is_switcher and (option := select.css_first("option[selected]")):
            named.update(_CODE.findall(f"{option.attributes.get('value')} {option.text()}"))
    return named & CURRENCIES


def in_notices(text: str) -> set[str]:
    """As in "All prices are in AUD"."""
    named: set[str] = set()
    for words in _PRICES_ARE_IN.findall(text):
        named.update(code for name, code in _CODES_OF_NAMES.items() if name in words.lower())
        named.update(_meant_by(words))
    return named


def beside_amounts(text: str) -> Counter[str]:
    """How often each has its code or its own sign there, as in "$40 CAD" and "A$40"."""
    signs = _BEFORE_AMOUNT.findall(text) + _AFTER_AMOUNT.findall(text)
    return Counter(code for sign in signs for code in _meant_by(sign))


def _meant_by(sign: str) -> tuple[str, ...]:
    codes = meanings(sign) if is_sign(sign) else ()
    return codes[:1] if len(codes) == 1 or "CAD" in codes[:1] else ()  # "C$" is seldom Nicaragua's.
