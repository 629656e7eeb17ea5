"""A folder of the lake that only grows: one small Parquet file for each thing a user recorded."""

import io
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from lake.batches import timestamp
from lake.storage import FORMAT, Lake


def append(lake: Lake, folder: str, rows: pa.Table) -> None:
    file = io.BytesIO()
    pq.write_table(rows.replace_schema_metadata({"format": str(FORMAT)}), file, compression="zstd")
    lake.put(f"{folder}/{timestamp()}.parquet", file.getvalue())


def read(lake: Lake, folder: str) -> Iterator[dict[str, Any]]:
    """Every row, the oldest first."""
    for key in lake.keys(folder):
        with lake.open(key) as file:
            yield from pq.ParquetFile(file).read().to_pylist()
