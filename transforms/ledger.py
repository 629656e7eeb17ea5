"""The append-only ledger that makes ids and match scores last, through full builds too."""

from typing import Literal, get_args

import pyarrow as pa

from pricelake.lake import checksums
from pricelake.lake.lease import Lease
from pricelake.lake.storage import Lake
from pricelake.transforms.plan import Plan
from pricelake.transforms.workspace import Workspace

Kind = Literal["offer", "product"]
_FOLDER = "ledger"
_CHECKSUMS = f"{_FOLDER}/{checksums.FILE}"
_ENTRIES = pa.schema({"member": pa.string(), "id": pa.int64(), "build_id": pa.string()})


def view_entries(work: Workspace, kind: Kind) -> None:
    files = [key for key in work.plan.ledger if key.startswith(f"ledger/{kind}/")]
    work.view("entries", files, _ENTRIES)


def assign_ids(work: Workspace, kind: Kind) -> None:
    """From the table KIND_members, make `cluster_ids`, `retired_ids` and `new_entries`."""
    view_entries(work, kind)
    work.db.execute(f"CREATE VIEW members AS FROM {kind}_members")
    work.run("sql/assign_ids")


def save_entries(work: Workspace, kind: Kind) -> None:
    """Keep the new entries with the build. They join the ledger when it is published."""
    entries = f"SELECT member, id, '{work.plan.build_id}' AS build_id FROM new_entries ORDER BY id"
    work.save(kind, entries, folder="entries")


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


def append(lake: Lake, plan: Plan, lease: Lease) -> None:
    for kind in (*get_args(Kind), "match"):
        with lake.parquet(saved := plan.key(f"entries/{kind}.parquet")) as file:
            rows = file.metadata.num_rows
        if rows and not lake.exists(key := f"{_FOLDER}/{kind}/{plan.build_id}.parquet"):
            entries = lake.read(saved)
            lease.confirm()
            lake.put(key, entries)
    known = checksums.read(lake, _FOLDER)
    lease.confirm()
    checksums.record(lake, _FOLDER, sorted({*known, *lake.keys(_FOLDER)}), known)
