"""What discovery has read and found. A run adds three files, and counts once the last is there."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import pyarrow as pa
import pyarrow.parquet as pq

from pricelake.lake import journal
from pricelake.lake.schema import TIME
from pricelake.lake.storage import Lake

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
        journal.append(lake, folder(table), stamped, SCHEMAS[table])


def folder(table: Table) -> str:
    return f"discovery/{table}"


def keys(lake: Lake, table: Table) -> list[str]:
    return lake.keys(folder(table))


def files_with_latest(lake: Lake, pages: int) -> int:
    """How many of the newest files of pages `read` opens to give that many."""
    runs, files = _finished(lake), 0
    for key in reversed(keys(lake, "pages")):
        if pages <= 0:
            break
        with lake.parquet(key) as file:
            pages -= sum(run in runs for run in file.read(["run_id"])["run_id"].to_pylist())
        files += 1
    return files


def read(lake: Lake, table: Table) -> Iterator[Row]:
    """The rows of the runs that count, the newest run first."""
    runs = _finished(lake)
    for key in reversed(keys(lake, table)):
        with lake.open(key) as file:
            rows = pq.ParquetFile(file).read().to_pylist()
        yield from (row for row in rows if row["run_id"] in runs)


def _finished(lake: Lake) -> set[str]:
    return {run["run_id"] for run in journal.read(lake, folder("runs"))}
