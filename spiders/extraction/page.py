"""An HTML reply, parsed once, with what it says about itself."""

import re
from functools import cached_property
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lake import urls
from lake.money import CURRENCIES, Money, find_money
from lake.text import tidy

_STATED_CURRENCY = re.compile(
    r"""urrency(?:_?[cC]ode|_?[iI]so\w{0,4})?\\?["']?\s?[:=]\s?(?:\{"active":)?\\?["']([A-Z]{3})\b"""
)
_PATH_LOCALE = re.compile(r"/[a-z]{2}[-_]([a-zA-Z]{2})(?:/|$)")
_SOLD_WORLDWIDE = frozenset({"AI", "CC", "CO", "EU", "FM", "GG", "IO", "LY", "ME", "TO", "TV"})


class Page:
    def __init__(
        self, html: str, url: str, *, locale: str | None = None, currency: str | None = None
    ) -> None:
        self.html = html
        self.url = urls.absolute(url) or ""
        self.locale = locale
        self.given_currency = currency
        self.document = LexborHTMLParser(html)
        self.meta: dict[str, str] = {}
        """The first value of each <meta>, and of <base> and the canonical link."""
        self.title = ""
        self.scripts: list[LexborNode] = []
        for node in self.document.css("meta, title, script, base, link[rel=canonical]"):
            self._note(node)

    def _note(self, node: LexborNode) -> None:
        if node.tag == "script":
            self.scripts.append(node)
        elif node.tag == "title":
            self.title = self.title or tidy(node.text()[:500]) or ""
        else:
            given = node.attributes
            key = given.get("property") or given.get("name") or given.get("rel") or node.tag or ""
            if value := given.get("content") or given.get("href"):
                self.meta.setdefault(key.lower(), value.strip())

    def link(self, href: str | None) -> str | None:
        """Where a link on this page leads."""
        return urls.absolute(href, self._base or None) if href else None

    def is_own(self, url: str) -> bool:
        """Whether an absolute address is this page's, in any variant."""
        if _path(url) not in self._own_paths:
            return False
        theirs = _identifying_query(url)
        return not theirs or any(theirs <= _identifying_query(own) for own in self._own_urls)

    def money_in(self, text: str) -> list[Money]:
        """The numbers in this page's text, with their currencies."""
        hints = {"locale": self.locale, "currency": self.currency, "country": self.place}
        return list(find_money(text, **hints))

    @cached_property
    def canonical_url(self) -> str:
        link = self.link(self.meta.get("canonical"))
        # A theme that points every page at the home page would make all products one.
        return link if link and (_path(link) or _identifying_query(link)) else self.url

    @cached_property
    def currency(self) -> str | None:
        """The currency in the page's tags, else the given one, else the only one in scripts."""
        stated = self.meta.get("product:price:currency") or self.meta.get("og:price:currency") or ""
        if stated.upper() in CURRENCIES:
            return stated.upper()
        named = set(_STATED_CURRENCY.findall(self.html)) & CURRENCIES
        return self.given_currency or (named.pop() if len(named) == 1 else None)

    @cached_property
    def place(self) -> str | None:
        """The shop's country or locale. Themes say en-US everywhere, so the address goes first."""
        if self.locale and not self.locale.startswith("en"):
            return self.locale
        address = urlsplit(self.url)
        ending = (address.hostname or "").rpartition(".")[2].upper()
        if in_path := _PATH_LOCALE.match(address.path):
            return in_path[1].upper()
        if len(ending) == 2 and ending.isalpha() and ending not in _SOLD_WORLDWIDE:
            return "GB" if ending == "UK" else ending
        root = self.document.root
        language = (root.attributes.get("lang") or "") if root else ""
        return self.locale or language[:12].lower() or None

    @cached_property
    def _base(self) -> str:
        return urls.absolute(self.meta.get("base", ""), self.url or None) or self.url

    @cached_property
    def _own_urls(self) -> set[str]:
        return {self.url, self.canonical_url}

    @cached_property
    def _own_paths(self) -> set[str]:
        return {_path(url) for url in self._own_urls}


def _path(url: str) -> str:
    return url.partition("#")[0].partition("?")[0].partition("//")[2].partition("/")[2].rstrip("/")


def _identifying_query(url: str) -> set[str]:
    if "?" not in url:
        return set()
    query = (urls.normalise(url) or "").partition("?")[2]
    return set(query.split("&")) - {"", *urls.variant_query(url).split("&")}
