"""The one way to read batches' rows, whether they lie in their own folders or in packs.

It looks for them at each call, so a plan or a manifest may be as old as it likes. And it checks
each file against its digest first, so that a flipped bit never becomes a price.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pricelake.core.errors import Damaged
from pricelake.core.formatting import sql_literal
from pricelake.lake import batch_packs, checksums
from pricelake.lake.batches import Batch, Manifest
from pricelake.lake.schema import PACKED, TABLES, PackedTable, Table, conformed
from pricelake.lake.storage import Lake

_Files = Mapping[str, Mapping[str, str | None]]
"""By batch, the key and digest of each file as it was first written."""
_NAMED = 10


def scan(
    lake: Lake, db: DuckDBPyConnection, batches: Sequence[Batch], table: PackedTable
) -> DuckDBPyRelation:
    """One table of some batches, as a lazy relation."""
    return _scan(lake, db, {batch.id: batch.digests(table) for batch in batches}, table)


def scan_one(
    lake: Lake, db: DuckDBPyConnection, manifest: Manifest, table: Table
) -> DuckDBPyRelation:
    assert table != "replies", "Replies are too large to scan. Read them with `parts`."
    return _scan(lake, db, {manifest.batch_id: manifest.digests(table)}, table)


def parts(lake: Lake, manifest: Manifest, table: Table) -> Iterator[pa.Table]:
    """A batch's table, in order, in pieces that fit in memory."""
    keys, batch_id = manifest.digests(table), manifest.batch_id
    if keys and table != "replies" and (packs := batch_packs.locate(lake, [batch_id])):
        _check(lake, {}, packs, table)
        with lake.open(batch_packs.key(min(packs), table)) as source:
            file = pq.ParquetFile(source)
            for group in range(file.num_row_groups):
                ids = file.metadata.row_group(group).column(0).statistics
                if ids.min <= batch_id <= ids.max:
                    rows = conformed(file.read_row_group(group), TABLES[table])
                    yield rows.filter(rows["batch_id"].to_numpy() == batch_id)
        return
    for key, digest in keys.items():
        try:
            data = lake.read(key)
        except FileNotFoundError:
            if table == "replies":  # They expire.
                raise
            raise _damaged(lake, key, "it is missing", [batch_id]) from None
        if hashlib.sha256(data).hexdigest() != digest:
            if table == "replies":
                advice = "Restore it from a backup, or delete it: the batch's prices stay."
                raise lake.damaged(key, "its checksum has changed", advice)
            raise _damaged(lake, key, "its checksum has changed", [batch_id])
        yield conformed(pq.read_table(pa.BufferReader(data)), TABLES[table])


def damaged(lake: Lake, batches: Sequence[Batch]) -> set[str]:
    """The ids of those that `scan` would refuse."""
    found: set[str] = set()
    for table in PACKED:
        loose, packs = _locate(lake, {batch.id: batch.digests(table) for batch in batches})
        for _, _, batch_ids in _faults(lake, loose, packs, table):
            found.update(batch_ids)
    return found


def _locate(lake: Lake, files: _Files) -> tuple[_Files, dict[str, set[str]]]:
    """The files of the batches that are in no pack, and the packs of the others."""
    wanted = [batch_id for batch_id, keys in files.items() if keys]
    packs = batch_packs.locate(lake, wanted) if wanted else {}
    packed = set().union(*packs.values())
    return {batch_id: files[batch_id] for batch_id in wanted if batch_id not in packed}, packs


def _faults(
    lake: Lake, loose: _Files, packs: Mapping[str, set[str]], table: PackedTable
) -> list[tuple[str, str, list[str]]]:
    """Each damaged file, what is wrong with it, and the wanted batches that it holds."""
    expected = {key: digest for keys in loose.values() for key, digest in keys.items()}
    owners = {key: [batch_id] for batch_id, keys in loose.items() for key in keys}
    for pack, held in packs.items():
        key = batch_packs.key(pack, table)
        expected[key], owners[key] = batch_packs.digest(lake, pack, table), sorted(held)
    return [(key, why, owners[key]) for key, why in checksums.faults(lake, expected).items()]


def _check(lake: Lake, loose: _Files, packs: Mapping[str, set[str]], table: PackedTable) -> None:
    if faults := _faults(lake, loose, packs, table):
        raise Damaged("\n".join(str(_damaged(lake, *fault)) for fault in faults[:_NAMED]))


def _damaged(lake: Lake, key: str, why: str, batch_ids: Sequence[str]) -> Damaged:
    fix = f"withdraw its batch: pricelake retract {batch_ids[0]}"
    if key.startswith(batch_packs.root(None)):
        named = ", ".join(batch_ids[:_NAMED]) + (" and more" if batch_ids[_NAMED:] else "")
        fix = f"withdraw each of its batches with `pricelake retract BATCH`: {named}"
    return lake.damaged(key, why, f"Restore it from a backup, or {fix}")


def _scan(
    lake: Lake, db: DuckDBPyConnection, files: _Files, table: PackedTable
) -> DuckDBPyRelation:
    loose, packs = _locate(lake, files)
    _check(lake, loose, packs, table)
    wanted = set(loose).union(*packs.values())
    # Packs share a scan and its filter, but for one that also holds what a newer one counts for.
    scans = defaultdict(list)
    for pack, held in packs.items():
        scans["" if wanted & batch_packs.members(lake, pack) == held else pack].append(pack)
    rows = lake.scan(db, [key for keys in loose.values() for key in keys], PACKED[table])
    for group in scans.values():
        ids = sorted(sql_literal(batch_id) for pack in group for batch_id in packs[pack])
        packed = lake.scan(db, [batch_packs.key(pack, table) for pack in group], PACKED[table])
        # The range lets whole row groups be skipped.
        chosen = f"batch_id BETWEEN {ids[0]} AND {ids[-1]} AND batch_id IN ({', '.join(ids)})"
        rows = packed.filter(chosen).union(rows)
    return rows
