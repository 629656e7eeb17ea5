"""An HTML reply, parsed once, with what it says about itself."""

import re
import weakref
from collections.abc import Mapping
from datetime import datetime
from functools import cached_property

import stringzilla
from selectolax.lexbor import LexborNode

from pricelake.core import urls
from pricelake.core.html_parser import parse_html
from pricelake.core.money import Money, find_money
from pricelake.core.text import tidy
from pricelake.spiders.extraction import shop_country
from pricelake.spiders.extraction.currency_evidence import Clue, CurrencyEvidence

_KEPT = ("script", "style", "h1", "select")
_NOTED = f"meta, title, base, link[rel=canonical], {','.join(_KEPT)}"
_ONE_CLASS = re.compile(r"\s*\w*\.([\w-]+)\s*")


class HtmlPage:
    def __init__(
        self,
        html: str,
        url: str,
        *,
        locale: str | None = None,
        currency: str | None = None,
        shop_clues: Mapping[Clue, int] = {},
        utf8: bytes | None = None,
        at: datetime | None = None,
    ) -> None:
        """`utf8` is the same HTML as bytes, which spares the parser from encoding it."""
        self.html, self._utf8 = html, utf8
        self.url = urls.absolute(url) or ""
        self.at = at
        """When it was fetched. None is now."""
        self.locale = locale
        self.given_currency = currency
        # A cycle would keep each page's megabytes until the collector next runs.
        self.currency_evidence = CurrencyEvidence(weakref.proxy(self), shop_clues)
        self.document = parse_html(utf8 or html)
        self.meta: dict[str, str] = {}
        """The first value of each <meta>, and of <base> and the canonical link."""
        self.title = ""
        self.elements: dict[str, list[LexborNode]] = {tag: [] for tag in _KEPT}
        self.microdata = self.document.css(":is([itemprop], [itemscope])")
        self._links: dict[str, str | None] = {}
        self._amounts: dict[str, list[Money]] = {}
        for node in self.document.css(_NOTED):
            self._note(node)

    def _note(self, node: LexborNode) -> None:
        if (tag := node.tag) in _KEPT:
            self.elements[tag].append(node)
        elif tag == "title":
            self.title = self.title or tidy(node.text()[:500]) or ""
        elif (given := node.attributes).get("rel") == "canonical" or tag != "link":
            key = given.get("property") or given.get("name") or given.get("rel") or tag or ""
            if value := given.get("content") or given.get("href"):
                self.meta.setdefault(key.lower(), value.strip())

    def has(self, text: str) -> bool:
        """Whether the HTML holds this text. Its bytes are the quicker to search."""
        return bool(stringzilla.contains(self._utf8, text)) if self._utf8 else text in self.html

    def link(self, href: str | None) -> str | None:
        """Where a link on this page leads."""
        if href and href not in self._links:
            self._links[href] = urls.absolute(href, self._base or None)
        return self._links[href] if href else None

    def is_own(self, url: str) -> bool:
        """Whether an absolute URL is this page's, in any variant."""
        if _path(url) not in self._own_paths:
            return False
        theirs = urls.item_parameters(url)
        return not theirs or any(theirs <= urls.item_parameters(own) for own in self._own_urls)

    def money_in(self, text: str) -> list[Money]:
        """The numbers in this page's text, with their currencies."""
        if text not in self._amounts:
            found = find_money(
                text,
                locale=self.locale,
                currency=self.given_currency,
                country=self.place,
                settle=self.currency_of,
            )
            self._amounts[text] = list(found)
        return self._amounts[text]

    def signed_money_in(self, text: str) -> list[Money]:
        return [money for money in self.money_in(text) if money.sign]

    def first_money_in(self, text: str) -> Money | None:
        """The first number with a currency sign, else the first of all."""
        return min(self.money_in(text), key=lambda money: not money.sign, default=None)

    @cached_property
    def canonical_url(self) -> str:
        link = self.link(self.meta.get("canonical"))
        # A theme that points every page at the home page would make all products one.
        return link if link and (_path(link) or urls.item_parameters(link)) else self.url

    def currency_clue(self, sign: str | None) -> Clue | None:
        """How a sign, or a bare number, is settled by this page's clues and its shop's."""
        return self.currency_evidence.clue_for(sign)

    def currency_of(self, sign: str | None) -> str | None:
        clue = self.currency_clue(sign)
        return clue.currency if clue else None

    @property
    def currency(self) -> str | None:
        """The currency of a number with no sign."""
        return self.currency_of(None)

    @cached_property
    def clues(self) -> frozenset[Clue]:
        """All that this page tells of its currency. Finding it takes a search of the text."""
        return self.currency_evidence.all()

    @cached_property
    def language(self) -> str:
        """The page's own language tag, in lower case."""
        root = self.document.root
        return ((root.attributes.get("lang") or "") if root else "")[:12].lower()

    @cached_property
    def place(self) -> str | None:
        """The shop's country or locale. Themes say en-US everywhere, so the URL goes first."""
        if self.locale and not self.locale.startswith("en"):
            return self.locale
        section = shop_country.of_section(self.url, self.language[:2])
        return section or shop_country.of_domain(self.url) or self.locale or self.language or None

    @cached_property
    def scripts(self) -> list[str]:
        """The text of each script that is not markup."""
        found = self.elements["script"]
        return [one.text() for one in found if "ld+json" not in (one.attrs.get("type") or "")]

    @cached_property
    def struck_classes(self) -> set[str]:
        """Classes that the page's own <style> crosses out. Their names are often only hashes."""
        found = set()
        for style in self.elements["style"]:
            for before in style.text().split("line-through")[:-1]:
                selectors = before.rpartition("{")[0][-300:].rpartition("}")[2].split(",")
                found |= {rule[1] for one in selectors if (rule := _ONE_CLASS.fullmatch(one))}
        return found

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
