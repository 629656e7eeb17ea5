"""Building one more day, on a history and on ten times that history of the same offers.

python -m benchmarks.one_more_day [--offers N] [--days N]

The whole build is timed, from planning to publishing, with every import done. The two lakes take
turns for their last three days, and the median counts.
"""

import argparse
import sys
import tempfile
from itertools import islice
from statistics import median

from benchmarks import print_table
from benchmarks.cost import Cost, cost_of
from benchmarks.made_up_lake import land_days
from pricelake import pipeline
from pricelake.lake.home import Home

TIMED_DAYS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--offers", type=int, default=30_000)
    parser.add_argument("--days", type=int, default=30, help="of the shorter history")
    options = parser.parse_args()
    costs: dict[int, list[Cost]] = {options.days: [], 10 * options.days: []}
    with tempfile.TemporaryDirectory() as folder:
        homes = {days: Home(f"{folder}/{days}").make() for days in costs}
        lakes = {d: land_days(homes[d], options.offers, d + TIMED_DAYS) for d in costs}
        for days, home in homes.items():
            for day in islice(lakes[days], days):
                print("Landed", day, file=sys.stderr)
            pipeline.build(home)
        for _ in range(TIMED_DAYS):
            for days, home in homes.items():
                next(lakes[days])
                costs[days].append(cost_of(pipeline.build, home))
                print(days, costs[days][-1], file=sys.stderr)

    medians = {days: Cost(*map(median, zip(*costs[days], strict=True))) for days in costs}
    short = medians[options.days]
    print_table(
        {
            f"One more day of {options.offers:,} offers": f"On {days} days",
            "Seconds": f"{wall:.1f}",
            "Times": f"{wall / short.seconds:.2f}",
            "CPU seconds": f"{cpu:.1f}",
            "Times by CPU": f"{cpu / short.cpu_seconds:.2f}",
        }
        for days, (wall, cpu, _) in medians.items()
    )


if __name__ == "__main__":
    main()
