"""What a site's published crawls tell the next one: its offers, listings and other pages."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import duckdb
import pyarrow as pa

from lake import batches
from lake.batches import Manifest
from lake.schema import FETCHES, OBSERVATIONS
from lake.storage import Lake
from spiders.crawler.links import Links
from spiders.url_classes import UrlClasses, label

_VISITS = """
SELECT url, arg_max(outcome, fetched_at), arg_max_null(detail, fetched_at),
    epoch(max(fetched_at)) AS fetched_at
FROM fetches WHERE outcome NOT IN ('failed', 'blocked') GROUP BY url ORDER BY fetched_at"""
_SHOWN = """
SELECT DISTINCT source, url FROM observations WHERE kind = 'card' AND url IS NOT NULL
QUALIFY observed_at = max(observed_at) OVER (PARTITION BY source)"""
_ADDRESSES = """
SELECT url FROM observations WHERE kind = 'card' AND url IS NOT NULL
UNION SELECT url FROM fetches WHERE outcome = 'product'"""


@dataclass(frozen=True, slots=True)
class KnownPage:
    """A product's page, as it or its card was last seen."""

    key: str
    url: str
    item: str
    """What the addresses of one product share."""
    offers: int
    """How many the page itself gave: 0 if only its card could be read."""
    card_agrees: bool
    price: Decimal | None
    price_max: Decimal | None
    availability: str | None


@dataclass
class Listing:
    url: str
    next_keys: list[str]
    items: set[str] = field(default_factory=set)


@dataclass
class Memory:
    """Each mapping is by a page's key."""

    walked_at: datetime | None = None
    products: dict[str, KnownPage] = field(default_factory=dict)
    """Those not found gone since, the longest unseen first."""
    listings: dict[str, Listing] = field(default_factory=dict)
    fetched_at: dict[str, float] = field(default_factory=dict)
    """Every page met, less products that went: a link to one of those is news."""
    redirects: dict[str, str] = field(default_factory=dict)
    classes: UrlClasses = field(default_factory=UrlClasses)

    def end(self, key: str) -> str:
        return self.redirects.get(key, key)

    def product(self, key: str) -> KnownPage | None:
        return self.products.get(self.end(key))


def recall(lake: Lake, site: str, links: Links) -> Memory:
    crawls = _recent_crawls(lake, site)
    walks = [crawl.observed_from for crawl in crawls if _is_walk(crawl)]
    memory = Memory(walked_at=max(walks, default=None))
    if not crawls:
        return memory
    with duckdb.connect() as db:
        fetches = [file for crawl in crawls for file in crawl.files("fetches")]
        observations = [file for crawl in crawls for file in crawl.files("observations")]
        lake.scan(db, fetches, FETCHES).create_view("fetches")
        lake.scan(db, observations, OBSERVATIONS).create_view("observations")
        outcomes = _recall_visits(db, links, memory)
        keys = {url: memory.end(links.key(url)) for (url,) in db.sql(_ADDRESSES).fetchall()}
        _recall_products(db, keys, outcomes, memory)
        for source, url in db.sql(_SHOWN).fetchall():
            listing, product = memory.listings.get(links.key(source)), memory.product(keys[url])
            if listing and product:
                listing.items.add(product.item)
    return memory


def _is_walk(crawl: Manifest) -> bool:
    return crawl.complete or bool(crawl.counts.get("walks"))


def _recent_crawls(lake: Lake, site: str) -> list[Manifest]:
    """Those from the last complete walk on, but from no further back than the last walk but one."""
    published = [b.manifest for b in batches.catalogue(lake, site) if b.status == "published"]
    crawls = [manifest for manifest in published if manifest.kind == "crawl"]
    walks = [n for n, crawl in enumerate(crawls) if _is_walk(crawl)]
    complete = [n for n, crawl in enumerate(crawls) if crawl.complete]
    return crawls[max(complete + walks[:-1], default=0) :]


def _recall_visits(db: duckdb.DuckDBPyConnection, links: Links, memory: Memory) -> dict[str, str]:
    """Return what each page last came to."""
    visits = {}
    for url, outcome, detail, at in db.sql(_VISITS).fetchall():
        key = links.key(url)
        if outcome != "redirect" or links.key(detail) != key:
            visits[key] = url, outcome, detail or ""
            memory.fetched_at[key] = at
    finds = "SELECT DISTINCT referrer FROM fetches WHERE outcome IN ('product', 'listing')"
    leads = {url for (url,) in db.sql(finds).fetchall()}
    for key, (url, outcome, detail) in visits.items():
        memory.classes.learn(url, label(url, outcome, leads=url in leads))
        if outcome == "redirect":
            memory.redirects[key] = links.key(detail)
        elif outcome == "listing":
            memory.listings[key] = Listing(url, [links.key(each) for each in detail.split()])
    return {key: outcome for key, (_, outcome, _) in visits.items()}


def _recall_products(
    db: duckdb.DuckDBPyConnection, keys: dict[str, str], outcomes: dict[str, str], memory: Memory
) -> None:
    columns = pa.schema({"url": pa.string(), "key": pa.string()})
    db.register("keys", pa.table([list(keys), list(keys.values())], schema=columns))
    for row in db.sql(Path(__file__).with_suffix(".sql").read_text()).fetchall():
        page = KnownPage(*row)
        if outcomes.get(page.key) != "gone":
            memory.products[page.key] = page
        elif page.offers:
            del memory.fetched_at[page.key]
