"""Stored replies: reading them back, and deleting old ones."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from pricelake.lake import batch_rows, batches, generations, templates
from pricelake.lake.batches import Batch, Manifest
from pricelake.lake.home import Home
from pricelake.lake.schema import Table
from pricelake.lake.scratch import scratch_database, scratch_folder
from pricelake.lake.storage import Lake

# Age counts from the site's latest reading, so that neither a pause nor a clock ends a price.
_HOLDING = """
SELECT split_part(reply_id, '/', 1) AS batch_id,
    list_sort(list(DISTINCT split_part(reply_id, '/', 2)::INT))
FROM (
    SELECT reply_id
    FROM spans
    QUALIFY valid_from = max(valid_from) OVER (PARTITION BY offer_id) AND listed
        AND price_seen::DATE + $2::INT >= max(last_seen) OVER (PARTITION BY site)::DATE
)
WHERE list_contains($1, batch_id)
GROUP BY batch_id
"""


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

    Those behind a price that still holds are kept. What was learned from the others goes too,
    once no crawl recalls it. `site` is a name under which batches lie.
    """
    lake, now, deleted = home.lake, now or datetime.now(UTC), 0
    oldest = now - timedelta(days=home.settings.keep_replies_days)
    for name in [site] if site else batches.sites(lake):
        files = defaultdict(list)
        for key in lake.keys(batches.root(name)):
            if part := re.match(r".*/replies-\d+", key):
                files[f"{part[0]}.parquet"].append(key)
        old = _ended_before(batches.stored(lake, name), oldest)
        if old := [one for one in old if any(map(files.get, one.manifest.files("replies")))]:
            built, holding = _behind_prices(home, old)
            for batch in old:
                # Until a build has read it, nobody knows which of its prices hold.
                if (
                    built is None
                    or batch.id in built
                    or batch.status not in ("published", "pending")
                ):
                    deleted += _thin(lake, batch.manifest, files, holding.get(batch.id, []))
        templates.expire(lake, name, oldest, now)
    return deleted


def _ended_before(landed: list[Batch], oldest: datetime) -> list[Batch]:
    """A misdated batch is at least as old as those that landed after it."""
    old = [batch for batch in landed if batch.manifest.observed_to < oldest and not batch.misdated]
    last = max((b.manifest.number for b in old if b.manifest.dated < oldest), default=0)
    return old + [batch for batch in landed if batch.misdated and batch.manifest.number < last]


def _behind_prices(home: Home, old: list[Batch]) -> tuple[set[str] | None, dict[str, list[int]]]:
    """The batches that the published build has read, and by batch the replies that it needs."""
    lake = home.lake
    if not (build := generations.current(lake)):
        return None, {}
    if generations.fault(lake, build, "plan.json", "steps/spans.parquet"):
        return set(), {}
    planned = lake.read_json(f"{build.folder}/plan.json")["batches"]
    read = TypeAdapter(list[Batch]).validate_python(planned)
    built = {batch.id for batch in read if batch.status == "published"}
    terms = [[batch.id for batch in old], home.settings.carry_days]
    with (
        lake.storage_errors(),
        scratch_folder() as folder,
        scratch_database(folder, "512MB", 1) as db,
    ):
        db.register("spans", lake.scan(db, [f"{build.folder}/steps/spans.parquet"]))
        return built, dict(db.execute(_HOLDING, terms).fetchall())


def _thin(lake: Lake, batch: Manifest, files: dict[str, list[str]], wanted: list[int]) -> int:
    """Put a file of only the wanted replies in each part's place, and return how many went."""
    deleted = end = 0
    for part in (part for part in batch.parts if part.table == "replies"):
        key, start, end = batches.key(batch.batch_id, part.file), end, end + part.rows
        ids = [f"{batch.batch_id}/{number}" for number in wanted if start <= number < end]
        digest = hashlib.sha256(" ".join(ids).encode()).hexdigest()[:8]
        kept, present = key.replace(".parquet", f"-kept-{digest}.parquet"), files.get(key, [])
        if ids and present and kept not in present:
            if (found := read_part(lake, present[-1])) is None:
                continue
            found = found.filter(pa.array(np.isin(found["reply_id"].to_numpy(), ids)))
            pq.write_table(found, sink := pa.BufferOutputStream(), compression="zstd")
            lake.put(kept, sink.getvalue().to_pybytes())
        for other in set(present) - {kept}:
            lake.delete(other)
            deleted += 1
    return deleted
