"""Stories: a shop changes day by day, while pricelake crawls it, validates and builds.

A build costs the same for one small shop as for many, so stories run side by side as the sites of
one home. They share only the calendar, so each runs the same alone.
"""

import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta
from itertools import accumulate, cycle, islice
from random import Random

import duckdb

from pricelake import pipeline
from pricelake.core.errors import PricelakeError
from pricelake.lake import catalogue
from tests import clock
from tests.changing_shop.changes import CHANGES
from tests.changing_shop.invariants import Invariants, complaint
from tests.changing_shop.shop import Product, Shop
from tests.shop_server import ShopServer, write_site

START = datetime(2025, 3, 3, 6, tzinfo=UTC)
DAYS = [0, *accumulate(islice(cycle([1, 2, 1, 5, 1, 9, 3]), 99))]
"""The days of the crawls. One gap is longer than `carry_days`."""

_TABLES = {
    "offers": """
        SELECT *, offer_id IN (SELECT best_offer_id FROM products WHERE best_price > 0) AS is_best
        FROM offers WHERE site = $site ORDER BY offer_id""",
    "history": """
        SELECT offer_id, valid_from, h.price, h.currency
        FROM price_history h JOIN offers USING (offer_id) WHERE site = $site""",
    "aliases": """
        SELECT old_id, id FROM id_aliases JOIN offers ON id = offer_id
        WHERE kind = 'offer' AND site = $site""",
    "health": """
        SELECT h.*, status, notes FROM site_health h JOIN batches ON batch_id = last_batch_id
        WHERE h.site = $site""",
    "quarantine": """
        SELECT url FROM quarantine JOIN site_health h ON batch_id = last_batch_id
        WHERE h.site = $site AND url IS NOT NULL""",
}


class Story:
    """`steps` is a generator that changes the shop, and yields whether the next crawl is a walk."""

    def __init__(self, name, steps, **traits):
        self.name, self.shop = name, Shop(Random(name), **traits)
        self.log, self.faults = [f"{name}, a shop with {traits}"], []
        self._steps, self._invariants = steps(self), Invariants(self.shop)
        self.in_force = []
        """The name and generator of each change that has not been undone."""

    @property
    def is_calm(self):
        return not any(CHANGES[name].is_fault for name, _ in self.in_force)

    def change(self, name):
        making = CHANGES[name].make(self.shop)
        if touched := next(making, None):
            self.in_force.append((name, making))
            self.log.append(f"  {name}: {_named(touched)}")

    def undo(self, name):
        next(dict(self.in_force)[name], None)
        self.in_force = [each for each in self.in_force if each[0] != name]
        self.log.append(f"  undone: {name}")

    def calm_down(self):
        for name, _ in reversed(self.in_force):
            if CHANGES[name].is_fault:
                self.undo(name)

    def serve(self):
        """A page falls due at a moment that depends on its URL, so the port follows the name."""
        try:
            port = 20_000 + zlib.crc32(self.name.encode()) % 10_000
            server = ShopServer(otherwise=self.shop.reply, port=port)
        except OSError:
            server = ShopServer(otherwise=self.shop.reply)
        self.shop.url = server.url
        return server

    def step(self):
        """Whether there is another crawl."""
        self.shop.opened, self.shop.showed_wall, self.shop.listings_read = set(), False, []
        self._full = None if self.faults else next(self._steps, None)
        return self._full is not None

    def crawl(self, home):
        with suppress(PricelakeError):  # The failure is a batch too.
            pipeline.crawl(home, self.name, full=self._full)

    def validate(self, home, day):
        batch = catalogue.read(home.lake, self.name)[-1]
        self._is_walk = self._full or bool(batch.manifest.counts.get("walks"))
        self.log.append(f"day {day}: {'walk' if self._is_walk else 'refresh'}")
        try:
            if batch.status != "failed":
                pipeline.validate(home, batch.id)
        except pipeline.BatchHeld:
            if self.is_calm:  # An operator would look at the shop, and find that it has changed.
                self.log[-1] += f", accepted ({catalogue.find(home.lake, batch.id).reason})"
                pipeline.accept(home, batch.id)

    def check(self, warehouse, day):
        tables = {
            name: warehouse.sql(sql, params={"site": self.name}).to_arrow_table().to_pylist()
            for name, sql in _TABLES.items()
        }
        says = complaint(tables["health"][0])
        self.log[-1] += f", {len(self.shop.opened)} product pages opened, {says or 'ok'}"
        self._invariants.crawled(day, self._is_walk, tables)
        self.faults += self._invariants.faults(tables)
        if self.shop.showed_wall and not says:
            self.faults.append("the crawl met a wall, and the site does not say so")
        # With no complaint a walk makes every item known, so the warehouse must equal the truth.
        if self.is_calm and self._is_walk and (says or tables["quarantine"]):
            self.faults.append(f"the shop is calm, but: {says or tables['quarantine']}")

    def expect(self, holds, what):
        if not holds:
            self.faults.append(f"it is not so that {what}")

    def report(self):
        return "\n".join([*self.log, *(f"FAULT: {fault}" for fault in self.faults[:12])])


def _named(touched):
    if isinstance(touched, dict):
        return ", ".join(f"{name}={_named(value)}" for name, value in touched.items())
    if isinstance(touched, list):
        return ", ".join(map(_named, touched))
    return touched.maker if isinstance(touched, Product) else str(touched)


def one_change(name):
    """A walk, the change, a refresh and a walk. A fault then ends, and there is another walk."""

    def steps(story):
        yield True
        story.change(name)
        yield False
        yield True
        if not story.is_calm:
            story.calm_down()
            yield True

    return Story(name, steps, **CHANGES[name].traits)


def random_changes(seed, crawls):
    """Before each crawl, some changes are undone and up to three are made. Then it is calm."""
    random = Random(seed)

    def steps(story):
        yield True
        for _ in range(crawls - 2):
            for name, _ in reversed(story.in_force):
                if random.random() < (0.6 if CHANGES[name].is_fault else 0.15):
                    story.undo(name)
            for name in random.sample(sorted(CHANGES), random.randint(1, 3)):
                if name not in dict(story.in_force):
                    story.change(name)
            yield random.random() < 0.25
        story.calm_down()
        yield True

    odds = {"has_codes": 0.7, "has_sitemap": 0.7, "is_numbered": 0.3, "cards_show_stock": 0.5}
    return Story(f"seed_{seed}", steps, **{name: random.random() < p for name, p in odds.items()})


def run(home, stories):
    """Each story goes on to its end, or to its first day with a fault."""
    with ExitStack() as stack, ThreadPoolExecutor(4) as pool:
        for story in stories:
            url = stack.enter_context(story.serve()).url
            throttle = {"delay": 0, "concurrency": 1}  # So that pages come in one order.
            write_site(home, url, story.name, currency="USD", tax_included=True, throttle=throttle)
        for day in DAYS:
            if not (stories := [story for story in stories if story.step()]):
                break
            with clock.set_to(now := START + timedelta(days=day)):
                for story in stories:
                    story.shop.date_changes(now - timedelta(hours=1))
                list(pool.map(lambda story: story.crawl(home), stories))
                for story in stories:
                    story.validate(home, day)
                pipeline.build(home)
            with duckdb.connect(home.warehouse, read_only=True) as warehouse:
                warehouse.execute(f"CREATE TEMP MACRO now() AS TIMESTAMPTZ '{now}'")
                for story in stories:
                    story.check(warehouse, now.date())
