"""The URLs that one crawl has met, and which of them comes next. It is kept on disk.

A shop's URLs can be endless: calendars, facets, pages past the last. So each shape of URL
must keep leading to new offers. One that has not for a while is set aside, and comes back only if
one of its pages turns out to have led to an offer after all.
"""

import sqlite3
from collections.abc import Container, Iterable
from typing import Literal, NamedTuple

from pricelake.lake.schema import Outcome
from pricelake.spiders.urls.classes import UrlClass, UrlClasses, label
from pricelake.spiders.urls.classes.bayes import MIN_EXAMPLES
from pricelake.spiders.urls.links import Link, Rank
from pricelake.spiders.urls.shapes import listing, shapes

MAX_DEPTH = 30
MAX_REORDERED = 20_000
MAX_LEADS_AT_HAND = 10_000
_RANKS: dict[UrlClass, Rank] = {
    "product": Rank.PRODUCT,
    "index": Rank.CATEGORY,
    "page_flip": Rank.CATEGORY,
    "other": Rank.UNLIKELY,
}

Role = Literal[
    "start", "bulk", "sample", "sitemap", "named", "listed", "linked", "counted", "resized"
]
"""Why a page is wanted. "listed" is by a sitemap or an earlier crawl; only "linked" is endless.
A "sample" is read to compare a bulk interface with the pages, and gives the batch no offer. It is
the user who has "named" a page. A "resized" one tries a larger page size."""

_TABLES = """
PRAGMA journal_mode = OFF;
CREATE TABLE pages (key TEXT UNIQUE, url, role, depth, referrer, rank, state, fruitful);
CREATE INDEX queue ON pages (state, rank);
-- The first page to link to a URL, over all and within each listing.
CREATE TABLE leads (key, listing, source, PRIMARY KEY (key, listing)) WITHOUT ROWID;
CREATE TABLE shapes (shape PRIMARY KEY, barren, fruitful) WITHOUT ROWID;
CREATE TABLE offers (identity PRIMARY KEY) WITHOUT ROWID;
"""


class QueuedPage(NamedTuple):
    key: str
    url: str
    role: Role
    depth: int
    referrer: str | None

    @property
    def is_found(self) -> bool:
        """Whether it is an ordinary page that the crawl came upon, and so no sitemap or feed."""
        return self.role in ("named", "listed", "linked", "counted", "resized")


