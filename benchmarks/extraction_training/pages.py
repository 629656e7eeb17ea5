"""The real pages, with their labels."""

import gzip
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from urllib.parse import urlsplit

from tldextract import TLDExtract

from benchmarks import DATA, read_jsonl

FOLDS = 5
TUNING_FOLDS = 3
"""Features and settings are chosen by the errors in the first folds. Leave the others unread."""
_DOMAINS = TLDExtract(suffix_list_urls=(), cache_dir=None)
_STOCK = {"InStock": "in_stock", "OutOfStock": "out_of_stock"}


@dataclass(frozen=True)
class Page:
    body: bytes
    url: str
    source: str
    prices: frozenset[Decimal] | None
    """Those that count as right. Empty if the page has none, and None if nobody has looked."""
    shop: str = ""
    currency: str | None = None
    list_prices: frozenset[Decimal] | None = None
    stock: frozenset[str] | None = None
    skus: frozenset[str] = frozenset()
    language: str = "en"

    @property
    def fold(self) -> int | None:
        """A shop's sites in all countries share one. A made-up page is in none."""
        if not self.shop:
            return None
        return zlib.crc32(_DOMAINS(self.url).domain.encode()) % FOLDS


def shops() -> Iterator[Page]:
    for case in read_jsonl("shops/cases.jsonl"):
        yield Page(
            _body(f"shops/{case['id']}.html.gz"),
            case["url"],
            "shops",
            frozenset(map(Decimal, case["price"])),
            case["shop"],
            case["currency"],
            frozenset(map(Decimal, filter(None, [case["list_price"]]))),
            frozenset([case["availability"]]) if case["availability"] else None,
            language=case["lang"],
        )


def zyte_pages() -> Iterator[Page]:
    for key, label in json.loads((DATA / "pages/labels.json").read_text()).items():
        yield Page(
            _body(f"pages/{key}.html.gz"),
            label["url"],
            "pages",
            frozenset(map(Decimal, label.get("price", []))),
            _host(label["url"]),
            stock=frozenset(_STOCK[one] for one in label.get("availability", [])) or None,
            skus=frozenset(label.get("sku", [])),
        )


def unlabelled_pages() -> Iterator[Page]:
    """Product pages whose price nobody has labelled, and categories, which have none."""
    for row in read_jsonl("recent/index.jsonl"):
        yield Page(_body(f"recent/{row['file']}"), row["url"], "recent", None, _host(row["url"]))
    for row in read_jsonl("crawl/shop_pages.jsonl.gz"):
        if row["page_type"] == "collection":
            yield Page(row["html"].encode(), row["url"], "categories", frozenset(), row["site"])


def _body(name: str) -> bytes:
    return gzip.decompress((DATA / name).read_bytes())


def _host(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")
