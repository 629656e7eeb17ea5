"""The append-only ledger that makes ids and match scores last, through full builds too."""

from collections.abc import Collection
from typing import Literal, get_args

import pyarrow as pa
import pyarrow.parquet as pq

from pricelake.lake import checksums
from pricelake.lake.lease import Lease
from pricelake.lake.scratch import scratch_database, scratch_folder
from pricelake.lake.storage import Lake
from pricelake.transforms.build_files import BuildFiles, of_table
from pricelake.transforms.plan import Plan
from pricelake.transforms.workspace import Workspace

Kind = Literal["offer", "product"]
_FOLDER = "ledger"
_CHECKSUMS = f"{_FOLDER}/{checksums.FILE}"
_ENTRIES = pa.schema({"member": pa.string(), "id": pa.int64(), "build_id": pa.string()})
_SITE = pa.field("site", pa.string())
"""Of an offer's entry, so that a part can skip other sites'. Before format 3, there was none."""


def view_entries(work: Workspace, kind: Kind, sites: Collection[str] | None = None) -> None:
    """With `sites`, only those that may be theirs."""
    if sites is None:
        work.view("entries", _files(work.plan, kind), _ENTRIES)
        return
    names = [*sites, *(former for former, site in work.plan.renames.items() if site in sites)]
    work.db.execute("SET VARIABLE ledger_sites = ?::VARCHAR[]", [names])
    rows = work.lake.scan(work.db, _files(work.plan, kind), _ENTRIES.append(_SITE))
    rows = rows.filter("site IS NULL").union(rows.filter("site IN getvariable('ledger_sites')"))
    work.db.register("entries", rows.project(*_ENTRIES.names))


def assign_ids(work: Workspace, kind: Kind) -> None:
    """From `entries` and KIND_members, make `cluster_ids`, `retired_ids` and `new_entries`."""
    work.db.execute(f"CREATE VIEW members AS FROM {kind}_members")
    last_id = str(work.plan.last_ids[kind])
    work.run("sql/assign_ids", part=str(work.part), parts=str(work.parts), last_id=last_id)


def save_entries(work: Workspace, kind: Kind, entries: str = "FROM new_entries") -> None:
    """Keep the new entries with the build. They join the ledger when it is published."""
    rows = f"SELECT *, '{work.plan.build_id}' AS build_id FROM ({entries}) ORDER BY id"
    work.save(f"{kind}/{work.part}", rows, folder="entries")


def last_ids(lake: Lake, plan: Plan) -> dict[str, int]:
    """From the files' statistics."""
    found = dict.fromkeys(get_args(Kind), 0)
    for kind in get_args(Kind):
        for key in _files(plan, kind):
            with lake.parquet(key) as file:
                column = file.schema_arrow.names.index("id")
                groups = map(file.metadata.row_group, range(file.num_row_groups))
                highest = (g.column(column).statistics.max for g in groups if g.num_rows)
                found[kind] = max([found[kind], *highest])
    return found


def _files(plan: Plan, kind: Kind) -> list[str]:
    return [key for key in plan.ledger if key.startswith(f"{_FOLDER}/{kind}/")]


def has_changed(lake: Lake, plan: Plan) -> bool:
    """Whether another build has given out ids since this one read the ledger."""
    changed = set(lake.keys(_FOLDER)).symmetric_difference(plan.ledger)
    return any(plan.build_id not in key for key in changed - {_CHECKSUMS})


def exists(lake: Lake) -> bool:
    return lake.exists(_CHECKSUMS)


def check(lake: Lake, plan: Plan) -> None:
    """A file that was changed or lost would give one offer's id and history to another."""
    unrecorded = dict.fromkeys(key for key in plan.ledger if key != _CHECKSUMS)
    for key, why in checksums.faults(lake, unrecorded | checksums.read(lake, _FOLDER)).items():
        advice = "Restore it from a backup, or delete all of ledger/ to have new ids given out."
        raise lake.damaged(key, why, advice)


def append(lake: Lake, files: BuildFiles, lease: Lease) -> None:
    """The parts' entries of one kind become one file, so that they count all or none."""
    for kind in (*get_args(Kind), "match"):
        key = f"{_FOLDER}/{kind}/{files.plan.build_id}.parquet"
        if (saved := [*of_table(files.own, f"entries/{kind}").values()]) and not lake.exists(key):
            with lake.storage_errors(), scratch_folder() as scratch:
                with scratch_database(scratch, "1GB", 1) as db:
                    path = scratch / "entries.parquet"
                    lake.scan(db, saved).to_parquet(str(path), compression="zstd")
                if pq.read_metadata(path).num_rows:
                    lease.confirm()
                    lake.upload(path, key)
    known = checksums.read(lake, _FOLDER)
    lease.confirm()
    checksums.record(lake, _FOLDER, sorted({*known, *lake.keys(_FOLDER)}), known)
