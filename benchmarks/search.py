"""The four search modes and SQLite FTS5: accuracy, latency and throughput as the catalogue grows.

python -m benchmarks.search [--sizes N...] [--every N] [--keep DIR]
"""

import argparse
import gzip
import math
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

import pricelake
from benchmarks import DATA, Row, print_table, read_jsonl
from benchmarks.cost import cost_of
from pricelake.core.search_terms import STOP_WORDS
from pricelake.core.text import words
from pricelake.lake.home import Home
from pricelake.search.request import MODES
from pricelake.transforms.build_files import BuildFiles
from pricelake.transforms.plan import make_plan
from pricelake.transforms.search_index import build_search_index
from pricelake.transforms.workspace import open_workspace

FOLDER = DATA / "search"
CLIENTS = 8

Case = dict[str, Any]
Searcher = Callable[[str], list[str]]
"""From a query to the SKUs of its ten best products."""

# A made-up title is the start of one real title, the end of another, and a model number.
_GROW = """
CREATE TEMP TABLE made_up AS
WITH titles AS (
    SELECT row_number() OVER (ORDER BY offer_id) - 1 AS n, string_split(name, ' ') AS words
    FROM offers
)
SELECT
    i + (SELECT max(offer_id) + 1 FROM offers) AS id,
    array_to_string(a.words[:len(a.words) // 2] || b.words[len(b.words) // 2 + 1:], ' ')
        || ' ' || chr((65 + i % 26)::INTEGER) || 'X-' || (hash(i) % 10000) AS name
FROM range({size} - {real}) AS numbers (i)
JOIN titles a ON a.n = i % {real}
JOIN titles b ON b.n = hash(i) % {real}
ORDER BY id;

INSERT INTO products BY NAME SELECT id AS product_id, name, 1 AS offer_count FROM made_up;
INSERT INTO offers BY NAME
SELECT
    id AS offer_id, id AS product_id, name, 'made-up-' || id AS sku,
    'shop' AS site, 'listed' AS status
FROM made_up;
"""


def import_catalogue(home: Home) -> None:
    rows = gzip.decompress((FOLDER / "products.csv.gz").read_bytes()).partition(b"\n")[2]
    file = home.make().path / "catalogue.csv"
    file.write_bytes(b"sku,name\n" + rows)
    command = ["pricelake", "--home", str(home.path), "import", str(file), "--site", "shop"]
    subprocess.run([sys.executable, "-m", *command], check=True, capture_output=True)


def grow(real: Home, home: Home, size: int) -> None:
    """Add made-up products straight to the tables, as only the index is being measured."""
    shutil.copy(real.warehouse, home.make().warehouse)
    (plan := make_plan(home, full=True)).save()
    with open_workspace(home, BuildFiles(home.lake, plan)) as work:
        work.db.execute(f"ATTACH '{home.warehouse}' (STORAGE_VERSION 'v1.4.0'); USE warehouse")
        work.db.execute(_GROW.format(size=size, real=work.count("offers")))
        seconds = cost_of(build_search_index, work).cpu_seconds
        print(f"Indexed {size:,} products in {seconds:.0f} s of CPU", file=sys.stderr)


def fill_fts5(home: Home) -> None:
    with duckdb.connect(home.warehouse, read_only=True) as db:
        rows = db.execute("SELECT sku, name FROM offers").fetchall()
    with sqlite3.connect(home.path / "fts5.sqlite") as peer:
        peer.execute("CREATE VIRTUAL TABLE t USING fts5(sku UNINDEXED, name, tokenize=porter)")
        peer.executemany("INSERT INTO t VALUES (?, ?)", rows)
        peer.execute("INSERT INTO t(t) VALUES ('optimize')")


def fts5(peer: sqlite3.Connection, query: str) -> list[str]:
    any_word = " OR ".join(f'"{word}"' for word in words(query) if word not in STOP_WORDS)
    best = peer.execute("SELECT sku FROM t(?) ORDER BY rank LIMIT 10", [any_word or '""'])
    return [sku for (sku,) in best]


def ours(warehouse: pricelake.Warehouse, mode: str, query: str) -> list[str]:
    return [o.sku or "" for one in warehouse.search(query, mode=mode) for o in one.offers]


def suggested(warehouse: pricelake.Warehouse, query: str) -> list[str]:
    """For a query whose last two letters are yet to be typed."""
    found = warehouse.suggestions(query[:-2]).products
    return [offer.sku or "" for one in found for offer in one.offers]


