"""Which currency a shared sign such as "$" means, by the clues on a page and on its shop."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pricelake.core.currencies import CURRENCIES, home_currency, meanings
from pricelake.spiders.extraction import named_currencies, shop_country

SIGN = "the sign beside the prices"
TAGS = "the pages' tags"
SITE_FILE = "the site file"
MARKUP = "the pages' markup"
SCRIPTS = "the pages' scripts"
SWITCHER = "the pages' currency switcher"
NOTICE = "a notice on the pages"
CODE = "a code or sign beside the prices"
LOCALE = "the site file's locale"
SECTION = "the country in the pages' URLs"
DOMAIN = "the shop's domain"
HREFLANG = "the pages' hreflang links"
REGION = "the country in the pages' language tag"
ODD_CODE = "a code beside a few of the prices"
ADDRESS = "the shop's address or phone number"
TAX = "the tax that the pages name"
LANGUAGE = "the pages' language"
GUESS = "a guess, as nothing points to another country"

RANKS = {
    TAGS: 13,
    SITE_FILE: 12,
    MARKUP: 11,
    SCRIPTS: 10,
    SWITCHER: 10,
    NOTICE: 9,
    CODE: 8,
    LOCALE: 7,
    SECTION: 6,
    DOMAIN: 5,
    HREFLANG: 4,
    REGION: 3,
    ODD_CODE: 3,
    ADDRESS: 3,
    TAX: 2,
    LANGUAGE: 1,
    SIGN: 0,
    GUESS: 0,
}
"""A source overrules those of a lower rank."""

_STRONG = RANKS[SECTION]
"""From this rank up, a clue is about its page's prices, and not only about where the shop is."""
_STRAY = 20
"""A clue is an accident if its rival is on this many times as many pages."""
_MAX_TEXT = 40_000
_COUNTRIES_OF_LANGUAGES = {
    "en": "",
    "es": "MX AR CL CO US",
    "fr": "CA US",
    "ru": "RU MD",
    "zh": "CN HK SG",
    "zh-hant": "TW HK",
}
"""Where a language is written beside a shared sign, if that is not just its home."""
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3}(?:-hant)?)(?:-[a-z]{4})?(?:-([a-z]{2}))?(?:-|$)")


@dataclass(frozen=True)
class Clue:
    currency: str
    source: str
    """One of `RANKS`, worded to follow "from"."""


class Page(Protocol):
    """What is read of an `HtmlPage`, whose module imports this one."""

    html: str
    url: str
    locale: str | None
    given_currency: str | None
    document: LexborHTMLParser
    meta: dict[str, str]
    elements: dict[str, list[LexborNode]]

    @property
    def canonical_url(self) -> str: ...
    @property
    def language(self) -> str: ...
    @property
    def place(self) -> str | None: ...
    @property
    def clues(self) -> frozenset[Clue]: ...


def clues_on(page: Page) -> frozenset[Clue]:
    """All that one page tells of the currency that its prices are in."""
    return page.clues


def settled(sign: str | None, clues: Mapping[Clue, int]) -> Clue | None:
    """What a sign, or a bare number, means in a shop where so many pages gave each clue."""
    fitting = {clue: clues[clue] for clue in _fitting(sign, clues) if clues[clue] > 0}
    most = max((pages for clue, pages in fitting.items() if _is_strong(clue)), default=0)
    # One contact page may hold the only address, so only strong clues can be strays.
    kept = [c for c, pages in fitting.items() if not _is_strong(c) or pages * _STRAY > most]
    best = _best(sign, kept)
    strong = {clue: fitting[clue] for clue in kept if _is_strong(clue)}
    if not best or not strong:
        return best
    support = max((n for clue, n in strong.items() if clue.currency == best.currency), default=0)
    sources = {clue.source for clue in strong if clue.currency == best.currency}
    for rival, pages in strong.items():
        # A page is overruled by its own better clue, but these cannot all be such pages.
        is_apart = pages > support or rival.source in sources or _rank(rival) >= _rank(best)
        if rival.currency != best.currency and is_apart:
            return None
    return best


