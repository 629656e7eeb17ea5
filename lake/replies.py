"""Stored replies: reading them back, and letting old ones go."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

import pyarrow.parquet as pq

from lake import batches
from lake.batches import Manifest
from lake.home import Home
from lake.schema import Table
from lake.storage import Lake


def rows(lake: Lake, manifest: Manifest, table: Table) -> Iterator[dict[str, Any]]:
    """A batch's table, in order, with one part in memory at a time."""
    for key in manifest.files(table):
        with lake.open(key) as part:
            yield from pq.read_table(part).to_pylist()


def are_kept(lake: Lake, manifest: Manifest) -> bool:
    return all(map(lake.exists, manifest.files("replies")))


def expire(home: Home, site: str | None = None) -> None:
    """Delete the replies older than `keep_replies_days`. Their observations stay for good."""
    oldest = datetime.now(UTC) - timedelta(days=home.settings.keep_replies_days)
    for batch in batches.catalogue(home.lake, site):
        if batch.manifest.observed_to < oldest:
            for key in batch.manifest.files("replies"):
                home.lake.delete(key)
