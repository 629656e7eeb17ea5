"""The append-only ledger that makes ids and match scores last, through full builds too."""

from typing import Literal, get_args

import pyarrow as pa
import pyarrow.parquet as pq

from lake.storage import Lake
from transforms.plan import Plan
from transforms.workspace import Workspace

Kind = Literal["offer", "product"]
_ENTRIES = pa.schema({"member": pa.string(), "id": pa.int64(), "build_id": pa.string()})


def assign_ids(work: Workspace, kind: Kind) -> None:
    """From the table KIND_members, make `cluster_ids`, `retired_ids` and `new_entries`."""
    files = [key for key in work.plan.ledger if key.startswith(f"ledger/{kind}/")]
    work.view("entries", files, _ENTRIES)
    work.db.execute(f"CREATE VIEW members AS FROM {kind}_members")
    work.run("sql/assign_ids")


def save_entries(work: Workspace, kind: Kind) -> None:
    """Keep the new entries with the build. They join the ledger when it is published."""
    entries = f"SELECT member, id, '{work.plan.build_id}' AS build_id FROM new_entries ORDER BY id"
    work.save(kind, entries, folder="entries")


def moved_on(lake: Lake, plan: Plan) -> bool:
    """Whether another build has given out ids since this one read the ledger."""
    return [key for key in lake.keys("ledger") if plan.build_id not in key] != plan.ledger


def append(lake: Lake, plan: Plan) -> None:
    for kind in (*get_args(Kind), "match"):
        entries = lake.read(plan.key(f"entries/{kind}.parquet"))
        if pq.read_metadata(pa.BufferReader(entries)).num_rows:
            lake.put(f"ledger/{kind}/{plan.build_id}.parquet", entries)