class CurrencyEvidence:
    """One page's clues. They are looked for cheapest first, and only until a sign is settled."""

    def __init__(self, page: Page, shop_clues: Mapping[Clue, int]) -> None:
        self._page = page
        self._shop_clues = shop_clues
        self._found: list[frozenset[Clue]] = []
        self._settled: dict[str | None, Clue | None] = {}

    @property
    def seen(self) -> frozenset[Clue]:
        return frozenset[Clue]().union(*self._found)

    @property
    def unsure(self) -> frozenset[tuple[str | None, str | None]]:
        """The shared signs asked for that no strong clue of the page's own has settled."""
        own = self.seen | _clues(SITE_FILE, [self._page.given_currency])
        return frozenset(
            (sign, clue.currency if clue else None)
            for sign, clue in self._settled.items()
            if len(meanings(sign)) != 1 and not (clue and clue in own and _is_strong(clue))
        )

    def all(self) -> frozenset[Clue]:
        return self._up_to(len(_SEARCHES))

    def clue_for(self, sign: str | None) -> Clue | None:
        if sign not in self._settled:
            self._settled[sign] = self._settle(sign)
        return self._settled[sign]

    def _settle(self, sign: str | None) -> Clue | None:
        if sign is not None and len(meanings(sign)) < 2:
            return _best(sign, ())
        given = _clues(SITE_FILE, [self._page.given_currency])
        for searches in range(1, len(_SEARCHES)):
            own = self._up_to(searches) | given
            if (best := _best(sign, own)) and _rank(best) >= RANKS[SCRIPTS]:
                return best
        if (shop := self._of_shop(sign)) and all(
            clue.currency == shop.currency for clue in _fitting(sign, own) if _is_strong(clue)
        ):
            return shop
        own = self.all() | given
        if any(map(_is_strong, _fitting(sign, own))):
            return _best(sign, own)
        return settled(sign, dict.fromkeys(own, 1) | self._shop)

    def _of_shop(self, sign: str | None) -> Clue | None:
        """What the shop's clues say, if that is firm enough to leave this page's text unread."""
        clue = settled(sign, self._shop)
        return clue if clue and _rank(clue) >= RANKS[ADDRESS] else None

    @cached_property
    def _shop(self) -> dict[Clue, int]:
        """The shop's clues, without those of its parts for other countries."""
        own = self._up_to(1)
        sections = {clue for clue in self._shop_clues if clue.source == SECTION}
        elsewhere = {clue.currency for clue in sections} - {
            clue.currency for clue in own if clue.source in (SECTION, DOMAIN)
        }
        return {c: pages for c, pages in self._shop_clues.items() if c.currency not in elsewhere}

    def _up_to(self, searches: int) -> frozenset[Clue]:
        for search in _SEARCHES[len(self._found) : searches]:
            self._found.append(frozenset(search(self._page)))
        return frozenset[Clue]().union(*self._found[:searches])


def _best(sign: str | None, clues: Iterable[Clue]) -> Clue | None:
    """The clue of the highest rank. Lower ones choose among equals, but a guess does not."""
    codes = meanings(sign)
    if len(codes) == 1:
        return Clue(codes[0], SIGN)
    ranked = sorted(_fitting(sign, clues), key=lambda clue: (-_rank(clue), clue.source))
    if not ranked:
        return Clue("GBP", SIGN) if "GBP" in codes else None
    left = {clue.currency for clue in ranked if _rank(clue) == _rank(ranked[0])}
    for rank in sorted({_rank(clue) for clue in ranked if clue.source != GUESS}, reverse=True):
        left = left & {clue.currency for clue in ranked if _rank(clue) == rank} or left
    return next(clue for clue in ranked if clue.currency in left) if len(left) == 1 else None


def _fitting(sign: str | None, clues: Iterable[Clue]) -> list[Clue]:
    """A bare number could be in any currency, so an address or a language is too little for it."""
    if sign is None:
        return [clue for clue in clues if _rank(clue) >= RANKS[DOMAIN]]
    codes = meanings(sign)
    return [clue for clue in clues if clue.currency in codes]


def _rank(clue: Clue) -> int:
    return RANKS[clue.source]


def _is_strong(clue: Clue) -> bool:
    return _rank(clue) >= _STRONG