def macro(warehouse: pricelake.Warehouse, query: str) -> list[str]:
    best = """SELECT sku FROM (FROM search(?) LIMIT 10) JOIN offers USING (product_id)
        ORDER BY score DESC, product_id"""
    return [row["sku"] for row in warehouse.sql(best, [query])]


def ndcg(skus: list[str], gains: dict[str, float]) -> float:
    def dcg(found: list[float]) -> float:
        return sum(gain / math.log2(rank + 2) for rank, gain in enumerate(found[:10]))

    return dcg([gains.get(sku, 0) for sku in skus]) / dcg(sorted(gains.values(), reverse=True))


class Sample(NamedTuple):
    group: str
    ndcg: float
    ms: float


def attempt(search: Searcher, case: Case) -> Sample:
    start = time.perf_counter()
    skus = search(case["query"])
    ms = 1000 * (time.perf_counter() - start)
    return Sample(case["group"], ndcg(skus, case["gains"]), ms)


def summary(samples: Sequence[Sample]) -> dict[str, object]:
    row: dict[str, object] = {
        title: f"{statistics.mean(t.ndcg for t in samples if t.group == group):.3f}"
        for title, group in (("nDCG@10, clean", "clean"), ("Misspelled", "misspelled"))
    }
    wall = statistics.quantiles([sample.ms for sample in samples], n=20)
    return row | {"p50": f"{wall[9]:.1f}", "p95": f"{wall[18]:.1f}"}


def throughput(search: Searcher, cases: list[Case]) -> float:
    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(search, [case["query"] for case in cases]))
    return round(len(cases) / (time.perf_counter() - start), 1)


def compare(home: Home, cases: list[Case], others: list[Case], methods: list[str]) -> Iterator[Row]:
    if not (home.path / "fts5.sqlite").exists():
        fill_fts5(home)
    with pricelake.connect(home) as warehouse:
        searchers: dict[str, Searcher] = {mode: partial(ours, warehouse, mode) for mode in MODES}
        searchers["fts5"] = partial(fts5, sqlite3.connect(home.path / "fts5.sqlite"))
        searchers["macro"] = partial(macro, warehouse)
        size = warehouse.sql("SELECT count(*) AS size FROM products")[0]["size"]
        searchers["suggestions"] = partial(suggested, warehouse)
        for case, method in product(others, methods):
            searchers[method](case["query"])
        with warehouse.snapshot() as snapshot:
            snapshot.wait()
        # The methods take turns, so that other load on the machine falls on all alike.
        rounds = [[attempt(searchers[method], case) for method in methods] for case in cases]
        for method, samples in zip(methods, zip(*rounds, strict=True), strict=True):
            rate = throughput(searchers[method], cases[::4]) if method in MODES else ""
            name = "FTS5" if method == "fts5" else f"`{method}`"
            row = summary(samples)
            if method == "suggestions":
                name, row = "Suggestions", row | {"nDCG@10, clean": "", "Misspelled": ""}
            yield {"Products": size, "Method": name} | row | {"Queries a second": rate}


def on_all_queries(home: Home) -> Row:
    cases = read_jsonl("search/queries.jsonl")
    with pricelake.connect(home) as warehouse:
        row = summary([attempt(partial(ours, warehouse, "bm25"), case) for case in cases])
        size = warehouse.sql("SELECT count(*) AS size FROM products")[0]["size"]
    method = f"`bm25`, on all {len(cases):,} queries"
    return {"Products": size, "Method": method} | row | {"Queries a second": ""}


def rows() -> Iterator[Row]:
    methods = ["fts5", *MODES, "suggestions"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[1_000_000])
    parser.add_argument("--every", type=int, default=16, help="run every Nth query")
    parser.add_argument("--methods", nargs="+", choices=[*methods, "macro"], default=methods)
    parser.add_argument("--keep", type=Path, help="keep the catalogues here for the next run")
    args = parser.parse_args()
    cases = read_jsonl("search/queries.jsonl")[1 :: args.every]
    others = read_jsonl("search/queries.jsonl")[:60:2]
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        if not (real := Home(folder / "real")).warehouse.exists():
            import_catalogue(real)
        yield from compare(real, cases, others, args.methods)
        yield on_all_queries(real)
        for size in args.sizes:
            if not (home := Home(folder / str(size))).warehouse.exists():
                grow(real, home, size)
            yield from compare(home, cases, others, args.methods)


if __name__ == "__main__":
    print_table(rows())