class Frontier:
    def __init__(self, classes: UrlClasses) -> None:
        self.classes = classes
        self._lessons = 0
        self._db = sqlite3.connect("")  # A temporary file, which goes when the process does.
        self._db.executescript(_TABLES)
        self._db.create_function("ranked", 2, self._rank)
        self._credited = False
        self._led: dict[str, set[str]] = {}
        """The latest of `leads`. Menus repeat on every page, and a query for each link is slow."""
        self._leads_at_hand = 0

    def add(self, link: Link, role: Role, referrer: str | None = None, depth: int = 0) -> None:
        rank = link.rank if self.state(link.key) else self._rank(link.url, link.rank)
        self._db.execute(
            """INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, 'queued', 0)
               ON CONFLICT DO UPDATE SET role = excluded.role, state = 'queued'
               WHERE state IN ('queued', 'aside') AND role = 'linked' AND role != excluded.role""",
            (link.key, link.url, role, depth, referrer, rank),
        )

    def followed(self, source: str) -> Container[str]:
        """Some of the keys that `follow` would pass over on the page at `source`."""
        return self._led.get(listing(source) or "", ())

    def follow(self, links: Iterable[Link], source: str, depth: int) -> None:
        """Add the links of the page at `source`."""
        within = listing(source) or ""
        if self._leads_at_hand > MAX_LEADS_AT_HAND:
            self._led, self._leads_at_hand = {}, 0
        for link in links:
            if link.key in (led := self._led.setdefault(within, set())):
                continue
            led.add(link.key)
            self._leads_at_hand += 1
            lead = (link.key, within, source)
            if self._db.execute("INSERT OR IGNORE INTO leads VALUES (?, ?, ?)", lead).rowcount:
                self.add(link, "linked", source, depth)
                if self._ask("SELECT fruitful FROM pages WHERE key = ?", link.key):
                    self._credit(source)

    def has_next(self) -> bool:
        if self._first() is None and self._credited:
            self._credited = False
            self._db.execute("UPDATE pages SET state = 'queued' WHERE state = 'aside'")
        return self._first() is not None

    def pop(self) -> QueuedPage | None:
        while self.has_next() and (page := self._first()):
            endless = page.role == "linked" and (page.depth > MAX_DEPTH or self._barren(page.url))
            self._set(page.key, "aside" if endless else "open")
            if not endless:
                return page
        return None

    def claim(self, link: Link) -> None:
        """Take a URL that a redirect led to, so that it is not fetched again."""
        self.add(link, "linked")
        self._set(link.key, "open")

    def cover(self, key: str) -> None:
        """Spare a page whose offers were read elsewhere. A link to it still counts as fruit."""
        self._db.execute(
            """INSERT INTO pages (key, state, fruitful) VALUES (?, 'covered', 1)
               ON CONFLICT DO UPDATE SET state = 'covered' WHERE state IN ('queued', 'aside')""",
            (key,),
        )

    def state(self, key: str) -> str | None:
        """One of "queued", "aside", "covered" and "open", or what its request came to."""
        state = self._ask("SELECT state FROM pages WHERE key = ?", key)
        return str(state) if state else None

    def close(self, keys: set[str], url: str, outcome: Outcome, offers: Iterable[str]) -> None:
        """Record what `url` came to. With a redirect it has two keys. `offers` are identities."""
        for key in keys:
            self._set(key, outcome)
        if self.any_new(offers):
            self._credit(url)
            for key in keys:
                self._db.execute("UPDATE pages SET fruitful = 1 WHERE key = ?", (key,))
                for (source,) in self._db.execute("SELECT source FROM leads WHERE key = ?", (key,)):
                    self._credit(source)
        elif outcome not in ("failed", "blocked"):
            self._db.executemany(
                "INSERT INTO shapes VALUES (?, 1, 0) ON CONFLICT DO UPDATE SET barren = barren + 1",
                [(shape,) for shape in shapes(url)],
            )

    def learn(self, page: QueuedPage, outcome: Outcome, referrer_key: str | None) -> None:
        """Teach the classes what a page was, and reorder the queue each time the lessons double."""
        self.classes.learn(page.url, label(page.url, outcome))
        is_find = outcome in ("product", "listing")
        if is_find and page.referrer and referrer_key and self.state(referrer_key) == "other":
            self.classes.learn(page.referrer, label(page.referrer, "other", leads=True))
        self._lessons += 1
        if self._lessons >= MIN_EXAMPLES and self._lessons.bit_count() == 1:
            self._db.execute(
                """UPDATE pages SET rank = ranked(url, rank) WHERE rowid IN (
                       SELECT rowid FROM pages WHERE state = 'queued' LIMIT ?)""",
                (MAX_REORDERED,),
            )

    def any_new(self, identities: Iterable[str]) -> bool:
        """Whether any of them is met here for the first time."""
        rows = [(identity,) for identity in identities]
        return self._db.executemany("INSERT OR IGNORE INTO offers VALUES (?)", rows).rowcount > 0

    def set_aside(self) -> tuple[int, str]:
        """How many URLs were given up on, and one of them."""
        found = self._db.execute("SELECT count(*), min(url) FROM pages WHERE state = 'aside'")
        count, example = found.fetchone()
        return count, example

    def _rank(self, url: str, guess: int) -> int:
        """What the site has taught overrules the guess from a URL's words."""
        if guess in (Rank.START, Rank.SITEMAP, Rank.SPARE):
            return guess
        return _RANKS.get(self.classes.classify(url), guess)

    def _first(self) -> QueuedPage | None:
        row = self._db.execute(
            """SELECT key, url, role, depth, referrer FROM pages
               WHERE state = 'queued' ORDER BY rank, rowid LIMIT 1"""
        ).fetchone()
        return QueuedPage(*row) if row else None

    def _barren(self, url: str) -> bool:
        # A shape that has borne fruit earns more patience.
        query = "SELECT barren - fruitful >= ? FROM shapes WHERE shape = ?"
        return any(self._ask(query, patience, shape) for shape, patience in shapes(url).items())

    def _credit(self, url: str) -> None:
        self._credited = True
        self._db.executemany(
            """INSERT INTO shapes VALUES (?, 0, 1)
               ON CONFLICT DO UPDATE SET barren = 0, fruitful = fruitful + 1""",
            [(shape,) for shape in shapes(url)],
        )

    def _set(self, key: str, state: str) -> None:
        self._db.execute("UPDATE pages SET state = ? WHERE key = ?", (state, key))

    def _ask(self, query: str, *values: object) -> object:
        row = self._db.execute(query, values).fetchone()
        return row[0] if row else None
