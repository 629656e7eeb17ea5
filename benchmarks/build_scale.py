"""A first build as a cluster runs it: `python -m benchmarks.build_scale [OFFERS...]`.

Each part of each step has a process of its own, so its peak of memory is that of an Airflow task.
"""

import sys
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks import print_table
from benchmarks.cost import Cost, cost_of, in_new_process
from benchmarks.made_up_lake import land_days
from pricelake.lake.home import Home
from pricelake.transforms import build

SHOP_OFFERS = 50_000
WORKERS = 2


def run_part(folder: str, build_id: str, step: str, part: int) -> Cost:
    return cost_of(build.run_step, Home(folder), build_id, step, part)


def run_tasks(folder: str, build_id: str, steps: Iterable[str]) -> dict[str, object]:
    costs = []
    with ThreadPoolExecutor(WORKERS) as workers:
        for step in steps:
            run = partial(in_new_process, run_part, folder, build_id, step)
            for cost in workers.map(run, range(build.parts(Home(folder), build_id, step))):
                print(f"{step}: {cost.cpu_seconds:.1f} s, {cost.peak_gb:.2f} GB", file=sys.stderr)
                costs.append((step, cost))
    step, largest = max(costs, key=lambda one: one[1].peak_gb)
    return {
        "Tasks": len(costs),
        "CPU": f"{sum(cost.cpu_seconds for _, cost in costs):.0f} s",
        "Largest task": f"{largest.peak_gb:.2f} GB (`{step}`)",
    }


def prepare(folder: str, offers: int) -> str:
    home = Home(folder).make()
    list(land_days(home, offers, days=1, shops=max(offers // SHOP_OFFERS, 2)))
    build_id = build.start(home)
    assert build_id
    return build_id


def measures() -> Iterator[dict[str, object]]:
    for offers in map(int, sys.argv[1:] or (300_000, 3_000_000)):
        with tempfile.TemporaryDirectory() as folder:
            build_id = in_new_process(prepare, folder, offers)
            yield {"Offers": offers} | run_tasks(folder, build_id, build.STEPS)


if __name__ == "__main__":
    print_table(measures())
