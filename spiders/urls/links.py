"""Which links are worth a request, under which URL, and how soon."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from pricelake.config.sites import Site, urls_of
from pricelake.core import urls
from pricelake.core.page_numbers import page_number, without_page_one
from pricelake.core.url_rules import Rule, page_key
from pricelake.spiders.urls import kinds
from pricelake.spiders.urls.hosts import OwnHosts
from pricelake.spiders.urls.parameters import changes_view, name_of, switches

# Not "it", "id" or "no", which also name departments and items. A page's hreflang adds those.
_LANGUAGE = re.compile(r"(en|de|fr|es|nl|pt|pl|sv|da|fi|cs|ru|tr|ja|zh|ko|ar)([_-][a-z]{2})?")


class Rank(IntEnum):
    """Lower ranks are fetched first, so that a small budget is spent on offers."""

    START = 0
    PRODUCT = 1
    SITEMAP = 2
    CATEGORY = 3
    OTHER = 4
    UNLIKELY = 5
    SPARE = 6


@dataclass(frozen=True, slots=True)
class Link:
    url: str
    key: str
    """What all URLs of one page share."""
    rank: Rank


def _prefix(url: str) -> str:
    return urlsplit(url).path.lstrip("/").partition("/")[0].lower()


class Links:
    def __init__(
        self, site: Site, rules: Sequence[Rule] = (), meet: Callable[[str], object] = str
    ) -> None:
        """`meet` hears of each URL worth a request, though `rules` may spare it."""
        self._rules, self._meet = rules, meet
        self._hosts = OwnHosts.of(site)
        self._exclude, self._store = site.exclude, urls_of(site)
        queries = (urlsplit(urls.normalise(url) or "").query for url in site.start_urls)
        self._named_pairs = [pair for query in queries for pair in query.split("&")]
        # A currency, language or store chosen in a start URL must hold on every page.
        self._choices = {name_of(pair): pair for pair in self._named_pairs if self._switches(pair)}
        self._origins: dict[str, str] = {}
        self._page_sizes: set[str] = set()
        self._language = site.locale[:2] if site.locale else None
        self._own_prefixes = {_prefix(url) for url in site.start_urls}
        self._other_prefixes: set[str] = set()
        # Menus repeat on every page.
        self._judge = lru_cache(maxsize=4096)(self._judge_afresh)

    def settle(self, url: str, document: LexborHTMLParser | None) -> None:
        """Learn from where a start URL led: how the shop spells its host, and which edition."""
        parts = urlsplit(url)
        self._origins[urls.site_of(url)] = f"{parts.scheme}://{parts.netloc}"
        self._own_prefixes.add(_prefix(url))
        self._judge.cache_clear()
        if document and (language := declared_language(document)):
            self._language = language[:2].lower()
        for node in document.css("[hreflang][href]") if document else ():
            target = urls.absolute(node.attributes["href"] or "", url)
            if target and re.fullmatch(r"[a-z]{2}([_-][a-z]{2})?", _prefix(target)):
                self._other_prefixes.add(_prefix(target))

    def tell_apart(self, page_sizes: Iterable[str]) -> None:
        """Give pages with these parameters, such as "limit=96", keys of their own."""
        self._page_sizes.update(set(page_sizes).difference(self._named_pairs))
        self._judge.cache_clear()

    def page_size(self, url: str) -> str | None:
        """The one of those parameters that `url` has."""
        return min(self._page_sizes.intersection(url.partition("?")[2].split("&")), default=None)

    @property
    def keying(self) -> str:
        """All that `key` depends on. When it changes, the site's history is made anew."""
        rule_ids = [rule.id for rule in self._rules]
        parameters = sorted({*self._store.parameters, *self._page_sizes})
        return repr((self._named_pairs, rule_ids, *parameters))

    def key(self, url: str) -> str:
        plain = self._default_view(urls.normalise(url) or url, keep=self._page_sizes)
        return page_key(self._rules, plain).partition("://")[2].removeprefix("www.")

    def shuns(self, url: str) -> bool:
        """Whether it is a trap, or the site file excludes it."""
        return kinds.is_trap(url) or self._excludes(url)

    def leaves_store(self, url: str) -> bool:
        """Whether it may show the prices of another of the shop's stores."""
        given = {name_of(pair): pair for pair in urlsplit(url).query.split("&")}
        names = self._store.parameters & self._choices.keys()
        is_unchosen = any(given.get(name) != self._choices[name] for name in names)
        return is_unchosen or self._store.is_elsewhere(url)

    def link(self, href: str, base: str) -> Link | None:
        """Where a URL found at `base` leads. None if that is not worth a request."""
        target = href if href.startswith(urls.ROOTED) else urls.absolute(href, base)
        return self._judge(target, urls.root(base), page_number(base) or 1) if target else None

    def next_page(self, href: str, base: str) -> Link | None:
        """Where a reader says that a listing goes on. That may be a search, and is not tidied."""
        url = urls.normalise(href, base)
        if not url or len(url) > urls.MAX_LENGTH or url not in self._hosts or self._excludes(url):
            return None
        if self.leaves_store(url):
            url = self._default_view(url, keep_order=True)
        self._meet(url)
        return Link(url, self.key(url), Rank.CATEGORY)

    def on_page(
        self, document: LexborHTMLParser, url: str, *, but: Container[str] = ()
    ) -> Iterator[Link]:
        """Each URL once, as its first link has it, `but` for those with these keys."""
        nodes = document.css("a[href], area[href], link[rel=next][href], base[href]")
        bases = [node for node in nodes if node.tag == "base"]
        base_url = (bases and urls.absolute(bases[0].attrs["href"] or "", url)) or url
        page, root = page_number(url) or 1, urls.root(base_url)
        met: set[str] = set()
        for node in [node for node in nodes if node.tag != "base"] if bases else nodes:
            href = node.attrs["href"] or ""
            target = href if href.startswith(urls.ROOTED) else urls.absolute(href, base_url)
            link = target and self._judge(target, root, page)
            if link and link.key not in but and link.url not in met:
                met.add(link.url)
                pictured = link.rank is Rank.OTHER and any(n.tag == "img" for n in node.traverse())
                yield Link(link.url, link.key, Rank.PRODUCT) if pictured else link

    def _switches(self, pair: str) -> bool:
        return switches(pair) or name_of(pair) in self._store.parameters

    def _excludes(self, url: str) -> bool:
        return any(pattern.search(url) for pattern in self._exclude)

    def _judge_afresh(self, href: str, root: str, from_page: int) -> Link | None:
        url = urls.normalise(href, root)
        if url and from_page > 1 and page_number(url) is None:  # The same on all of a listing.
            return self._judge(href, root, 1)
        if not url or len(url) > urls.MAX_LENGTH or url not in self._hosts:
            return None
        if self.shuns(url) or self._other_edition(url):
            return None
        parts = urlsplit(url)
        if origin := self._origins.get(urls.site_of(url)):
            url = origin + url.removeprefix(f"{parts.scheme}://{parts.netloc}")
        # Seen from further on, page=1 is the bare listing. From there, it may be the second page.
        if from_page > 1:
            url = without_page_one(url)
        # A link to a later page carries the listing's own order, which the shop may need.
        onward = (page_number(url) or 0) > from_page
        url = self._default_view(url, keep_order=onward)
        self._meet(url)
        return Link(url, self.key(url), _rank(url))

    def _default_view(
        self, url: str, *, keep_order: bool = False, keep: Container[str] = ()
    ) -> str:
        """The URL less what sorts, filters or switches it."""
        path, _, query = url.partition("?")
        pairs = [
            pair
            for pair in query.split("&")
            if pair and not self._switches(pair)
            if pair in self._named_pairs or keep_order or pair in keep or not changes_view(pair)
        ]
        query = "&".join(sorted([*pairs, *self._choices.values()], key=name_of))
        return f"{path}?{query}" if query else path

    def _other_edition(self, url: str) -> bool:
        """Whether it is under another language or country than the start, such as /fr-ca/."""
        prefix = _prefix(url)
        if prefix in self._own_prefixes or prefix == self._language:
            return False
        if prefix in self._other_prefixes:
            return True
        if not _LANGUAGE.fullmatch(prefix):
            return False
        started_in_one = any(_LANGUAGE.fullmatch(own) for own in self._own_prefixes)
        return started_in_one or self._language not in (None, prefix[:2])


def declared_language(document: LexborHTMLParser) -> str | None:
    root = document.css_first("html[lang]")
    return root.attributes["lang"] if root else None


def _rank(url: str) -> Rank:
    if kinds.looks_like_prose(url):
        return Rank.UNLIKELY
    if page_number(url) is not None:
        return Rank.CATEGORY
    if kinds.looks_like_product(url):
        return Rank.PRODUCT
    if "?" in url:
        return Rank.UNLIKELY
    return Rank.CATEGORY if kinds.looks_like_category(url) else Rank.OTHER
