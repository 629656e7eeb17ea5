"""Speed, memory and accuracy. `python -m benchmarks.NAME` prints one script's tables."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

DATA = Path(os.environ.get("PRICELAKE_DATA", "../shared/data"))
"""Where the public data sets are. They are not part of this project."""

Row = Mapping[str, object]


def print_table(rows: Iterable[Row]) -> None:
    """As Markdown, each row as it comes."""
    for n, row in enumerate(rows):
        if not n:
            print(f"| {' | '.join(row)} |\n|{'---|' * len(row)}")
        cells = (f"{cell:,}" if type(cell) is int else str(cell) for cell in row.values())
        print(f"| {' | '.join(cells)} |", flush=True)
