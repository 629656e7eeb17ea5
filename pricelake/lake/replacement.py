"""Puts new readings of some replies in the place of an unfinished batch's old ones."""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

import pyarrow as pa

from pricelake.lake import checksums
from pricelake.lake.schema import OBSERVATIONS
from pricelake.lake.scratch import scratch_folder
from pricelake.lake.storage import Lake

ROWS_AT_ONCE = 500
Row = dict[str, Any]


def merged(
    lake: Lake, parts: Mapping[str, str], readings: Iterable[tuple[str, list[Row]]]
) -> Iterator[pa.Table]:
    """The rows of `parts` (digests by key) in small pieces, with `readings` for their replies'.

    They stay in the order of replies, as a replay writes them, so that it finds the two the same.
    """
    replaced = set()

    def new_rows() -> Iterator[Row]:
        for reply_id, rows in readings:
            replaced.add(reply_id)
            yield from rows

    with scratch_folder() as scratch:
        # They wait on disk, because no old row can be kept until all replaced replies are known.
        with pa.ipc.new_stream(path := str(scratch / "new.arrow"), OBSERVATIONS) as waiting:
            for piece in _pieces(new_rows()):
                waiting.write_table(piece)
        with pa.OSFile(path) as file:
            new = (row for piece in pa.ipc.open_stream(file) for row in piece.to_pylist())
            kept = (row for row in _stored(lake, parts) if row["reply_id"] not in replaced)
            in_order = heapq.merge(kept, new, key=_reply_number)
            yield from _pieces(row | {"row": number} for number, row in enumerate(in_order))


def _stored(lake: Lake, parts: Mapping[str, str]) -> Iterator[Row]:
    for key, why in checksums.faults(lake, parts).items():
        raise lake.damaged(key, why, "Run it again.")
    for key in parts:
        with lake.parquet(key) as file:
            for piece in file.iter_batches(ROWS_AT_ONCE, use_threads=False):
                yield from piece.to_pylist()


def _reply_number(row: Row) -> int:
    return int(row["reply_id"].rpartition("/")[2]) if row["reply_id"] else 0


def _pieces(rows: Iterator[Row]) -> Iterator[pa.Table]:
    while some := list(islice(rows, ROWS_AT_ONCE)):
        yield pa.Table.from_pylist(some, OBSERVATIONS)
