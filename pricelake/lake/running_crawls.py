"""The crawls that have begun and have not landed: those that run, and those that were cut off."""

from dataclasses import dataclass
from datetime import datetime

from pricelake.lake import batches, catalogue, lease
from pricelake.lake.storage import Lake

FOLDER = "unfinished"


@dataclass(frozen=True)
class Crawl:
    batch_id: str
    began: datetime
    is_running: bool
    progress: str
    """What it has read so far, in words."""


def folder(site: str) -> str:
    """It has a key for each such crawl, and for each failed one that a later crawl may resume."""
    return f"{FOLDER}/site={site}"


def lease_name(site: str) -> str:
    return f"crawl-{site}"


def record(lake: Lake, batch_id: str, progress: str = "", request_digest: str = "") -> None:
    lake.put(_key(batch_id), f"{progress}\n{request_digest}".encode())


def digest_of(lake: Lake, batch_id: str) -> str:
    """The `request_digest` that its manifest would have had."""
    return lake.read(_key(batch_id)).decode(errors="replace").partition("\n")[2]


def _key(batch_id: str) -> str:
    return f"{folder(batches.stored_as(batch_id))}/{batch_id}"


def latest(lake: Lake) -> dict[str, Crawl]:
    """Each site's last crawl, unless that has landed."""
    keys = (key for key in lake.keys(FOLDER) if key.startswith(folder("")))
    last = {batches.stored_as(key.rpartition("/")[2]): key for key in keys}
    crawls = {}
    for site, key in last.items():
        began = batches.time_of(batch_id := key.rpartition("/")[2])
        # `teach` takes the same lease, but after a crawl that was cut off has begun.
        since = lease.held_since(lake, lease_name(site))
        try:
            progress = lake.read(key).decode(errors="replace").partition("\n")[0]
        except FileNotFoundError:
            continue
        is_running = since is not None and since <= began.timestamp()
        if is_running or all(batch.id < batch_id for batch in catalogue.read(lake, site)):
            crawls[site] = Crawl(batch_id, began, is_running, progress)
    return crawls
