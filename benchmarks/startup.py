"""How soon the CLI answers, and how long Airflow takes to parse many site files.

python -m benchmarks.startup [--sites N] [--runs N]
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from benchmarks import Row, print_table
from pricelake.lake.home import Home
from pricelake.launcher.environment import environment

PRICELAKE = str(Path(sys.executable).with_name("pricelake"))
SITE = """start_urls: [https://shop-{0}.example/]
currency: EUR
locale: de_DE
throttle: {{delay: 2}}
schedule: {{cron: "{1} 6 * * *", timezone: Europe/Berlin}}
fields: {{price: ".buy-box .now"}}
"""

# The DAG processor has Airflow imported already, and times each file by itself.
_PARSE = """
import json, sys, time
from pathlib import Path
from airflow import settings
from airflow.configuration import conf
from airflow.dag_processing.dagbag import DagBag
from airflow.serialization.serialized_objects import DagSerialization

def now():
    return time.perf_counter(), time.process_time()

def since(start):
    return [end - begun for end, begun in zip(now(), start)]

imported, processed, dags = [], [], 0
for file in sorted(Path(settings.DAGS_FOLDER).glob("*.py")):
    start = now()
    bag = DagBag(file)
    assert not bag.import_errors, bag.import_errors
    imported.append(since(start))
    dags += len([DagSerialization.to_dict(dag) for dag in bag.dags.values()])
    processed.append(since(start))
print(json.dumps([
    dags,
    [*max(imported), conf.getfloat("core", "dagbag_import_timeout")],
    [*max(processed), conf.getfloat("dag_processor", "dag_file_processor_timeout")],
]))
"""


def seconds(command: Sequence[str], env: Mapping[str, str]) -> tuple[float, float]:
    """Of the clock, and of CPU."""
    wall, cpu = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, env=env, check=True, capture_output=True)
    return time.perf_counter() - wall, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu


def row(what: str, wall: float, cpu: float, against: str) -> Row:
    return {"What": what, "Seconds": f"{wall:.2f}", "CPU-seconds": f"{cpu:.2f}", "Against": against}


def commands(home: Home, runs: int) -> Iterator[Row]:
    env = environment(home.make(), 0)
    rows = [f"K-{n},Steel kettle {n % 9} l model {n},{n + 5}.99,EUR" for n in range(1000)]
    (file := home.path / "prices.csv").write_text("\n".join(["sku,name,price,currency", *rows]))
    seconds([PRICELAKE, "import", str(file), "--site", "shop"], env)
    timed = {
        'python -c "import duckdb"': [sys.executable, "-c", "import duckdb"],
        "pricelake --help": [PRICELAKE, "--help"],
        "pricelake search steel kettle": [PRICELAKE, "search", "steel", "kettle"],
    }
    # They take turns, so that other load falls on all alike. The first round writes bytecode.
    rounds = [[seconds(command, env) for command in timed.values()] for _ in range(runs + 1)][1:]
    medians = [
        [statistics.median(times) for times in zip(*trials, strict=True)]
        for trials in zip(*rounds, strict=True)
    ]
    for name, (wall, cpu) in zip(timed, medians, strict=True):
        ratios = f"{wall / medians[0][0]:.1f} times the import; {cpu / medians[0][1]:.1f} by CPU"
        yield row(f"`{name}`", wall, cpu, "" if "python" in name else ratios)


def parsing(home: Home, sites: int) -> Iterator[Row]:
    for number in range(sites):
        (home.make().sites / f"shop-{number}.yaml").write_text(SITE.format(number, number % 60))
    command = [sys.executable, "-c", _PARSE]
    said = subprocess.check_output(command, env=environment(home, 0), text=True)
    dags, *steps = json.loads(said.splitlines()[-1])
    if dags < sites:
        sys.exit(f"{sites} site files gave only {dags} DAGs.")
    for name, (wall, cpu, limit) in zip(("parses", "parses and serialises"), steps, strict=True):
        share = f"{wall / limit:.0%} of its timeout, {limit:.0f} s"
        yield row(f"Airflow {name} {sites} site files", wall, cpu, share)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=500)
    parser.add_argument("--runs", type=int, default=15, help="of each command")
    args = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as scratch:
        search, airflow = Home(Path(scratch, "search")), Home(Path(scratch, "airflow"))
        print_table([*commands(search, args.runs), *parsing(airflow, args.sites)])


if __name__ == "__main__":
    main()
