"""Where a listing goes on. Each sign that a link is "next" adds to its URL's score."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from urllib.parse import urlsplit

from selectolax.lexbor import LexborNode

from pricelake.core import urls
from pricelake.core.page_numbers import page_number, page_numbers
from pricelake.spiders.extraction.class_names import marks
from pricelake.spiders.extraction.lines import ancestors
from pricelake.spiders.extraction.listing.product_links import MAX_LINKS
from pricelake.spiders.extraction.page import HtmlPage

_WEIGHTS = {"rel": 4, "words": 3, "number": 3, "url": 2, "arrow": 2, "class": 2, "pager": 1}
_ENOUGH = 3
_URL_ATTRIBUTES = ("href", "data-href", "data-url", "data-next-url", "data-next-page", "data-next")
_LINKS = ", ".join(["a[href]", "link[rel~=next]", *(f"[{name}]" for name in _URL_ATTRIBUTES[1:])])

_NEXT = re.compile(
    r"(?:go to |zur |page |p[aá]gina |strona )?(?:the )?"
    r"(?:next|weiter|vor(?:wärts)?|nächste[rn]?|suivante?s?|siguientes?|seguinte|próxim[ao]"
    r"|successiv[ao]|avanti|prossima|volgende|nästa|neste|næste|seuraava|järgmine|następn[ay]|dalej"
    r"|další|ďalšia|naslednja|sljedeća|következő|următoare?a?|înainte|sonraki|ileri|επόμεν[ηο]"
    r"|след(?:ующ\w+)?|далее|дальше|впер[её]д|наступна|далі|следваща|التالي|הבא|بعدی|berikutnya"
    r"|selanjutnya|tiếp|trang sau|ถัดไป|다음|次へ?|次の?ページへ?|次の\d+件|下一?[页頁]|后页)"
    r"(?: \d+)?(?: (?:page|seite|p[aá]gina|sida|side|sivu|strona|stránka|sayfa|страница|сторінка"
    r"|페이지|results|products|items|posts|entries))?(?: \d+)?"
)
_MORE = re.compile(
    r"(?:load|show|view|see)(?: \d+)? more(?: products| items| results)?|more(?: \w+){1,2}"
    r"|(?:mehr|weitere)(?: produkte| artikel)? (?:laden|anzeigen)|(?:voir|afficher|charger) plus"
    r"(?: de produits)?|(?:ver|cargar|mostrar|carregar) (?:más|mais)|(?:carica|mostra) altr[io]"
    r"|(?:toon|laad) meer|meer laden|visa fler|pokaż więcej|(?:показать|загрузить) ещ[её]"
    r"|もっと見る|加载更多|more"
)
_DIGIT = re.compile(r"\d")
_ARROW = re.compile(r"[>›»→⟩〉❯▶►＞]|>>|-+>")
_NEXT_CLASS = re.compile(
    r"\bnext(?:page|link|btn)?\b|\b(?:pag\w+|btn)next\b|\bload ?more\b|\bforward\b"
)
_ELSEWHERE = re.compile(r"\b(?:prev|previous|disabled|carousel|slider?|slick|swiper|calendar)\b")
_CHOICES = re.compile(r"\b(?:filters?|facets?|sizes?)\b")
_CALENDAR = re.compile(r"calendar|date ?picker")
_PAGER = re.compile(r"pagina|pager|paging|\bpage ?(?:nav|num|link|list|item)|\bpages\b")
_CURRENT = re.compile(r"\b(?:current|active|selected|cur|on)\b")
_DAY = re.compile(r"[=/]20\d\d([-/]?)(?:0[1-9]|1[0-2])\1[0-3]\d/?$")
_MONTH = re.compile(r"[=/]20\d\d[-/](?:0[1-9]|1[0-2])/?(?:&|$)")


def next_page(page: HtmlPage) -> str | None:
    """The URL of the page after this one, on the same host."""
    signs: dict[str, set[str]] = defaultdict(set)
    for link in page.document.css(_LINKS)[:MAX_LINKS]:
        found = set(_signs(link, page))
        if found and (url := _target(link, page)):
            signs[url] |= found
    scores = {url: _score(url, found, page) for url, found in signs.items()}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= _ENOUGH else None


def _score(url: str, signs: set[str], page: HtmlPage) -> int:
    theirs, ours = page_number(url), page_number(page.url)
    if page_numbers(url)[1:] == [ours]:  # From "?p=55" to "?p=55&page=2": 55 was an id.
        ours = None
    if theirs is not None and ours is not None and theirs <= ours:
        return 0
    if _MONTH.search(url) and theirs is None:  # A calendar's "next" never ends.
        return 0
    if theirs == (ours or 1) + 1:
        signs = signs | {"url"}
    elif "more" in signs and theirs is not None:
        signs = signs | {"pager"}
    return sum(_WEIGHTS.get(sign, 1) for sign in signs)


def _signs(link: LexborNode, page: HtmlPage) -> Iterator[str]:
    given = link.attributes
    text = " ".join(link.text(separator=" ")[:2000].split()).lower()
    if "next" in (given.get("rel") or "").lower().split():
        yield "rel"
    if len(text) > 40 or link.tag == "link":
        return
    picture = None if text else link.css_first("img[alt]")
    labels = [text, given.get("aria-label"), given.get("title"), picture and picture.attrs["alt"]]
    inside = [] if text else list(islice(link.iter(), 1))
    near = " ".join(map(marks, [*islice(ancestors(link), 2), *inside]))
    found = _in_words(near, text, *filter(None, labels))
    if link.tag == "a" and _follows_current(link, text, page):
        found += ("number",)
    is_bare = not text and "right" in near
    if (is_bare or found) and not _ELSEWHERE.search(marks(link)):
        yield from found
        if any(_PAGER.search(marks(node)) for node in islice(ancestors(link), 5)):
            yield "pager"


@lru_cache(maxsize=4096)  # Menus repeat on every page.
def _in_words(near: str, text: str, *labels: str) -> tuple[str, ...]:
    """The signs in a link's text and labels, and in the `marks` that are `near` it."""
    words = [" ".join(re.findall(r"\w+", label.lower())) for label in labels]
    found = {
        "words": any(map(_NEXT.fullmatch, words)),
        "more": any(map(_MORE.fullmatch, words)),
        "arrow": _ARROW.fullmatch(text),
        "class": _NEXT_CLASS.search(near),
    }
    return tuple(sign for sign, holds in found.items() if holds)


