"""Speed, memory and accuracy. `python -m benchmarks.NAME` prints one script's tables."""

import gzip
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

DATA = Path(os.environ.get("PRICELAKE_DATA", "../shared/data"))
"""Where the public data sets are. They are not part of this project."""

Row = Mapping[str, object]


def read_jsonl(name: str) -> list[dict[str, Any]]:
    """The records of a data set in JSON Lines, gzipped or not."""
    with gzip.open(DATA / name) if name.endswith(".gz") else (DATA / name).open("rb") as lines:
        return [json.loads(line) for line in lines]


def f1_scores(right: int, given: int, wanted: int) -> dict[str, str]:
    return {
        "F1": f"{2 * right / (given + wanted):.3f}",
        "Precision": f"{right / given:.3f}",
        "Recall": f"{right / wanted:.3f}",
    }


def print_table(rows: Iterable[Row]) -> None:
    """As Markdown, each row as it comes."""
    for n, row in enumerate(rows):
        if not n:
            print(f"| {' | '.join(row)} |\n|{'---|' * len(row)}")
        cells = (f"{cell:,}" if type(cell) is int else str(cell) for cell in row.values())
        print(f"| {' | '.join(cells)} |", flush=True)
