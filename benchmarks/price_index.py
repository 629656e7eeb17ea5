"""The price index against published series, through `import` and the warehouse.

Run as `python -m benchmarks.price_index`. It exits with 1 if any series differs.
"""

import json
import sys
import tempfile
from pathlib import Path

import duckdb

import pricelake
from benchmarks import DATA, print_table
from pricelake import pipeline
from pricelake.lake.home import Home

FOLDER = DATA / "prices"
TOLERANCE = 1e-7

_PERIODS = """
    SELECT product_id AS name, price, DATE '2020-01-01' + period * INTERVAL 1 {step} AS date
    FROM prices"""
_UNIT_VALUES = """
    SELECT product_id AS name, round(sum(price * quantity) / sum(quantity) * 1000, 4) AS price, date
    FROM prices GROUP BY product_id, date HAVING sum(quantity) > 0"""
"""Prices are by the thousand, as money keeps four decimals and the reference keeps them all."""

Series = dict[str, list[float]]


def references() -> list[tuple[str, str, str, Series]]:
    """Each case's site, input, query that makes a price file of it, and expected series."""
    published = json.loads((FOLDER / "index_published.json").read_text())
    named = {series["name"]: series["expected"] for series in published}
    ces = {"value": named["ces jevons chained"], "geks": named["ces GEKS-jevons window 12"]}
    cases = [
        (f"ces-by-{step}", "ces", _PERIODS.format(step=step), ces) for step in ("day", "month")
    ]
    computed = duckdb.read_csv(str(FOLDER / "index_computed_with_R.csv")).aggregate(
        "data, list(jevons_chained ORDER BY date), list(geks_jevons_full ORDER BY date)"
    )
    for name, chained, geks in sorted(computed.fetchall()):
        cases.append((name, name, _UNIT_VALUES, {"value": chained, "geks": geks}))
    return cases


def main() -> int:
    cases, worst, table = references(), 0.0, []
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(scratch).make()
        for site, source, query, _ in cases:
            file = Path(scratch, f"{site}.csv")
            duckdb.read_csv(str(FOLDER / f"{source}.csv")).create_view("prices")
            duckdb.execute(f"COPY ({query}) TO ?", [str(file)])
            pipeline.validate(home, pipeline.import_file(home, file, site, currency="PLN"))
        pipeline.build(home)
        with pricelake.connect(scratch) as warehouse:
            for site, _, _, expected in cases:
                rows = warehouse.sql("FROM price_index WHERE site = ? ORDER BY day", [site])
                table.append({"Data": site, "Periods": len(rows)})
                for column, series in expected.items():
                    pairs = zip(rows, series, strict=True)
                    gap = max(abs(row[column] / 100 - level) for row, level in pairs)
                    table[-1][f"Largest difference in `{column}`"] = f"{gap:.0e}"
                    worst = max(worst, gap)
    print_table(table)
    return int(worst > TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
