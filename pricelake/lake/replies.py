"""Stored replies: reading them back, and deleting old ones."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache, partial
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pricelake.lake import batch_rows, batches, templates
from pricelake.lake.batches import Manifest
from pricelake.lake.home import Home
from pricelake.lake.schema import Table
from pricelake.lake.storage import Lake


def rows(lake: Lake, manifest: Manifest, table: Table) -> Iterator[dict[str, Any]]:
    """A batch's table, in order, with one part in memory at a time."""
    for part in batch_rows.parts(lake, manifest, table):
        yield from part.to_pylist()


def read_part(lake: Lake, key: str, *columns: str) -> pa.Table | None:
    """None if the part is gone or damaged, for a crawl that can fetch its pages again."""
    try:
        with lake.open(key) as part:
            return pq.ParquetFile(part).read(list(columns) or None)
    except (OSError, pa.ArrowException):
        return None


def reader(lake: Lake) -> Callable[[str, int], tuple[str | None, bytes] | None]:
    """A function of a part's key and a row in it, which gives that reply's type and body."""
    read = lru_cache(maxsize=3)(partial(read_part, lake))

    def reply(key: str, row: int) -> tuple[str | None, bytes] | None:
        part = read(key, "content_type", "body")
        return (part["content_type"][row].as_py(), part["body"][row].as_py()) if part else None

    return reply


def are_kept(lake: Lake, manifest: Manifest) -> bool:
    return all(map(lake.exists, manifest.files("replies")))


def expire(home: Home, site: str | None = None, now: datetime | None = None) -> int:
    """Delete the replies older than `keep_replies_days`, and return how many files they were.

    What was learned from them goes too, once no crawl recalls it.
    """
    now = now or datetime.now(UTC)
    oldest = now - timedelta(days=home.settings.keep_replies_days)
    manifests = (batch.manifest for batch in batches.catalogue(home.lake, site))
    old = [manifest for manifest in manifests if manifest.observed_to < oldest]
    stored = set(home.lake.keys(batches.root(site)))
    expired = [key for manifest in old for key in manifest.files("replies") if key in stored]
    for key in expired:
        home.lake.delete(key)
    for name in [site] if site else batches.sites(home.lake):
        templates.expire(home.lake, name, oldest, now)
    return len(expired)
