"""The one way to read batches' rows, whether they lie in their own folders or in packs.

It looks for them at each call, so a plan or a manifest may be as old as it likes.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from lake import batch_packs
from lake.batches import Batch, Manifest
from lake.schema import PACKED, PackedTable, Table
from lake.storage import Lake


def scan(
    lake: Lake, db: DuckDBPyConnection, batches: Sequence[Batch], table: PackedTable
) -> DuckDBPyRelation:
    """One table of some batches, as a lazy relation."""
    return _scan(lake, db, {batch.id: batch.files(table) for batch in batches}, table)


def scan_one(
    lake: Lake, db: DuckDBPyConnection, manifest: Manifest, table: Table
) -> DuckDBPyRelation:
    assert table != "replies", "Replies are too large to scan. Read them with `parts`."
    return _scan(lake, db, {manifest.batch_id: manifest.files(table)}, table)


def parts(lake: Lake, manifest: Manifest, table: Table) -> Iterator[pa.Table]:
    """A batch's table, in order, in pieces that fit in memory."""
    keys, batch_id = manifest.files(table), manifest.batch_id
    if keys and table != "replies" and (packs := batch_packs.locate(lake, [batch_id])):
        with lake.open(batch_packs.key(min(packs), table)) as source:
            file = pq.ParquetFile(source)
            for group in range(file.num_row_groups):
                ids = file.metadata.row_group(group).column(0).statistics
                if ids.min <= batch_id <= ids.max:
                    rows = file.read_row_group(group)
                    yield rows.filter(rows["batch_id"].to_numpy() == batch_id)
        return
    for key in keys:
        with lake.open(key) as source:
            yield pq.read_table(source)


def _scan(
    lake: Lake, db: DuckDBPyConnection, files: Mapping[str, list[str]], table: PackedTable
) -> DuckDBPyRelation:
    loose = {batch_id: keys for batch_id, keys in files.items() if keys}
    packs = batch_packs.locate(lake, loose) if loose else {}
    wanted = set(loose)
    # Packs share a scan and its filter, but for one that also holds what a newer one counts for.
    scans = defaultdict(list)
    for pack, held in packs.items():
        scans["" if wanted & batch_packs.members(lake, pack) == held else pack].append(pack)
        for batch_id in held:
            del loose[batch_id]
    rows = lake.scan(db, [key for keys in loose.values() for key in keys], PACKED[table])
    for group in scans.values():
        ids = sorted(_literal(batch_id) for pack in group for batch_id in packs[pack])
        packed = lake.scan(db, [batch_packs.key(pack, table) for pack in group], PACKED[table])
        # The range lets whole row groups be skipped.
        chosen = f"batch_id BETWEEN {ids[0]} AND {ids[-1]} AND batch_id IN ({', '.join(ids)})"
        rows = packed.filter(chosen).union(rows)
    return rows


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
