"""What a page says, less what changes from one request to the next."""

import hashlib
import re
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote_plus

import numpy as np
from numpy.typing import NDArray
from selectolax.lexbor import LexborHTMLParser, LexborNode

from pricelake.core import urls
from pricelake.core.html_parser import parse_html
from pricelake.core.identity import qualifiers
from pricelake.core.offer import Offer
from pricelake.core.url_rules import split

SHINGLE_WORDS = 3
MIN_JACCARD = 0.6
"""Low, as it only parts pages whose offers, heading and chosen options already agree."""
FEW_SHINGLES = 20
"""So many may differ however short the pages are."""
_FACTORS = np.random.default_rng(0).integers(0, 2**63, (128, 1), np.uint64) * np.uint64(2) + 1
# Menus, breadcrumbs and recommendations are links, or the tiles around links.
_SURROUNDINGS = """script, style, noscript, nav, aside, footer, li:has(a), a,
    [class*=crumb], [class*=related], [class*=recommend]"""
_OPTION = re.compile(
    r"\b(colou?r|size|finish|material|flavou?r|scent|style|length|capacity|variant|farbe|größe"
    r"|couleur|taille|talla)\s*:\s*(\w+)"
)
_NO_CHOICE = re.compile(r"(?i)qu?a?n?ti?ty|sort|order|cat|lang|curr|country|rating|limit")


def digest(value: object) -> str:
    return hashlib.blake2b(repr(value).encode(), digest_size=12).hexdigest()


def subject(offers: Iterable[Offer]) -> str:
    """Equal for pages that show the same things."""
    return digest([(o.name, o.sku, o.gtin, o.mpn, qualifiers(o)) for o in offers])


def terms(offers: Iterable[Offer]) -> str:
    """Equal for pages that ask the same for them."""
    return digest([(o.price, o.price_max, o.currency, o.availability) for o in offers])


def outline(document: LexborHTMLParser) -> str:
    """A digest of a page without offers: its headings, and where it leads.

    A link counts by its label if that tells it from the others, as URLs may hold a session.
    """
    links = [(a.text(strip=True), a.attributes["href"]) for a in document.css("a[href]")]
    uses = Counter(label for label, _ in set(links))
    leads = {label if label and uses[label] == 1 else href or "" for label, href in links}
    return digest(([node.text(strip=True) for node in document.css("title, h1")], sorted(leads)))


@lru_cache(maxsize=4096)
def endings(url: str) -> set[str]:
    """Where a URL would name a variant: its parameters' values, and its path's last word."""
    _, path, pairs = split(url)
    last = re.findall(r"[^\W_]+", re.sub(r"\.\w+$", "", unquote_plus(path)))[-1:]
    return {word.lower() for word in (*last, *(unquote_plus(p.partition("=")[2]) for p in pairs))}


@dataclass(frozen=True)
class Sketch:
    minhash: NDArray[np.uint64]
    words: int
    chosen: str
    """A digest of its heading, and of the options that it shows as chosen."""
    offered: set[str]
    """Those of its URL's endings that it offers as a choice."""
    labels: set[tuple[str, str]]
    """Its links to the compared URLs, each with a name that it gives."""
    said: set[str]
    """Those labels, and those URLs' endings, that its text has."""

    def resembles(self, other: "Sketch") -> bool:
        jaccard = float(np.mean(self.minhash == other.minhash))
        unshared = (self.words + other.words) * (1 - jaccard) / (1 + jaccard)
        return jaccard >= MIN_JACCARD or unshared <= FEW_SHINGLES


def sketch(html: str, url: str, twins: set[str]) -> Sketch:
    """`twins` are the URLs that show the same offers."""
    document = parse_html(html)
    choices = [node for node in document.css("option, input[type=radio]") if _is_choice(node)]
    picked = [_names(node) for node in choices if {"selected", "checked"} & set(node.attributes)]
    offered = {name for node in choices for name in _names(node)}
    labels = {
        (target, name)
        for link in document.css("a[href]")
        if (target := urls.normalise(link.attributes["href"] or "", url)) and target in twins
        for name in _names(link)
    }
    offered |= {name for target, name in labels if name in endings(target)}
    headings = [node.text(strip=True) for node in document.css("h1")]
    for node in reversed(document.css(_SURROUNDINGS)):
        if not node.css_first("h1"):
            node.remove()
    text = document.body.text(separator=" ").lower() if document.body else ""
    # Tokens, times, counters and echoed URLs all have digits or the marks of a URL.
    words = re.findall(r"\w+", re.sub(r"(?<!\S)\S*[\d/=]\S*", "", text))
    said = {name for _, name in labels}.union(*map(endings, twins)).intersection(words)
    chosen = digest((headings, picked, _OPTION.findall(text)))
    return Sketch(_minhash(words), len(words), chosen, offered & endings(url), labels, said)


def _is_choice(node: LexborNode) -> bool:
    control = node.parent if node.tag == "option" and node.parent else node
    return not _NO_CHOICE.search(control.attributes.get("name") or "")


def _names(node: LexborNode) -> list[str]:
    names = node.text(strip=True), *map(node.attributes.get, ("value", "title", "aria-label"))
    return [name.lower() for name in names if name]


def _minhash(words: list[str]) -> NDArray[np.uint64]:
    starts = range(max(1, len(words) - SHINGLE_WORDS + 1))
    shingles = {zlib.crc32(" ".join(words[n : n + SHINGLE_WORDS]).encode()) for n in starts}
    least: NDArray[np.uint64] = (_FACTORS * np.fromiter(shingles, np.uint64)).min(axis=1)
    return least
