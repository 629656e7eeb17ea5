"""A full build, step by step, beside a plain DuckDB load of the same observations.

python -m benchmarks.build [--offers N] [--observations N]
"""

import argparse
import math
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import duckdb

from benchmarks.made_up_lake import land_days
from pricelake.lake import batches
from pricelake.lake.home import Home
from pricelake.transforms import build

STORES = {
    "Observations": "lake/batches/**/observations-*",
    "Fetch logs": "lake/batches/**/fetches-*",
    "Ledger": "lake/ledger/*/*",
    "What a build hands to the next": "lake/builds/*/steps/*",
    "warehouse.duckdb": "warehouse.duckdb",
    "marts/": "marts/*.parquet",
}


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gb: float
    """Of the process so far."""


def cost_of(task: Callable[[], object]) -> Cost:
    wall, cpu = time.perf_counter(), time.process_time()
    task()
    peak_kb = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    return Cost(time.perf_counter() - wall, time.process_time() - cpu, peak_kb * 1024 / 1e9)


def plain_load(folder: str) -> Cost:
    def load() -> None:
        with duckdb.connect(f"{folder}/plain.duckdb") as db:
            files = f"{folder}/{STORES['Observations']}"
            db.execute("SET enable_progress_bar = false")
            db.execute(
                "CREATE TABLE observations AS FROM read_parquet(?, hive_partitioning = false)",
                [files],
            )

    return cost_of(load)


def full_build(folder: str) -> dict[str, Cost]:
    home, ids = Home(folder), []
    costs = {"plan": cost_of(lambda: ids.append(build.start(home, full=True)))}
    assert ids[0]
    for step in build.STEPS:
        print(step, file=sys.stderr)
        costs[step] = cost_of(partial(build.run_step, home, ids[0], step))
    return costs | {"publish": cost_of(partial(build.publish, home, ids[0]))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--offers", type=int, default=300_000)
    parser.add_argument("--observations", type=int, default=10_000_000, help="at least, roughly")
    options = parser.parse_args()
    days = math.ceil(options.observations / options.offers / 0.97)  # 3% are not listed at a time.
    # A process for each, so that each has its own peak of memory.
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with pool, tempfile.TemporaryDirectory() as folder:
        lake = Home(folder).make().lake
        for day in land_days(lake, options.offers, days):
            print("Landed", day, file=sys.stderr)
        rows = sum(batch.manifest.counts["observations"] for batch in batches.catalogue(lake))
        peer = pool.submit(plain_load, folder).result()
        steps = pool.submit(full_build, folder).result()
        for name, files in STORES.items():
            size = sum(file.stat().st_size for file in Path(folder).glob(files))
            shares = f"{size / rows:.1f} B an observation, {size / options.offers:.0f} B an offer"
            print(f"{name}: {size / 1e6:.0f} MB, {shares}", file=sys.stderr)

    walls, cpus, peaks = zip(*(steps[step] for step in steps if step != "match"), strict=True)
    whole = Cost(sum(walls), sum(cpus), max(peaks))
    costs = {"Plain DuckDB load": peer, "**Full build, matching aside**": whole} | steps
    print(
        f"| {rows:,} observations of {options.offers:,} offers | Seconds | Times the load"
        " | CPU seconds | Times the load | Peak GB so far |\n|---|---|---|---|---|---|"
    )
    for name, (wall, cpu, peak) in costs.items():
        print(
            f"| {name} | {wall:.1f} | {wall / peer.seconds:.2f}"
            f" | {cpu:.1f} | {cpu / peer.cpu_seconds:.2f} | {peak:.2f} |"
        )


if __name__ == "__main__":
    main()
