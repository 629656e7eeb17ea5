"""A page as discovery keeps it: its text and its links."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from typing import Any, Self
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pricelake.core import text, urls
from pricelake.spiders.discovery.topic import Terms, terms
from pricelake.spiders.urls.kinds import is_trap
from pricelake.spiders.urls.parameters import changes_view, switches

MAX_TEXT = 10_000
MAX_LINKS = 1000
MAX_LABEL = 100


@dataclass(frozen=True)
class Link:
    url: str
    anchor: str = ""
    nearby: str = ""

    @cached_property
    def terms(self) -> Terms:
        return terms(f"{self.anchor} {self.nearby}")


@dataclass
class PageText:
    url: str
    title: str
    text: str
    links: list[Link]
    """To other sites."""
    own_links: list[Link] = field(default_factory=list)
    kind: str = "other"
    fetched_at: datetime = field(default_factory=lambda: datetime.now(UTC))

    @classmethod
    def read(cls, url: str, document: LexborHTMLParser, kind: str = "other") -> Self:
        """It takes the scripts out of the document."""
        document.strip_tags(["script", "style", "noscript", "template", "svg"])
        title = [node.text() for node in document.css("title")]
        words = [node.attributes.get("content") for node in document.css("meta[name=description]")]
        words += [node.text(separator=" ") for node in document.css("body")]
        page = cls(url, _label(*title), _label(*words, limit=MAX_TEXT), [], kind=kind)
        for link in _links(url, document):
            (page.own_links if urls.site_of(link.url) == page.site else page.links).append(link)
        return page

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Self:
        links = [Link(**link) for link in row["links"]]
        return cls(row["url"], row["title"], row["text"], links, fetched_at=row["fetched_at"])

    def row(self) -> dict[str, Any]:
        return vars(self) | {"links": [vars(link) for link in self.links]}

    @cached_property
    def site(self) -> str:
        return urls.site_of(self.url)

    @cached_property
    def terms(self) -> Terms:
        return terms(f"{self.title} {self.title} {self.text}")


def is_shunned(url: str) -> bool:
    """A cart, login or asset, or a search's results. The page of a search form is wanted."""
    return (
        len(url) > urls.MAX_LENGTH
        or any(changes_view(pair) or switches(pair) for pair in urlsplit(url).query.split("&"))
        or is_trap(re.sub("(?i)search", "form", url))
    )


def _links(url: str, document: LexborHTMLParser) -> list[Link]:
    declared = document.css_first("base[href]")
    base = (declared and urls.absolute(declared.attributes["href"] or "", url)) or url
    found: dict[str, Link] = {}
    for node in islice(document.css("a[href], area[href]"), MAX_LINKS):
        target = urls.normalise(node.attributes["href"] or "", base)
        is_labelled = target in found and found[target].anchor
        if target and len(target) <= urls.MAX_LENGTH and not is_labelled:
            pictures = [picture.attributes["alt"] for picture in node.css("img[alt]")]
            anchor = _label(node.text(separator=" "), *pictures)
            found[target] = Link(target, anchor, _label(_beside(node.next), _beside(node.prev)))
    return list(found.values())


def _beside(sibling: LexborNode | None) -> str | None:
    is_prose = sibling and sibling.tag in ("-text", "span", "small", "em", "p")
    return sibling.text() if sibling and is_prose else None


def _label(*parts: str | None, limit: int = MAX_LABEL) -> str:
    return (text.tidy(" ".join(filter(None, parts))) or "")[:limit]