def _in_tags_and_url(page: Page) -> Iterator[Clue]:
    tags = (f"{prefix}:price:currency" for prefix in ("product", "og", "og:product"))
    stated = next(filter(None, map(page.meta.get, tags)), "")
    yield from _clues(TAGS, [stated.upper()])
    yield from _of_countries(DOMAIN, [shop_country.of_domain(page.url)])
    yield from _of_countries(SECTION, [shop_country.of_section(page.url, page.language[:2])])
    if page.locale and page.place == page.locale and _language_and_region(page.locale)[1]:
        yield from _of_countries(LOCALE, [page.locale])


def _in_markup(page: Page) -> Iterable[Clue]:
    return _clues(MARKUP, named_currencies.in_markup(page.html))


def _in_scripts(page: Page) -> Iterator[Clue]:
    active, named = named_currencies.in_scripts(page.html)
    yield from _clues(SCRIPTS, _if_one(active or named))
    yield from _clues(SWITCHER, _if_one(named_currencies.in_switchers(page.elements["select"])))


def _in_text(page: Page) -> Iterator[Clue]:
    pieces = _text(page)
    text = pieces.replace("\t", " ")
    yield from _clues(NOTICE, named_currencies.in_notices(text))
    codes = named_currencies.beside_amounts(pieces)
    amounts = max(codes.total(), text.count("$") + text.count("£"))
    for code, count in codes.items():  # One "US$50" among many "$" may be there to differ.
        yield Clue(code, CODE if 3 * count >= amounts else ODD_CODE)
    yield from _of_countries(ADDRESS, shop_country.of_addresses(text))
    yield from _of_countries(TAX, shop_country.of_tax_words(text))
    yield from _of_countries(HREFLANG, _own_hreflang_regions(page))
    tags = [page.locale or "", page.language, page.meta.get("og:locale", "")]
    yield from _of_countries(REGION, map(_telling_region, tags))
    language = _language_and_region(next(filter(None, tags), ""))[0]
    if language in ("", "en"):
        language = shop_country.language_of(text) or language
    if language in ("en", "fr"):  # Mexico and Argentina write their own numbers in the same way.
        yield from _of_countries(ADDRESS, shop_country.of_area_codes(text))
    yield from _of_countries(LANGUAGE, _COUNTRIES_OF_LANGUAGES.get(language, language).split())
    if language or page.place:
        yield Clue("USD", GUESS)


_SEARCHES = (_in_tags_and_url, _in_markup, _in_scripts, _in_text)


def _text(page: Page) -> str:
    """The page's short texts, with its footer. Long ones are scripts, styles and prose.

    Tabs part them, so that "Vitamin C" above "$12" is not read as "C $12".
    """
    body = page.document.body
    pieces = body.text(separator="\0", strip=True, skip_empty=True).split("\0") if body else []
    text = "\t".join(one for one in pieces if 0 < len(one) < 400 and not ("{" in one or "=" in one))
    if len(text) > _MAX_TEXT:
        text = f"{text[: _MAX_TEXT // 2]} {text[-_MAX_TEXT // 2 :]}"
    return text.replace("\u00a0", " ")


def _own_hreflang_regions(page: Page) -> set[str]:
    links = page.document.head.css("link[hreflang]") if page.document.head else []
    own = (page.url, page.canonical_url)
    tags = {one.attrs["hreflang"] or "" for one in links if one.attrs.get("href") in own}
    if len({_language_and_region(tag)[1] for tag in tags} - {None}) > 1:
        return set()  # One page for many countries.
    return {region for tag in tags if (region := _telling_region(tag))}


def _language_and_region(tag: str) -> tuple[str, str | None]:
    found = _LANGUAGE_TAG.match(tag.lower().replace("_", "-"))
    return (found[1], found[2] and found[2].upper()) if found else ("", None)


def _telling_region(tag: str) -> str | None:
    """Themes say en-US and ro-RO everywhere, so a language's own home tells nothing."""
    language, region = _language_and_region(tag)
    return region if home_currency(region) != home_currency(language) else None


def _if_one(named: set[str]) -> set[str]:
    """A list of many is what the shop offers, not what this page shows."""
    return named if len(named) == 1 else set()


def _of_countries(source: str, places: Iterable[str | None]) -> set[Clue]:
    return _clues(source, map(home_currency, places))


def _clues(source: str, codes: Iterable[str | None]) -> set[Clue]:
    return {Clue(code, source) for code in codes if code and code in CURRENCIES}
