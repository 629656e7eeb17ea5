"""A full build, step by step, beside a plain DuckDB load of the same observations.

python -m benchmarks.build [--offers N] [--observations N] [--history-offers N] [--history-rows N]

There are two lakes: daily crawls of shops, and one imported price history.
"""

import argparse
import math
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import duckdb

from benchmarks import print_table
from benchmarks.cost import Cost, cost_of, in_new_process
from benchmarks.made_up_lake import land_days, land_history
from benchmarks.matching_scale import STEPS as MATCHING
from pricelake.lake import catalogue
from pricelake.lake.home import Home
from pricelake.transforms import build

STORES = {
    "Observations": "lake/batches/**/observations-*",
    "Fetch logs": "lake/batches/**/fetches-*",
    "Ledger": "lake/ledger/*/*",
    "What a build hands to the next": "lake/builds/*/steps/**/*.parquet",
    "warehouse.duckdb": "warehouse.duckdb",
    "marts/": "marts/*.parquet",
}


def plain_load(folder: str, columns: str) -> Cost:
    def load() -> None:
        with duckdb.connect(f"{folder}/plain.duckdb") as db:
            files = f"{folder}/{STORES['Observations']}"
            db.execute("SET enable_progress_bar = false")
            rows = f"SELECT {columns} FROM read_parquet(?, hive_partitioning = false)"
            db.execute(f"CREATE TABLE observations AS {rows}", [files])

    return cost_of(load)


def full_build(folder: str) -> dict[str, Cost]:
    home, ids = Home(folder), []
    costs = {"plan": cost_of(lambda: ids.append(build.start(home, full=True)))}
    assert ids[0]
    for step in build.STEPS:
        print(step, file=sys.stderr)
        costs[step] = cost_of(build.run_step, home, ids[0], step)
    return costs | {"publish": cost_of(build.publish, home, ids[0])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--offers", type=int, default=300_000)
    parser.add_argument("--observations", type=int, default=10_000_000, help="at least, roughly")
    parser.add_argument("--history-offers", type=int, default=100_000)
    parser.add_argument("--history-rows", type=int, default=5_000_000)
    options = parser.parse_args()
    days = math.ceil(options.observations / options.offers / 0.97)  # 3% are not listed at a time.
    with tempfile.TemporaryDirectory() as folder:
        for day in land_days(Home(folder).make(), options.offers, days):
            print("Landed", day, file=sys.stderr)
        compare(folder, "crawled observations", options.offers, "*")
    print()
    with tempfile.TemporaryDirectory() as folder:
        offers = options.history_offers
        land_history(Home(folder).make(), offers, math.ceil(options.history_rows / offers))
        compare(folder, "imported prices", offers, "sku, name, price, observed_at")


def total(costs: Iterable[Cost]) -> Cost:
    walls, cpus, peaks = zip(*costs, strict=True)
    return Cost(sum(walls), sum(cpus), max(peaks))


def compare(folder: str, what: str, offers: int, columns: str) -> None:
    landed = catalogue.read(Home(folder).lake)
    rows = sum(batch.manifest.counts["observations"] for batch in landed)
    peer = in_new_process(plain_load, folder, columns)
    steps = in_new_process(full_build, folder)
    for name, files in STORES.items():
        size = sum(file.stat().st_size for file in Path(folder).glob(files))
        shares = f"{size / rows:.1f} B an observation, {size / offers:.0f} B an offer"
        print(f"{name}: {size / 1e6:.0f} MB, {shares}", file=sys.stderr)

    costs = {
        "Plain DuckDB load": peer,
        "**Full build**": total(steps.values()),
        "Full build, matching aside": total(steps[step] for step in steps if step not in MATCHING),
    } | steps
    print_table(
        {
            f"{rows:,} {what} of {offers:,} offers": name,
            "Seconds": f"{wall:.1f}",
            "Times the load": f"{wall / peer.seconds:.2f}",
            "CPU seconds": f"{cpu:.1f}",
            "Times its CPU": f"{cpu / peer.cpu_seconds:.2f}",
            "Peak GB so far": f"{peak:.2f}",
        }
        for name, (wall, cpu, peak) in costs.items()
    )


if __name__ == "__main__":
    main()
