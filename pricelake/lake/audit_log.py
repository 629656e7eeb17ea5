"""Who changed what in the browser, and when."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa

from pricelake.lake import journal
from pricelake.lake.schema import TIME
from pricelake.lake.storage import Lake

FOLDER = "audit_log"
SCHEMA = pa.schema({"at": TIME, "user": pa.string(), "action": pa.string(), "job_id": pa.string()})


def record(lake: Lake, user: str, action: str, job_id: str | None = None) -> None:
    entry = {"at": datetime.now(UTC), "user": user, "action": action, "job_id": job_id}
    journal.append(lake, FOLDER, [entry], SCHEMA)


def newest(lake: Lake) -> Iterator[dict[str, Any]]:
    """The newest first, read only as far as they are asked for."""
    return journal.read_backwards(lake, FOLDER)


def count(lake: Lake) -> int:
    return journal.count(lake, FOLDER)


def read(lake: Lake) -> list[dict[str, Any]]:
    return list(newest(lake))
