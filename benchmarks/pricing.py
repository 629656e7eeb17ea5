"""What the pricing marts add to a full build: `python -m benchmarks.pricing [--skus N]`."""

import argparse
import sys
import tempfile
import time
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from unittest.mock import patch

import duckdb

from benchmarks import print_table
from benchmarks.build import STORES, full_build
from benchmarks.cost import in_new_process
from benchmarks.made_up_lake import land_days, pass_gate
from pricelake import pipeline
from pricelake.lake.home import Home
from pricelake.transforms.workspace import Workspace

RIVALS, DAYS = 10, 9
PRICING_MARTS = (
    *("price_position", "rival_prices", "rivals", "comparison_gaps", "price_changes", "promotions"),
    *("stockouts", "assortment_gaps", "price_followers", "map_violations", "price_suggestions"),
    *("tracked_urls", "sql/own", "sql/repricing", "sql/history"),
)
"""With the folders of the scripts that prepare them."""
RULES = "rules: [{name: undercut, target: cheapest, by: -1%, min_margin: 10%, ending: 0.99}]"
CATALOGUE = f"""
    SELECT
        'OWN' || (sku[4:]::INTEGER // {RIVALS}) AS own_sku, min(name) AS name, min(brand) AS brand,
        min(category) AS category, min(gtin) AS gtin, min(mpn) AS mpn, max(price) AS price,
        round(0.6 * max(price), 2) AS cost, round(0.7 * max(price), 2) AS map, 9 AS units_sold
    FROM read_parquet(?, hive_partitioning = false) GROUP BY ALL"""


def land(home: Home, skus: int) -> None:
    for day in land_days(home, skus * RIVALS, DAYS, shops=RIVALS + 1, sellers=RIVALS):
        print("Landed", day, file=sys.stderr)
    file = home.path / "catalogue.parquet"
    rows = duckdb.sql(CATALOGUE, params=[f"{home.path}/{STORES['Observations']}"])
    rows.select("* RENAME (own_sku AS sku)").to_parquet(str(file))
    batch_id = pipeline.import_file(home, file, "mine", own=True, currency="USD")
    pass_gate(home.lake, batch_id, datetime.now(UTC))
    home.pricing_rules.write_text(RULES)


def measure(folder: str) -> tuple[float, Counter[str]]:
    """The CPU of the whole build, and that of each script and each export to Parquet."""
    spent: Any = Counter()
    run, save = Workspace.run, Workspace.save

    def timed_run(work: Workspace, script: str, **values: Any) -> object:
        began = time.process_time()
        result = run(work, script, **values)
        folder = script.rpartition("/")[0]
        spent[Path(script).name if folder == "marts" else folder] += time.process_time() - began
        return result

    def timed_save(work: Workspace, table: str, *arguments: Any, **options: Any) -> None:
        began = time.process_time()
        save(work, table, *arguments, **options)
        spent[table] += time.process_time() - began

    with patch.multiple(Workspace, run=timed_run, save=timed_save):
        return sum(cost.cpu_seconds for cost in full_build(folder).values()), spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skus", type=int, default=10_000)
    skus = parser.parse_args().skus
    with tempfile.TemporaryDirectory() as folder:
        land(Home(folder).make(), skus)
        whole, spent = in_new_process(measure, folder)
        with duckdb.connect(Home(folder).warehouse, read_only=True) as db:
            [(rivals,)] = db.sql("SELECT avg(rival_count) FROM price_position").fetchall()
    print({mart: round(spent[mart], 1) for mart in PRICING_MARTS}, file=sys.stderr)
    pricing = sum(spent[mart] for mart in PRICING_MARTS)
    row = {
        "Own SKUs": f"{skus:,}",
        "Rivals compared, per SKU": f"{rivals:.1f}",
        "CPU of the pricing marts": f"{pricing:.0f} s",
        "CPU of the rest of the build": f"{whole - pricing:.0f} s",
        "They add": f"{pricing / (whole - pricing):.0%}",
    }
    print_table([row])


if __name__ == "__main__":
    main()
