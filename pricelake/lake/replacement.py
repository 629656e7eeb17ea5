"""Puts new readings of some replies in the place of an unfinished batch's old ones."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pricelake.lake.schema import OBSERVATIONS
from pricelake.lake.scratch import scratch_database, scratch_folder
from pricelake.lake.storage import Lake

MEMORY_LIMIT = "256MB"
ROWS_AT_ONCE = 500
# In the order of replies, as a replay writes them, so that it can find the two the same.
_MERGED = """
SELECT * REPLACE (row_number() OVER () - 1 AS "row")
FROM (
    FROM (FROM old ANTI JOIN replaced USING (reply_id) UNION ALL FROM new)
    ORDER BY TRY_CAST(split_part(reply_id, '/', 2) AS BIGINT), "row"
)"""


def merged(
    lake: Lake, parts: Sequence[str], readings: Iterable[tuple[str, list[dict[str, Any]]]]
) -> Iterator[pa.Table]:
    """The rows of `parts`, numbered anew, in small pieces. `readings` are rows by reply id."""
    with (
        lake.storage_errors(),
        scratch_folder() as scratch,
        scratch_database(scratch, MEMORY_LIMIT, threads=1) as db,
    ):
        replaced, waiting = [], []
        with pq.ParquetWriter(path := scratch / "new.parquet", OBSERVATIONS) as file:
            for reply_id, rows in readings:
                replaced.append(reply_id)
                waiting += rows
                if len(waiting) >= ROWS_AT_ONCE:
                    file.write_table(pa.Table.from_pylist(waiting, OBSERVATIONS))
                    waiting = []
            file.write_table(pa.Table.from_pylist(waiting, OBSERVATIONS))
        db.register("old", lake.scan(db, parts, OBSERVATIONS))
        db.register("new", db.read_parquet(str(path)))
        db.register("replaced", pa.table({"reply_id": pa.array(replaced, pa.string())}))
        for piece in db.sql(_MERGED).to_arrow_reader(ROWS_AT_ONCE):
            yield pa.Table.from_batches([piece]).cast(OBSERVATIONS)
