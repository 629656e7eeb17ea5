"""The import of a clean price file, beside DuckDB's own load of it."""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import duckdb

from benchmarks import Row, print_table
from benchmarks.cost import Cost, in_new_process

_OFFERS = """
    SELECT
        'SKU-' || n AS sku,
        'Steel kettle ' || hash(n) % 9000 || ', model K' || n AS name,
        ((hash(n, 1) % 50000 + 100 + if(n % 33 = 0, $day, 0)) / 100)::DECIMAL(10, 2) AS price,
        'EUR' AS currency,
        if(n % 9 = 0, 'out of stock', 'in stock') AS availability,
        'Brand ' || hash(n, 2) % 500 AS brand,
        'Kitchen > Group ' || hash(n, 3) % 200 AS category,
        'https://shop.example/p/kettle-' || n AS url,
        code || (200 - list_sum([code[k]::INT * (3 - k % 2 * 2) FOR k IN range(1, 13)])) % 10
            AS gtin
    FROM (SELECT range AS n, (400000000000 + range)::VARCHAR AS code FROM range($rows))
"""
_LOAD = """
import sys, duckdb
with duckdb.connect(sys.argv[1]) as db:
    db.sql(f"FROM '{sys.argv[2]}'").create("prices")
"""


def price_file(path: Path, rows: int, day: int = 0) -> Path:
    duckdb.execute(f"COPY ({_OFFERS}) TO '{path}'", {"rows": rows, "day": day})
    return path


def python(*arguments: object) -> Cost:
    began = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=sys.stderr)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1e6)


def imported(home: Path, file: Path, *options: str) -> Cost:
    command = ("-m", "pricelake", "--home", home, "import", file, "--site", "shop", *options)
    return in_new_process(python, *command)


def row(work: str, cost: Cost, peer: Cost) -> Row:
    return {
        "Work": work,
        "Seconds": f"{cost.seconds:.1f}",
        "CPU seconds": f"{cost.cpu_seconds:.1f}",
        "Times its peer": f"{cost.cpu_seconds / peer.cpu_seconds:.1f}",
        "Peak GB": f"{cost.peak_gb:.2f}",
    }


def measure(folder: Path, rows: int) -> Iterator[Row]:
    for kind in ("CSV", "Parquet"):
        home, file = folder / kind, price_file(folder / f"prices.{kind.lower()}", rows)
        load = in_new_process(python, "-c", _LOAD, folder / f"{kind}.duckdb", file)
        yield row(f"DuckDB loads {rows:,} rows of {kind}", load, load)
        yield row("`import --no-build`", imported(home, file, "--no-build"), load)
        price_file(file, rows, day=1)
        yield row("The same on the next day", imported(home, file, "--no-build"), load)
    file = price_file(folder / "few.csv", 60)
    library = in_new_process(python, "-c", "import great_expectations")
    yield row("Python imports Great Expectations", library, library)
    yield row("`import --no-build` of 60 rows", imported(folder / "a", file, "--no-build"), library)
    yield row("`import` of 60 rows", imported(folder / "b", file), library)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    with tempfile.TemporaryDirectory(prefix="pricelake-") as folder:
        print_table(measure(Path(folder), parser.parse_args().rows))


if __name__ == "__main__":
    main()
