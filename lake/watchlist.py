"""The watchlist: the products that users care about. Each change is a new file in the lake."""

from decimal import Decimal
from typing import Literal

from pydantic import BaseModel

from lake.batches import timestamp
from lake.errors import PricelakeError
from lake.storage import FORMAT, Lake

MAX_WATCHES = 10_000


class Watch(BaseModel):
    target: str
    """A product id, a GTIN-14 or some words. It names the watch."""
    kind: Literal["id", "barcode", "words"]
    query: str
    """What marketplaces are searched for."""
    below: Decimal | None = None
    currency: str | None = None
    drop_percent: float = 5
    since: str = ""
    """When it was first added, as batch ids write time. Earlier changes raise no alert."""


def watches(lake: Lake) -> list[Watch]:
    latest = {
        entry["target"]: entry["watch"] for entry in map(lake.read_json, lake.keys("watchlist"))
    }
    return [Watch(**watch) for watch in latest.values() if watch]


def add(lake: Lake, watch: Watch) -> None:
    """Add a watch, or replace the one with the same target."""
    others = {other.target: other.since for other in watches(lake)}
    if watch.target not in others and len(others) >= MAX_WATCHES:
        raise PricelakeError(f"The watchlist is at its limit of {MAX_WATCHES}. Remove one first.")
    stored = watch.model_dump(mode="json") | {"since": others.get(watch.target, timestamp())}
    _record(lake, watch.target, stored)


def remove(lake: Lake, target: str) -> None:
    if target not in {watch.target for watch in watches(lake)}:
        raise PricelakeError(f"{target!r} is not watched. `pricelake watch list` shows what is.")
    _record(lake, target, None)


def _record(lake: Lake, target: str, watch: dict[str, object] | None) -> None:
    entry = {"format": FORMAT, "target": target, "watch": watch}
    lake.put_json(f"watchlist/{timestamp()}.json", entry)