def _follows_current(link: LexborNode, text: str, page: HtmlPage) -> bool:
    """Whether a numbered link comes straight after the pager's number for this page."""
    number = _number(text) if _DIGIT.search(text) else None
    if number is None or number < 2:
        return False
    for node in islice(ancestors(link), 3):
        if _CHOICES.search(marks(node)):
            return False
        before = node.prev
        while before is not None and not re.search(r"\w", before.text()):
            before = before.prev
        if before is not None:
            last = " ".join(before.text(separator=" ").split()).lower()
            return _number(last) == number - 1 and _is_current(before, page) and not _is_day(link)
    return False


def _is_day(link: LexborNode) -> bool:
    """In a calendar, a day with no link looks like a pager's current page."""
    href = link.attributes.get("href") or ""
    if page_number(href) is not None:
        return False
    around = map(marks, islice(ancestors(link), 5))
    return bool(_DAY.search(href)) or any(map(_CALENDAR.search, around))


def _number(text: str) -> int | None:
    found = re.fullmatch(r"(?:(?:[\w' ]* )?pages?:? )?\W*(\d{1,5})\W*(?:current\W*)?", text[-60:])
    return int(found[1]) if found else None


def _is_current(node: LexborNode, page: HtmlPage) -> bool:
    link = node.css_first("a[href]") if node.is_element_node else None
    if link is None or "aria-current" in link.attributes:
        return True
    return _target(link, page) is None or bool(_CURRENT.search(f"{marks(node)} {marks(link)}"))


def _target(link: LexborNode, page: HtmlPage) -> str | None:
    given = link.attributes
    hrefs = (given.get(name) or "" for name in _URL_ATTRIBUTES)
    href = next((one for one in hrefs if re.search(r"^[^#]*[/?.=-]", one) or "page" in one), None)
    url = (page.link(href) or "").partition("#")[0]
    if not url or urls.site_of(url) != urls.site_of(page.url):
        return None
    if urls.normalise(url) == urls.normalise(page.url):
        return None
    parts = urlsplit(url)
    return url if parts.query or parts.path != "/" else None
