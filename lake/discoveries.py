"""What discovery has read and found. A run adds three files, and counts once the last is there."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import pyarrow as pa
import pyarrow.parquet as pq

from lake import journal
from lake.schema import TIME
from lake.storage import Lake

Table = Literal["pages", "candidates", "runs"]
Row = dict[str, Any]


def _texts(*names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names, pa.string())


_PROGRESS = dict.fromkeys(("requests", "pages", "relevant_pages", "relevant_forms"), pa.int64())
SCHEMAS: dict[Table, pa.Schema] = {
    "pages": pa.schema(
        {
            **_texts("run_id", "url", "title", "text"),
            "fetched_at": TIME,
            "links": pa.list_(pa.struct(_texts("url", "anchor", "nearby"))),
        }
    ),
    "candidates": pa.schema(
        {
            **_texts("run_id", "host", "url", "title"),
            **dict.fromkeys(("score", "content", "links", "usage", "change_rate"), pa.float64()),
            "relevant": pa.bool_(),
            "pages": pa.int64(),
            "search_forms": pa.list_(pa.struct(_texts("action", "method", "field", "page_url"))),
        }
    ),
    "runs": pa.schema(
        {
            **_texts("run_id", "topic"),
            **dict.fromkeys(("seeds", "associated_words", "notes"), pa.list_(pa.string())),
            "finished_at": TIME,
            "budget": pa.int64(),
            "progress": pa.list_(pa.struct(_PROGRESS)),
        }
    ),
}


def record(lake: Lake, run: Row, pages: Sequence[Row], candidates: Sequence[Row]) -> None:
    written: dict[Table, Sequence[Row]] = {"pages": pages, "candidates": candidates, "runs": [run]}
    for table, rows in written.items():
        stamped = [row | {"run_id": run["run_id"]} for row in rows]
        journal.append(lake, f"discovery/{table}", pa.Table.from_pylist(stamped, SCHEMAS[table]))


def keys(lake: Lake, table: Table) -> list[str]:
    return lake.keys(f"discovery/{table}")


def read(lake: Lake, table: Table) -> Iterator[Row]:
    """The rows of the runs that count, the newest run first."""
    runs = {run["run_id"] for run in journal.read(lake, "discovery/runs")}
    for key in reversed(keys(lake, table)):
        with lake.open(key) as file:
            yield from (
                row for row in pq.ParquetFile(file).read().to_pylist() if row["run_id"] in runs
            )
