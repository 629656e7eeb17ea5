"""What a site's published crawls tell the next one. A page's row indexes every array."""

from bisect import bisect_left
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from pricelake.lake import batches, catalogue, generations
from pricelake.lake.schema import Outcome
from pricelake.lake.scratch import scratch_folder
from pricelake.lake.storage import Lake
from pricelake.spiders.frontier.change_rates import Flags, Floats, Rates, Rows, today
from pricelake.spiders.frontier.history import store
from pricelake.spiders.frontier.history.edges import Edges, no_rows
from pricelake.spiders.frontier.history.update import RATE_COLUMNS
from pricelake.spiders.frontier.series import MIN_DENSITY, MIN_MEMBERS, NUMBERED, Series
from pricelake.spiders.urls.classes import UrlClasses, label
from pricelake.spiders.urls.links import Links

WATCH_WEIGHT = 25
"""A page is asked for as often as the root of its weight, so five times as often."""
UNREAD_DAYS = 30
MAX_WATCHED_PAGES = 200
"""So many of a site's watched pages are read at each crawl."""

_KNOWN = """
SELECT "row", key, url, outcome, fetched_at, target, reply_id, etag, last_modified, downloaded_at,
    is_product, offers, agrees, price, price_max, availability, priced_at, currency, titles, leads
FROM numbered_pages"""
_MEASURES = """
SELECT is_product, greatest(offers, 1) AS offers, coalesce(priced_at, 0) AS priced_at,
    coalesce(outcome = 'listing' OR (outcome = 'other' AND leads), false) AS is_way
FROM numbered_pages"""

_WATCHED = """
SELECT url FROM offers SEMI JOIN watchlist USING (product_id) WHERE site = ? AND url <> ''
ORDER BY url
"""


@dataclass(frozen=True, slots=True)
class KnownPage:
    """A page as it, or its card, was last seen. empty.sql describes the fields."""

    row: int
    key: str
    url: str
    outcome: Outcome | None
    fetched_at: float | None
    target: str | None
    reply_id: str | None
    etag: str | None
    last_modified: str | None
    downloaded_at: float | None
    is_product: bool
    offers: int
    agrees: bool | None
    price: Decimal | None
    price_max: Decimal | None
    availability: str | None
    priced_at: float | None
    currency: str | None
    titles: list[int] | None
    leads: bool


def _no_floats() -> Floats:
    return np.zeros(0)


def _no_rates() -> Rates:
    return Rates(no_rows(), *(_no_floats() for _ in fields(Rates)[1:]))


@dataclass
class History:
    walked_at: datetime | None = None
    crawls: list[batches.Manifest] = field(default_factory=list)
    """The published ones, in order."""
    pages: pa.Table = field(default_factory=lambda: pa.table({"key": []}))
    """In order of key."""
    items: Rows = field(default_factory=no_rows)
    """The row of the URL that stands for all of a product's URLs."""
    offers: Rows = field(default_factory=no_rows)
    """At those rows, how many offers the product has. Elsewhere 0."""
    priced_at: Floats = field(default_factory=_no_floats)
    weights: Floats = field(default_factory=_no_floats)
    rates: Rates = field(default_factory=_no_rates)
    shown: Edges = field(default_factory=Edges)
    """From listings to the items on their cards."""
    priced: Edges = field(default_factory=Edges)
    """Those of `shown` whose card can stand for the page."""
    once_shown: Edges = field(default_factory=Edges)
    """As `shown`, and also from the pages that have lately ceased to be listings."""
    onward: Edges = field(default_factory=Edges)
    series: list[Series] = field(default_factory=list)
    numbered: Rows = field(default_factory=no_rows)
    """The products in a series."""
    classes: UrlClasses = field(default_factory=UrlClasses)
    watched: dict[int, KnownPage] = field(default_factory=dict)
    """By item, the watched pages that this crawl should read, the longest unread first."""

    def __post_init__(self) -> None:
        self.page = lru_cache(maxsize=4096)(self._look_up)  # Menus repeat on every page.

    def at(self, row: int) -> KnownPage:
        return KnownPage(**self.pages.slice(row, 1).to_pylist()[0])

    def end(self, key: str) -> KnownPage | None:
        """The page that a key leads to, through any redirect."""
        known = self.page(key)
        return self.page(known.target) if known and known.target else known

    def product(self, key: str) -> KnownPage | None:
        """None also if it has been found gone."""
        known = self.end(key)
        return known if known and known.is_product else None

    def item(self, known: KnownPage) -> int:
        return int(self.items[known.row])

    def was_fetched(self, key: str) -> bool:
        """A product that went does not count: a link to it is news."""
        known = self.page(key)
        return bool(known and known.outcome and not (known.outcome == "gone" and known.offers))

    def had_offers(self, key: str) -> bool:
        known = self.product(key)
        return bool(known and known.offers)

    def expects_offer(self, key: str) -> bool:
        """Whether a page that shows no offer is unread, rather than no product's any more."""
        known = self.product(key)
        return bool(known and known.offers and today() - (known.priced_at or 0) < UNREAD_DAYS)

    def is_walk_due(self, days: float) -> bool:
        return not self.walked_at or datetime.now(UTC) - self.walked_at >= timedelta(days=days)

    def no_flags(self) -> Flags:
        return np.zeros(len(self.items), bool)

    def fresh_share(self, seen: Flags, now: float, ahead: float = 0) -> float:
        """The expected share of known offers that are unchanged, `ahead` days after `seen` were."""
        since = self.rates.expected(np.maximum(now - self.priced_at, 0))
        changes = np.where(seen, 0, since) + self.rates.per_day() * ahead
        return float(np.average(np.exp(-changes), weights=self.offers))

    def _look_up(self, key: str) -> KnownPage | None:
        keys = self.pages["key"]
        row = bisect_left(keys, key, key=lambda each: each.as_py())
        return self.at(row) if row < len(keys) and keys[row].as_py() == key else None


