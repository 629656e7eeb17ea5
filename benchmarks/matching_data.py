"""Labelled pairs of catalogues, for training the matching model and for measuring it."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from string import ascii_lowercase
from typing import Any
from zlib import crc32

import duckdb
import pyarrow as pa
from scipy.cluster.hierarchy import DisjointSet
from stdnum import ean

from benchmarks import DATA
from pricelake.core import identity
from pricelake.core.lexicon import folded
from pricelake.core.quantities import pack_size, without_sizes
from pricelake.transforms import matching
from pricelake.transforms.matching import scoring
from pricelake.transforms.matching.assignment import Pairs
from pricelake.transforms.matching.tokens import TOKENS, tokens
from pricelake.transforms.workspace import Workspace

GROCERIES = ("es_changomas_jumbo", "pl_leclerc_frisco")
WHOLE = ("abt_buy", "amazon_google", *GROCERIES)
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
        """Two small shops of products whose titles begin alike, with few or many in common."""
        start = dice.randrange(len(self.a) - size)
        rows = sorted(self.a, key=lambda row: row["title"].lower())[start : start + size]
        shared = dice.choice([0, 0.2, 0.5, 0.8, 1])
        sold_by = {
            row["product"]: "ab" if dice.random() < shared else dice.choice("ab") for row in rows
        }
        return Catalogues(
            [row for row in rows if "a" in sold_by[row["product"]]],
            [row for row in self.b if "b" in sold_by.get(row["product"], "")],
        )

    def unrelated(self, dice: Random, size: int) -> "Catalogues":
        """Two small shops with nothing in common but a word or two, and often a price."""
        rows = dice.sample(self.a, 2 * size)
        rows = [row | {"price": dice.choice(["9.99", "14.99"])} for row in rows]
        return Catalogues(rows[:size], rows[size:])

    def without_sizes(self) -> "Catalogues":
        """Like homeware: short titles with no figure. Rows that only sizes parted are left out."""
        sides = [
            [
                r
                | {"title": re.sub(r"\S*\d\S*", "", without_sizes(folded(r["title"]))), "unit": ""}
                for r in rows
            ]
            for rows in (self.a, self.b)
        ]
        named = defaultdict(set)
        for row in sides[0] + sides[1]:
            named[frozenset(row["title"].split())].add(row["product"])
        unclear = {product for one in named.values() if len(one) > 1 for product in one}
        return Catalogues(*([r for r in rows if r["product"] not in unclear] for rows in sides))

    def abridged(self, dice: Random) -> "Catalogues":
        """With b's titles as a till has them: words cut short, and often the size in a column."""

        def abridge(row: Row) -> Row:
            words = [
                word[: dice.randint(3, 5)] if word.isalpha() and dice.random() < 0.25 else word
                for word in row["title"].split()
            ]
            quantity, unit = pack_size(row["title"])
            size = {"quantity": str(quantity), "unit": unit} if unit and dice.random() < 0.7 else {}
            return size | row | {"title": " ".join(words)[: dice.choice([24, 30, 40])]}

        return Catalogues(self.a, [abridge(row) for row in self.b])

    def copied(self, dice: Random) -> "Catalogues":
        """Two shops that take their titles from one supplier, so that any difference tells."""

        def copy(row: Row) -> Row:
            words = row["title"].split()
            if dice.random() < 0.1 and len(words) > 3:
                words.pop(dice.randrange(len(words)))
            price = row["price"] and f"{float(row['price']) * dice.lognormvariate(0, 0.1):.2f}"
            return row | {"title": " ".join(words), "price": price}

        rows = dice.sample(self.a, 900)
        return Catalogues(rows, [copy(row) for row in rows])

    def with_makers(self, dice: Random) -> "Catalogues":
        """With a firm in the brand column, which each shop writes in its own way, or leaves out."""

        def word() -> str:
            return "".join(dice.choices(ascii_lowercase, k=dice.randint(4, 8)))

        def named(rows: list[Row]) -> list[Row]:
            unknown, form = word(), word()
            names = [dice.choice([unknown, firm, f"{firm} {word()} {form}"]) for firm in firms]
            kinds = (kind.get(row["product"], row["title"]).split()[0].lower() for row in rows)
            brands = (names[crc32(one.encode()) % len(names)] for one in kinds)
            return [row | {"brand": brand} for row, brand in zip(rows, brands, strict=True)]

        kind = {row["product"]: row["title"] for row in self.a}
        firms = [word() for _ in range(60)]
        return Catalogues(named(self.a), named(self.b))

    def with_barcodes(self, share: float) -> "Catalogues":
        """With a made-up barcode for that share of the products, at each shop that sells them."""

        def coded(row: Row) -> Row:
            dice = Random(row["product"])
            body = f"059{dice.randrange(10**10):010}"
            return (
                row | {"gtin": body + ean.calc_check_digit(body)} if dice.random() < share else row
            )

        return Catalogues([coded(row) for row in self.a], [coded(row) for row in self.b])

    def titles(self) -> pa.Table:
        """As a build would read them. An offer's id is its place in `products`."""
        with self._workspace() as work:
            return work.db.sql("FROM titles ORDER BY offer_id").to_arrow_table()

    def part(self) -> tuple[Pairs, pa.Table, pa.Table]:
        """What a first build would give the model."""
        with self._workspace() as work:
            work.db.execute("""
                CREATE VIEW new_offers AS SELECT offer_id FROM titles;
                CREATE TABLE old_scores (offer_id BIGINT, other_id BIGINT, score FLOAT);
                CREATE TABLE decided_links (offer_id BIGINT, other_id BIGINT, action TEXT)""")
            matching.list_items(work)
            work.db.register("tokens", TOKENS.schema.empty_table())
            work.run("sql/matching/untokenised")
            work.map_rows(
                "tokens", "SELECT * EXCLUDE (place) FROM untokenised", tokens, TOKENS.schema
            )
            scoring.find_candidates(work, offers := work.count("titles"))
            scoring.deal_pairs(work, offers)
            return scoring.read_part(work, 0, offers)

    @contextmanager
    def _workspace(self) -> Iterator[Workspace]:
        rows = [
            row | {"site": site} | contents(row) for site in "ab" for row in getattr(self, site)
        ]
        with duckdb.connect(config={"threads": 1}) as db:
            db.register(
                "given",
                pa.Table.from_pylist([{"model": None} | r | {"n": n} for n, r in enumerate(rows)]),
            )
            db.execute("""
                CREATE VIEW offer_states AS
                SELECT n AS offer_id, site, id AS sku, title AS name, brand, model::TEXT AS mpn,
                    nullif(greatest(try_cast(price AS FLOAT), 0), 0) AS price, 'USD' AS currency,
                    NULL::TEXT AS gtin, NULL::TEXT AS seller, NULL::TEXT AS condition,
                    NULL::TEXT AS variant, unit::TEXT AS unit, quantity,
                    'listed' AS status, now() AS first_seen, now() AS last_seen
                FROM given""")
            db.execute(identity.MACROS)
            work = _WithoutLake(db)
            work.run("sql/macros")
            work.run("sql/matching/offers")
            db.execute("CREATE VIEW unworded AS SELECT offer_id, digest FROM offers")
            work.run("sql/matching/wordings")
            db.register("wordings", db.table("new_wordings").to_arrow_table())
            work.run("sql/matching/titles")
            yield work


class _WithoutLake(Workspace):
    def __init__(self, db: duckdb.DuckDBPyConnection) -> None:
        self.db = db


def contents(row: Row) -> dict[str, Any]:
    quantity, unit = pack_size(f"{row.get('quantity', '')} {row.get('unit', '').lower()}")
    return {"quantity": quantity, "unit": unit}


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


def labelled_pairs() -> Iterator[tuple[Catalogues, list[tuple[int, int]], list[bool]]]:
    """Web Data Commons' sets of one category, with the places of some pairs and their labels."""
    for name in ("computers", "cameras", "watches", "shoes"):
        folder = DATA / f"matching_pairs/wdc_{name}"
        both = _labelled(folder, [])
        for row in both.a + both.b:  # These titles are quoted, and followed by the page's own.
            row["title"] = next(iter(re.findall(r'[^"\s][^"]+', row["title"])), "")
        place = {product: n for n, product in enumerate(both.products)}
        pairs = read(folder / "pairs_train.csv")
        rows = [(place["a" + pair["a_id"]], place["b" + pair["b_id"]]) for pair in pairs]
        yield both, rows, [pair["label"] == "1" for pair in pairs]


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
