"""The watchlist: the products that users care about. Of a target's entries, the latest holds."""

from datetime import UTC, datetime
from decimal import Decimal
from typing import Literal

import pyarrow as pa
from pydantic import BaseModel, Field

from pricelake.core.errors import PricelakeError
from pricelake.lake import journal
from pricelake.lake.schema import MONEY, TIME
from pricelake.lake.storage import Lake

FOLDER = "watchlist"
MAX_WATCHES = 10_000
SCHEMA = pa.schema(
    {
        **dict.fromkeys(("target", "kind", "query", "currency"), pa.string()),
        "below": MONEY,
        "drop_percent": pa.float64(),
        "since": TIME,
        "removed": pa.bool_(),
    }
)


class Watch(BaseModel):
    target: str
    """A product id, a GTIN-14 or some words. It names the watch."""
    kind: Literal["id", "barcode", "words"]
    query: str
    """What marketplaces are searched for."""
    below: Decimal | None = None
    currency: str | None = None
    drop_percent: float = 5
    since: datetime = Field(default_factory=lambda: datetime.now(UTC))
    """Changes in batches from before this raise no alert."""


def watches(lake: Lake) -> list[Watch]:
    latest = {entry["target"]: entry for entry in journal.read(lake, FOLDER)}
    return [Watch(**entry) for entry in latest.values() if not entry["removed"]]


def add(lake: Lake, watch: Watch) -> None:
    """Add a watch, or replace the one with the same target."""
    since = {other.target: other.since for other in watches(lake)}
    if watch.target not in since and len(since) >= MAX_WATCHES:
        raise PricelakeError(f"The watchlist is at its limit of {MAX_WATCHES}. Remove one first.")
    entry = watch.model_dump() | {"since": since.get(watch.target, watch.since)}
    journal.append(lake, FOLDER, [entry], SCHEMA)


def remove(lake: Lake, target: str) -> None:
    if target not in {watch.target for watch in watches(lake)}:
        raise PricelakeError(f"{target!r} is not watched. `pricelake watch list` shows what is.")
    journal.append(lake, FOLDER, [{"target": target, "removed": True}], SCHEMA)
