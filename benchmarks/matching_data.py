"""Labelled pairs of catalogues, for training the matching model and for measuring it."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

import duckdb
import pyarrow as pa
from scipy.cluster.hierarchy import DisjointSet

from benchmarks import DATA
from pricelake import transforms

WHOLE = ("abt_buy", "amazon_google")
Row = dict[str, str]


@dataclass
class Catalogues:
    """Two shops' rows. Each has a `product`, which is the truth."""

    a: list[Row]
    b: list[Row]

    @property
    def products(self) -> list[str]:
        return [row["product"] for row in self.a + self.b]

    def thinned(self, dice: Random, a: float, b: float) -> "Catalogues":
        """With a share of each shop's rows, so that fewer have a match."""
        return Catalogues(
            [row for row in self.a if dice.random() < a],
            [row for row in self.b if dice.random() < b],
        )

    def corner(self, dice: Random, size: int) -> "Catalogues":
        """Two tiny shops, of products whose titles begin alike."""
        start = dice.randrange(len(self.a) - size)
        rows = sorted(self.a, key=lambda row: row["title"].lower())[start : start + size]
        products = {row["product"] for row in rows}
        tiny = Catalogues(rows, [row for row in self.b if row["product"] in products])
        return tiny.thinned(dice, 0.75, 0.75)

    def titles(self) -> pa.Table:
        """As a build would read them. An offer's id is its place in `products`."""
        rows = [row | {"site": site} for site in "ab" for row in getattr(self, site)]
        sql = Path(transforms.__file__).with_name("sql")
        with duckdb.connect() as db:
            db.register("given", pa.Table.from_pylist([r | {"n": n} for n, r in enumerate(rows)]))
            db.execute("""
                CREATE VIEW offer_states AS
                SELECT n AS offer_id, site, id AS sku, title AS name, brand, model AS mpn,
                    nullif(try_cast(price AS FLOAT), 0) AS price, 'USD' AS currency,
                    NULL::TEXT AS gtin, NULL::TEXT AS seller, NULL::TEXT AS condition,
                    NULL::TEXT AS variant, NULL::TEXT AS unit, NULL AS quantity,
                    'listed' AS status, now() AS first_seen, now() AS last_seen
                FROM given""")
            for script in ("macros.sql", "matching/titles.sql"):
                db.execute((sql / script).read_text())
            return db.sql("SELECT *, true AS is_new FROM titles").to_arrow_table()


def read(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def whole(name: str) -> Catalogues:
    folder = DATA / "matching" / name
    return _labelled(folder, read(folder / "gold.csv"))


def web_shops(dice: Random) -> Iterator[Catalogues]:
    """Shops made up from Web Data Commons' offers: one offer of a product for each."""
    folder = DATA / "matching_pairs/wdc_products80"
    product = {row["id"]: row["cluster_id"] for row in read(folder / "clusters.csv")}
    rows = {row["id"]: row for site in "ab" for row in read(folder / f"{site}.csv")}
    mixed = [row | {"product": product[key]} for key, row in rows.items()]
    yield from (_dealt(dice, mixed) for _ in range(2))
    for name in ("computers", "cameras", "watches"):
        folder = DATA / f"matching_pairs/wdc_{name}"
        pairs = [pair for file in sorted(folder.glob("pairs_*.csv")) for pair in read(file)]
        both = _labelled(folder, [pair for pair in pairs if pair["label"] == "1"])
        # These titles are quoted, and followed by the page's own.
        titled = [(row, re.search(r'[^"\s][^"]+', row["title"])) for row in both.a + both.b]
        yield _dealt(dice, [row | {"title": title[0]} for row, title in titled if title])


def _labelled(folder: Path, true_pairs: list[Row]) -> Catalogues:
    rows = {site: read(folder / f"{site}.csv") for site in "ab"}
    products = DisjointSet(site + row["id"] for site in rows for row in rows[site])
    for pair in true_pairs:
        products.merge("a" + pair["a_id"], "b" + pair["b_id"])
    return Catalogues(*([r | {"product": products[s + r["id"]]} for r in rows[s]] for s in rows))


def _dealt(dice: Random, rows: list[Row]) -> Catalogues:
    offers = defaultdict(list)
    for row in rows:
        offers[row["product"]].append(row)
    pairs = [dice.sample(rows, 2) for rows in offers.values() if len(rows) > 1]
    return Catalogues([a for a, _ in pairs], [b for _, b in pairs])