def load_history(lake: Lake, site: str, links: Links) -> History:
    published = (b.manifest for b in catalogue.read(lake, site) if b.status == "published")
    if not (crawls := [one for one in published if one.kind == "crawl" and not one.is_by_spider]):
        return History()
    counts = (count for crawl in crawls for count in crawl.counts.items())
    prefix = batches.PAGE_SIZE
    page_sizes = {name.removeprefix(prefix): n for name, n in counts if name.startswith(prefix)}
    links.tell_apart(page_sizes)
    unproved = [links.page_size(f"?{pair}") for pair, proved in page_sizes.items() if not proved]
    with lake.storage_errors(), scratch_folder() as scratch:
        folder = store.catch_up(lake, crawls, links, scratch)
        with store.connect(scratch) as db:
            store.open_tables(db, folder)
            for variable, value in {
                "pages": str(folder / "pages.parquet"),
                "numbered": NUMBERED.pattern,
                "min_members": MIN_MEMBERS,
                "min_density": MIN_DENSITY,
                "unproved_sizes": list(filter(None, unproved)),
            }.items():
                db.execute(f"SET VARIABLE {variable} = ?", [value])
            db.execute(Path(__file__).with_suffix(".sql").read_text())
            history = _read(db, scratch)
            pages = (history.product(links.key(url)) for url in _watched_urls(db, lake, site))
            for known in sorted(filter(None, pages), key=lambda one: one.fetched_at or 0):
                history.weights[history.item(known)] = WATCH_WEIGHT * max(known.offers, 1)
                if len(history.watched) < MAX_WATCHED_PAGES:
                    history.watched[history.item(known)] = known
    history.crawls = crawls
    history.walked_at = max((c.observed_from for c in crawls if store.is_walk(c)), default=None)
    return history


def _watched_urls(db: DuckDBPyConnection, lake: Lake, site: str) -> list[str]:
    """The URLs of a site's offers of watched products, by the lake's published build."""
    if not (build := generations.current(lake)):
        return []
    files = generations.files(lake, build.build_id)
    names = ("marts/offers.parquet", "marts/watchlist.parquet")
    keys = [files[name].key for name in names if name in files]
    if len(keys) < len(names) or not all(map(lake.exists, keys)):
        return []
    db.register("offers", lake.scan(db, keys[:1]))
    db.register("watchlist", lake.scan(db, keys[1:]))
    return [url for (url,) in db.execute(_WATCHED, [site]).fetchall()]


def _read(db: DuckDBPyConnection, scratch: Path) -> History:
    def arrays(query: str) -> list[np.ndarray]:
        return [np.asarray(column) for column in db.sql(query).fetchnumpy().values()]

    def edges(pairs: str) -> Edges:
        return Edges(*arrays(f"SELECT source, target FROM {pairs} ORDER BY ALL"))

    is_product, offers, priced_at, is_way = arrays(_MEASURES)
    rows, mains = arrays('SELECT "row", main FROM products')
    items = np.arange(len(is_product))
    items[rows] = mains
    offers = np.where(is_product & (items == np.arange(len(items))), offers, 0)
    history = History(
        pages=_mapped(db, scratch / "pages.arrow"),
        items=items,
        offers=offers,
        priced_at=priced_at,
        # A new offer that is not found is as bad as one that is stale.
        weights=np.maximum(offers, is_way).astype(float),
        rates=Rates(*arrays(f"SELECT {', '.join(RATE_COLUMNS)} FROM pages")),
        shown=edges("shown"),
        priced=edges("shown WHERE prices"),
        once_shown=edges("once_shown"),
        onward=edges("onward"),
        series=[Series(*row) for row in db.table("series").fetchall()],
        numbered=arrays('SELECT "row" FROM numbers SEMI JOIN series USING (prefix, suffix)')[0],
    )
    for url, outcome, leads in db.sql("FROM lessons").fetchall():
        history.classes.learn(url, label(url, outcome, leads=leads))
    return history


def _mapped(db: DuckDBPyConnection, path: Path) -> pa.Table:
    """The pages as a mapped file: it takes memory only where a crawl looks."""
    reader = db.sql(_KNOWN).to_arrow_reader(20_480)
    with pa.ipc.new_file(path, reader.schema) as file:
        for part in reader:
            file.write_batch(part)
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()
