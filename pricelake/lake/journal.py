"""A folder of the lake that only grows: one small Parquet file for each thing a user recorded.

One that is read only through `read` may be merged: `merged-N.parquet` then has the rows of the
files that it names, which no longer count.
"""

import io
from collections.abc import Iterator
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from pricelake.lake.batches import timestamp_after
from pricelake.lake.lease import Lease
from pricelake.lake.storage import FORMAT, GRACE, Lake

MERGE_FROM = 20
"""Fewer files than this are not worth merging."""
_MERGED = "merged-"


def append(lake: Lake, folder: str, rows: list[dict[str, Any]], schema: pa.Schema | None) -> None:
    stamp = timestamp_after(lake.keys(folder))
    _put(lake, f"{folder}/{stamp}.parquet", pa.Table.from_pylist(rows, schema))


def read(lake: Lake, folder: str) -> Iterator[dict[str, Any]]:
    """Every row, the oldest first."""
    for table in _tables(lake, lake.keys(folder)):
        yield from table.to_pylist()


def merge(lake: Lake, folder: str, now: datetime, lease: Lease) -> int:
    """Delete what an earlier run merged, and return how many files that was. Then merge again."""
    stored, number, replaced = lake.times(folder), 0, []
    if latest := _latest_merged(list(stored)):
        if abs(stored[latest] - now) < GRACE:
            return 0
        number = int(PurePosixPath(latest).stem.removeprefix(_MERGED))
        replaced = sorted(_replaced_by(_table(lake, latest)).intersection(stored))
    for key in replaced:
        lake.delete(key)
        del stored[key]
    if len(stored) >= MERGE_FROM:
        rows = pa.concat_tables(_tables(lake, list(stored)), promote_options="default")
        lease.confirm()
        key = f"{folder}/{_MERGED}{number + 1:06}.parquet"
        _put(lake, key, rows.combine_chunks(), replaces=orjson.dumps(list(stored)))
    return len(replaced)


def _put(lake: Lake, key: str, rows: pa.Table, **facts: bytes) -> None:
    file, rows = io.BytesIO(), rows.replace_schema_metadata({"format": str(FORMAT)} | facts)
    pq.write_table(rows, file, compression="zstd", write_page_checksum=True)
    lake.put(key, file.getvalue())


def _tables(lake: Lake, keys: list[str]) -> Iterator[pa.Table]:
    done = set()
    if latest := _latest_merged(keys):
        yield (merged := _table(lake, latest))
        done = {latest, *_replaced_by(merged)}
    yield from (_table(lake, key) for key in keys if key not in done)


def _table(lake: Lake, key: str) -> pa.Table:
    with lake.parquet(key) as file:
        return file.read()


def _latest_merged(keys: list[str]) -> str | None:
    return max((key for key in keys if key.rpartition("/")[2].startswith(_MERGED)), default=None)


def _replaced_by(merged: pa.Table) -> set[str]:
    return set(orjson.loads(merged.schema.metadata[b"replaces"]))
