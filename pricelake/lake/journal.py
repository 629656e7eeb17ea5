"""A folder of the lake that only grows: one small Parquet file for each thing a user recorded.

One that is read only through `read` may be merged: `merged-N.parquet` then has the rows of the
files that it names, which no longer count.
"""

from collections.abc import Iterator
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

import orjson
import pyarrow as pa

from pricelake.lake.batches import timestamp_after
from pricelake.lake.lease import Lease
from pricelake.lake.storage import FORMAT, GRACE, Lake

MERGE_FROM = 20
"""Fewer files than this are not worth merging."""
_MERGED = "merged-"
_GROUP_ROWS = 1000


def append(lake: Lake, folder: str, rows: list[dict[str, Any]], schema: pa.Schema | None) -> None:
    stamp = timestamp_after(lake.keys(folder))
    lake.put_parquet(f"{folder}/{stamp}.parquet", _labelled(pa.Table.from_pylist(rows, schema)))


def read(lake: Lake, folder: str) -> Iterator[dict[str, Any]]:
    """Every row, the oldest first."""
    for table in _tables(lake, lake.keys(folder)):
        yield from table.to_pylist()


def read_backwards(lake: Lake, folder: str) -> Iterator[dict[str, Any]]:
    """The newest row first. Files and row groups are read only as their rows are asked for."""
    for key in reversed(_counting(lake, lake.keys(folder))):
        with lake.parquet(key) as file:
            for group in reversed(range(file.num_row_groups)):
                yield from reversed(file.read_row_group(group).to_pylist())


def count(lake: Lake, folder: str) -> int:
    """The rows of a folder in which each append has one. Only a merged file is opened."""
    keys = _counting(lake, lake.keys(folder))
    if not (latest := _latest_merged(keys)):
        return len(keys)
    with lake.parquet(latest) as file:
        return int(file.metadata.num_rows) + len(keys) - 1


def merge(lake: Lake, folder: str, now: datetime, lease: Lease) -> int:
    """Delete what an earlier run merged, and return how many files that was. Then merge again."""
    stored, number, replaced = lake.times(folder), 0, []
    if latest := _latest_merged(list(stored)):
        if abs(stored[latest] - now) < GRACE:
            return 0
        number = int(PurePosixPath(latest).stem.removeprefix(_MERGED))
        replaced = sorted(_replaced_by(_table(lake, latest).schema).intersection(stored))
    for key in replaced:
        lake.delete(key)
        del stored[key]
    if len(stored) >= MERGE_FROM:
        rows = pa.concat_tables(_tables(lake, list(stored)), promote_options="default")
        lease.confirm()
        key = f"{folder}/{_MERGED}{number + 1:06}.parquet"
        rows = _labelled(rows.combine_chunks(), replaces=orjson.dumps(list(stored)))
        lake.put_parquet(key, rows, _GROUP_ROWS)
    return len(replaced)


def _labelled(rows: pa.Table, **facts: bytes) -> pa.Table:
    return rows.replace_schema_metadata({"format": str(FORMAT)} | facts)


def _tables(lake: Lake, keys: list[str]) -> Iterator[pa.Table]:
    return (_table(lake, key) for key in _counting(lake, keys))


def _counting(lake: Lake, keys: list[str]) -> list[str]:
    """The files whose rows count, the oldest first."""
    if not (latest := _latest_merged(keys)):
        return keys
    with lake.parquet(latest) as file:
        done = {latest, *_replaced_by(file.schema_arrow)}
    return [latest, *(key for key in keys if key not in done)]


def _table(lake: Lake, key: str) -> pa.Table:
    with lake.parquet(key) as file:
        return file.read()


def _latest_merged(keys: list[str]) -> str | None:
    return max((key for key in keys if key.rpartition("/")[2].startswith(_MERGED)), default=None)


def _replaced_by(merged: pa.Schema) -> set[str]:
    return set(orjson.loads(merged.metadata[b"replaces"]))
