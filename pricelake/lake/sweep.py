"""Deleting a site's files that packs have replaced, and those that killed runs have left."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from functools import cache

from pricelake.core.errors import PricelakeError
from pricelake.lake import batch_packs, batches, compaction
from pricelake.lake.batches import Batch
from pricelake.lake.compaction import OnError
from pricelake.lake.lease import Lease
from pricelake.lake.schema import PACKED
from pricelake.lake.storage import ABANDONED, GRACE, Lake


def replaced(
    lake: Lake, site: str, landed: list[Batch], now: datetime, lease: Lease, on_error: OnError
) -> int:
    """Delete what has been in an intact pack for `GRACE`, and return how many files that was."""
    stored = lake.times(batch_packs.root(site))
    indexes = batch_packs.indexes(lake, stored)
    holders = {batch_id: pack for pack, index in indexes.items() for batch_id in index.batches}
    catalogue = {batch.id: batch for batch in landed}

    @cache
    def is_safe_copy(pack: str) -> bool:
        if stored[f"{pack}/{batch_packs.INDEX}"] > now - GRACE:
            return False
        try:
            compaction.verify(lake, compaction.of_pack(pack, indexes[pack]).sources)
        except PricelakeError as error:
            on_error(error)
            return False
        lease.confirm()
        return True

    deleted = 0
    for pack, files in _by_folder(stored).items():
        if pack in indexes:
            replacements = {holders[batch_id] for batch_id in indexes[pack].batches}
            dead = pack not in replacements and all(map(is_safe_copy, replacements))
        else:
            dead = max(map(stored.__getitem__, files)) < now - GRACE
            dead = dead and _is_unfinished_pack(lake, files, catalogue, on_error)
        if dead:
            lake.delete(f"{pack}/{batch_packs.INDEX}")
            lake.delete_folder(pack)
            deleted += len(files)

    root = batches.root(site)
    # Folders first: one that is in this list and not in the next is truly empty.
    folders, contents = lake.folders(root, recursive=True), _by_folder(lake.keys(root))
    for folder in folders:
        if (batch_id := folder.rpartition("/")[2]) not in holders:
            continue
        files = contents.get(folder, [])
        originals = _packed_files(catalogue[batch_id]).intersection(files)
        if not files or (originals and is_safe_copy(holders[batch_id])):
            if len(originals) == len(files):
                lake.delete_folder(folder)
                lake.prune(folder.rpartition("/")[0])
            else:  # Its replies, report and decisions stay.
                for key in originals:
                    lake.delete(key)
            deleted += len(originals)
    return deleted


def unfinished(lake: Lake, site: str, landed: list[Batch], now: datetime, on_error: OnError) -> int:
    """Delete the folders of crawls and imports that never landed, and return how many."""
    stored = lake.times(batches.root(site))
    ids = {batch.id for batch in landed}
    deleted = 0
    for folder, files in _by_folder(stored).items():
        if folder.count("/") != 3 or folder.rpartition("/")[2] in ids:
            continue
        if max(map(stored.__getitem__, files)) > now - ABANDONED:  # Or it has landed since.
            continue
        if f"{folder}/verdict.json" in files or f"{folder}/report.html" in files:
            on_error(lake.damaged(folder, "it was validated, but its manifest is missing"))
        else:
            lake.delete_folder(folder)
            lake.prune(folder.rpartition("/")[0])
            deleted += 1
    return deleted


def _by_folder(keys: Collection[str]) -> dict[str, list[str]]:
    folders = defaultdict(list)
    for key in keys:
        folders[key.rpartition("/")[0]].append(key)
    return folders


def _packed_files(batch: Batch) -> set[str]:
    described = [batches.key(batch.id, file) for file in ("manifest.json", "verdict.json")]
    return {*described, *(key for table in PACKED for key in batch.digests(table))}


def _is_unfinished_pack(
    lake: Lake, files: list[str], landed: Collection[str], on_error: OnError
) -> bool:
    """Not a folder of decisions, nor a pack that has lost its index and has the only copy."""
    if not all(key.endswith(".parquet") for key in files):
        return False
    try:
        held = (batch_id for key in files for batch_id in compaction.count_rows(lake, key))
        if all(batch_id in landed for batch_id in held):
            return True
        on_error(lake.damaged(files[0].rpartition("/")[0], f"its {batch_packs.INDEX} is missing"))
    except PricelakeError as error:
        on_error(error)
    return False
