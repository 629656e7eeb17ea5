"""Compaction: a site's settled batches go into a pack, merged with the smaller packs before it.

It only adds. sweep.py deletes the originals on a later run, when nobody can be reading them.
"""

import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from pricelake.core.errors import PricelakeError
from pricelake.lake import batch_packs, batches, checksums
from pricelake.lake.batch_packs import File, Index
from pricelake.lake.batches import Batch
from pricelake.lake.lease import Lease
from pricelake.lake.schema import PACKED, PackedTable, conformed, is_known
from pricelake.lake.scratch import scratch_folder
from pricelake.lake.storage import ABANDONED, Lake

MAX_ROWS = 20_000_000
"""A pack grows no further, which bounds the temporary disk and the time that one takes."""
_GROUP_ROWS, _GROUP_BYTES = 100_000, 32 << 20
_READ_ROWS = 8192

OnError = Callable[[PricelakeError], None]


class Source(NamedTuple):
    """A file, and what is known of it."""

    table: PackedTable
    key: str
    rows: int
    sha256: str | None


class Input(NamedTuple):
    """What goes into a pack as one: a batch, or an earlier pack."""

    entries: dict[str, dict[str, Any]]
    sources: list[Source]

    @property
    def rows(self) -> int:
        return sum(source.rows for source in self.sources)


def compact(
    lake: Lake, site: str, landed: list[Batch], now: datetime, lease: Lease, on_error: OnError
) -> int:
    """Return how many batches were packed. What is damaged is reported, and left alone."""
    retracted = {batch.id for batch in landed if batch.status == "retracted"}

    def is_intact(item: Input) -> bool:
        try:
            verify(lake, item.sources)
        except PricelakeError as error:
            if not retracted.issuperset(item.entries):  # Retracting is how damage is fixed.
                on_error(error)
            return False
        return True

    # The next crawl may resume from the files of one that failed.
    settled = [
        batch
        for batch in landed
        if batch.verdict or (batch.manifest.error and batch.manifest.observed_to < now - ABANDONED)
    ]
    packs = batch_packs.locate(lake, [batch.id for batch in settled])
    packed = set().union(*packs.values())
    new = [_of_batch(batch) for batch in settled if batch.id not in packed]
    earlier = [
        of_pack(pack, index)
        for pack in sorted(packs)
        if (index := batch_packs.read_index(lake, pack)).batches.keys() == packs[pack]
    ]
    done = 0
    for inputs in _grouped(list(filter(is_intact, new))):
        count = len(inputs)
        # Each pack is over twice the next, so there are few, and a row is seldom written again.
        while earlier and _should_merge(inputs, earlier[-1]) and is_intact(last := earlier.pop()):
            inputs.insert(0, last)
        if len(inputs) > 1:
            _write(lake, site, inputs, lease)
            done += count
    return done


def of_pack(pack: str, index: Index) -> Input:
    sources = [
        Source(table, batch_packs.key(pack, table), file.rows, file.sha256)
        for table, file in index.files.items()
    ]
    return Input(index.batches, sources)


def verify(lake: Lake, sources: Sequence[Source]) -> None:
    for source in sources:
        with _checked(lake, source) as file:
            if not source.sha256:
                file.scan_contents()


def count_rows(lake: Lake, key: str) -> Counter[str]:
    """A file's rows, by batch."""
    counts: Counter[str] = Counter()
    with lake.parquet(key) as file:
        for rows in file.iter_batches(columns=["batch_id"]):
            counts.update({n["values"]: n["counts"] for n in rows[0].value_counts().to_pylist()})
    return counts


def _of_batch(batch: Batch) -> Input:
    sources = [
        Source(part.table, batches.key(batch.id, part.file), part.rows, part.sha256)
        for part in batch.manifest.parts
        if part.table != "replies"
    ]
    verdict = batch.verdict and batch.verdict.model_dump(mode="json")
    if batch.verdict:
        for key, digest in batch.digests("quarantine").items():
            sources.append(Source("quarantine", key, batch.verdict.quarantined, digest))
    entry = {"manifest": batch.manifest.model_dump(mode="json"), "verdict": verdict}
    return Input({batch.id: entry}, sources)


