"""A build that goes on from the last one, beside one that starts from the lake.

python -m benchmarks.incremental [--offers N]

Each build has a process of its own, and is timed from planning to publishing.
"""

import argparse
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from unittest.mock import patch

from benchmarks import print_table
from benchmarks.cost import Cost, cost_of, in_new_process
from benchmarks.made_up_lake import land_days
from pricelake.lake.home import Home
from pricelake.transforms import build, plan

SHOPS = 20
Row = tuple[str, Cost, str, Cost]


def timed_build(folder: str, full: bool = False, days_ago: int = 0) -> Cost:
    with patch.object(plan, "datetime") as clock:
        clock.now.return_value = datetime.now(UTC) - timedelta(days_ago)
        return cost_of(lambda: build.build(Home(folder), full=full))


def one_shop_changes(folder: str, offers: int) -> Iterator[Row]:
    """The full build finds its match scores in the ledger, as any but a lake's first does."""
    days = land_days(Home(folder).make(), offers, 2, SHOPS, by_shop=True)
    _, prices, offers_too = [in_new_process(timed_build, folder) for _ in islice(days, 3)]
    full = in_new_process(timed_build, folder, True)
    yield f"One of {SHOPS} shops changes 3% of its prices", prices, "a full build", full
    yield "Another does, and also gains and loses a few offers", offers_too, "a full build", full


def next_day(folder: str, offers: int) -> Iterator[Row]:
    days = land_days(Home(folder).make(), offers, 2, shops=1, sellers=1)
    next(days)
    first = in_new_process(timed_build, folder, False, 1)
    next(days)
    yield "The next day of one shop", in_new_process(timed_build, folder), "its first build", first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--offers", type=int, default=200_000)
    offers, rows = parser.parse_args().offers, list[Row]()
    for case in (one_shop_changes, next_day):
        with tempfile.TemporaryDirectory() as folder:
            rows += case(folder, offers)
    print_table(
        {
            f"{offers:,} offers": name,
            "CPU": f"{cost.cpu_seconds:.1f} s",
            "Peak memory": f"{cost.peak_gb:.2f} GB",
            "Against": f"{peer_name}: {peer.cpu_seconds:.1f} s, {peer.peak_gb:.2f} GB",
            "Times its CPU": f"{cost.cpu_seconds / peer.cpu_seconds:.2f}",
        }
        for name, cost, peer_name, peer in rows
    )


if __name__ == "__main__":
    main()
