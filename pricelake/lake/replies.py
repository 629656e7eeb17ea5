"""Stored replies: reading them back, and keeping some of a part that expires."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pricelake.core.errors import Damaged
from pricelake.lake import batch_rows, batches, checksums
from pricelake.lake.batches import Manifest
from pricelake.lake.schema import Table
from pricelake.lake.storage import Lake


def rows(lake: Lake, manifest: Manifest, table: Table) -> Iterator[dict[str, Any]]:
    """A batch's table, in order, with one part in memory at a time."""
    for part in batch_rows.parts(lake, manifest, table):
        yield from part.to_pylist()


def read_part(lake: Lake, key: str, *columns: str) -> pa.Table | None:
    """None if the part is gone or damaged, for a crawl that can fetch its pages again."""
    try:
        with lake.open(key) as part:
            file = pq.ParquetFile(part, page_checksum_verification=True)
            return file.read(list(columns) or None)
    except (OSError, pa.ArrowException):
        return None


def reader(lake: Lake) -> Callable[[str, int], tuple[str | None, bytes] | None]:
    """A function of a part's key and a row in it, which gives that reply's type and body."""
    read = lru_cache(maxsize=3)(partial(read_part, lake))

    def reply(key: str, row: int) -> tuple[str | None, bytes] | None:
        part = read(key, "content_type", "body")
        return (part["content_type"][row].as_py(), part["body"][row].as_py()) if part else None

    return reply


def are_kept(lake: Lake, manifest: Manifest) -> bool:
    return all(map(lake.exists, manifest.files("replies")))


def find(lake: Lake, manifest: Manifest, reply_id: str) -> dict[str, Any] | None:
    """One of a batch's replies, from a file that is intact. None if it has expired."""
    number = int(reply_id.partition("/")[2])
    damage = None
    for key, digest, numbers in _parts(manifest):
        starts = (_stem(key, "replies"), _stem(key, "evidence"))
        for file in lake.keys(batches.folder(manifest.batch_id)) if number in numbers else ():
            try:
                if file.startswith(starts):
                    found = _only(_read(lake, file, digest if file == key else None), [reply_id])
                    if len(found):
                        return dict(found.to_pylist()[0])
            except Damaged as error:
                damage = error if lake.exists(file) else damage
    if damage:
        raise damage
    return None


def files_by_part(lake: Lake, site: str) -> dict[str, list[str]]:
    """By each part's key, the files that hold what is left of it and may yet expire."""
    files = defaultdict(list)
    for key in lake.keys(batches.root(site)):
        if part := re.match(r".*/replies-\d+", key):
            files[f"{part[0]}.parquet"].append(key)
    return files


def thin(
    lake: Lake,
    batch: Manifest,
    files: dict[str, list[str]],
    wanted: list[int],
    evidence: Callable[[], Collection[str]],
) -> int:
    """Put a file of only the wanted replies in each part's place, and return how many went.

    Of the others, those that `evidence` names move to a file that never expires.
    """
    deleted = 0
    for key, digest, numbers in _parts(batch):
        ids = _ids(batch, (number for number in wanted if number in numbers))
        kept, present = f"{_stem(key, 'replies')}-kept-{_digest(ids)}.parquet", files.get(key, [])
        if present and present != [kept]:
            lasting = sorted(set(_ids(batch, numbers)).intersection(evidence()).difference(ids))
            if ids or lasting:
                try:
                    found = _read(lake, present[-1], digest if present[-1] == key else None)
                except Damaged:
                    continue
                if len(moved := _only(found, lasting)):
                    name = _digest(moved["reply_id"].to_pylist())
                    lake.put_parquet(f"{_stem(key, 'evidence')}-{name}.parquet", moved)
                if ids and kept not in present:
                    lake.put_parquet(kept, _only(found, ids))
        for other in set(present) - {kept}:
            lake.delete(other)
            deleted += 1
    return deleted


def _parts(batch: Manifest) -> Iterator[tuple[str, str, range]]:
    """Each part's key, its digest and the numbers of its replies."""
    end = 0
    for part in (part for part in batch.parts if part.table == "replies"):
        start, end = end, end + part.rows
        yield batches.key(batch.batch_id, part.file), part.sha256, range(start, end)


def _ids(batch: Manifest, numbers: Iterable[int]) -> list[str]:
    return [f"{batch.batch_id}/{number}" for number in numbers]


def _stem(key: str, kind: str) -> str:
    """How the keys begin of the files of one kind that are made of a part."""
    folder, _, rest = key.removesuffix(".parquet").rpartition("/replies-")
    return f"{folder}/{kind}-{rest}"


def _digest(ids: list[str]) -> str:
    return hashlib.sha256(" ".join(ids).encode()).hexdigest()[:8]


def _read(lake: Lake, key: str, digest: str | None) -> pa.Table:
    """A file that the manifest has no digest of has a checksum for each page."""
    if digest and (faults := checksums.faults(lake, {key: digest})):
        raise lake.damaged(key, faults[key])
    with lake.parquet(key) as file:
        return file.read()


def _only(part: pa.Table, ids: list[str]) -> pa.Table:
    return part.filter(pa.array(np.isin(part["reply_id"].to_numpy(), ids)))