def _grouped(inputs: list[Input]) -> list[list[Input]]:
    """In order, in groups that each fit in one pack."""
    groups: list[list[Input]] = []
    rows = 0
    for item in inputs:
        if not groups or (rows := rows + item.rows) > MAX_ROWS:
            groups.append([])
            rows = item.rows
        groups[-1].append(item)
    return groups


def _should_merge(inputs: list[Input], pack: Input) -> bool:
    fits = pack.rows + sum(item.rows for item in inputs) <= MAX_ROWS
    return fits and len(pack.entries) <= 2 * sum(len(item.entries) for item in inputs)


@contextmanager
def _checked(lake: Lake, source: Source) -> Iterator[pq.ParquetFile]:
    if source.sha256 and (faults := checksums.faults(lake, {source.key: source.sha256})):
        raise lake.damaged(source.key, faults[source.key])
    with lake.parquet(source.key) as file:
        if (rows := file.metadata.num_rows) != source.rows:
            raise lake.damaged(source.key, f"it has {rows} rows, not {source.rows}")
        if not is_known(file.schema_arrow.names, source.table):
            raise lake.damaged(source.key, f"its columns are not those of {source.table}")
        yield file


def _write(lake: Lake, site: str, inputs: list[Input], lease: Lease) -> None:
    lake.raise_format()
    root = batch_packs.root(site)
    numbers = [int(pack.split("/")[2][:6]) for pack in batch_packs.among(lake.keys(root))]
    # The rest of the name keeps it apart from the files of a run that was killed.
    pack = f"{root}/{max(numbers, default=0) + 1:06}-{uuid.uuid4().hex[:8]}"
    try:
        files = {table: file for table in PACKED if (file := _store(lake, pack, table, inputs))}
        lease.confirm()
    except Exception:
        with suppress(OSError):
            lake.delete_folder(pack)
        raise
    entries = {batch_id: entry for item in inputs for batch_id, entry in item.entries.items()}
    batch_packs.write_index(lake, pack, Index(files=files, batches=entries))


def _store(lake: Lake, pack: str, table: PackedTable, inputs: list[Input]) -> File | None:
    """Write one table, and read it back to see that each batch has the rows that it should."""
    if not (sources := [each for item in inputs for each in item.sources if each.table == table]):
        return None
    key, expected = batch_packs.key(pack, table), Counter[str]()
    for item in inputs:
        expected.update({one: _rows_of(entry, table) for one, entry in item.entries.items()})
    file = File(rows=expected.total(), sha256=_join(lake, sources, key))
    found = count_rows(lake, key)
    if odd := (found - expected) + (expected - found):
        raise PricelakeError(
            f"Batch {min(odd)} does not have the rows of {table} that were counted for it, so its "
            "site was not packed. Restore it from a backup."
        )
    verify(lake, [Source(table, key, file.rows, file.sha256)])
    return file


def _rows_of(entry: dict[str, Any], table: PackedTable) -> int:
    if table == "quarantine":
        return int(entry["verdict"]["quarantined"]) if entry["verdict"] else 0
    return sum(part["rows"] for part in entry["manifest"]["parts"] if part["table"] == table)


def _join(lake: Lake, sources: list[Source], key: str) -> str:
    """Store the files' rows as one file, a row group at a time, and return its checksum."""
    schema = PACKED[sources[0].table]
    with scratch_folder() as scratch:
        path = scratch / "joined.parquet"
        with pq.ParquetWriter(path, schema, compression="zstd") as writer:
            group, rows, size = [], 0, 0
            for piece in _pieces(lake, sources):
                group.append(conformed(piece, schema))
                rows, size = rows + len(piece), size + piece.get_total_buffer_size()
                if rows >= _GROUP_ROWS or size >= _GROUP_BYTES:
                    writer.write_table(pa.Table.from_batches(group))
                    group, rows, size = [], 0, 0
            if group:
                writer.write_table(pa.Table.from_batches(group))
        lake.upload(path, key)
        return checksums.of_file(path)


def _pieces(lake: Lake, sources: list[Source]) -> Iterator[pa.RecordBatch]:
    for source in sources:
        with _checked(lake, source) as file:
            for group in range(file.num_row_groups):
                yield from file.iter_batches(_READ_ROWS, [group], use_threads=False)
