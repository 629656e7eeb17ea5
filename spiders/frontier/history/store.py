"""The history's versions in the lake. Each says which crawls it holds, and is never edited."""

import hashlib
import shutil
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from pricelake.core import identity
from pricelake.core.page_numbers import without_page_numbers
from pricelake.lake import batches
from pricelake.lake.batches import Manifest
from pricelake.lake.scratch import scratch_database
from pricelake.lake.storage import Lake
from pricelake.spiders.frontier.history.update import TABLES, add_crawl, days, run
from pricelake.spiders.urls.links import Links

MEMORY_LIMIT = "500MB"
"""DuckDB spills to the temporary folder beyond it."""
KEPT_VERSIONS = 2
_ROUNDING = 1e-9  # Of a time in days.
EARLIER_CRAWLS = 30
"""A history that is remade learns its rates from this many crawls before those that it needs."""


def is_walk(crawl: Manifest) -> bool:
    return crawl.complete or bool(crawl.counts.get("walks"))


def connect(scratch: Path) -> duckdb.DuckDBPyConnection:
    return scratch_database(scratch, MEMORY_LIMIT, threads=1)


def open_tables(db: duckdb.DuckDBPyConnection, folder: Path) -> None:
    for table in TABLES:
        db.register(table, db.read_parquet(str(folder / f"{table}.parquet")))


def catch_up(lake: Lake, crawls: Sequence[Manifest], links: Links, scratch: Path) -> Path:
    """A folder in `scratch` with the history after `crawls`, a site's published ones, in order.

    A stored version serves only if it holds exactly the first of them, under the same keys. So a
    crawl that is retracted, replayed or accepted late makes the history anew.
    """
    root, current = f"frontiers/site={crawls[0].site}", scratch / "frontier"
    names = _version_names(crawls, links)
    stored = {key.split("/")[-2] for key in lake.keys(root)}
    versions = [(count, name) for count, name in enumerate(names, start=1) if name in stored]
    readable = (n for n, name in reversed(versions) if _download(lake, f"{root}/{name}", current))
    held = next(readable, 0)
    if held == len(crawls):
        return current

    with connect(scratch) as db:
        db.create_function("page_key", links.key)
        db.create_function("without_page_numbers", without_page_numbers)
        if not held:
            _write_empty(db, current)
        for n in range(held or max(0, _oldest_that_counts(crawls) - EARLIER_CRAWLS), len(crawls)):
            open_tables(db, current)
            (following := scratch / "following").mkdir()
            add_crawl(db, lake, crawls[n], _forget_before(crawls[: n + 1]), following)
            shutil.rmtree(current)
            following.rename(current)
    for table in TABLES:
        lake.upload(current / f"{table}.parquet", f"{root}/{names[-1]}/{table}.parquet")
    newest = [name for name in names if name in stored or name == names[-1]][-KEPT_VERSIONS:]
    for name in stored.difference(newest):
        lake.delete_folder(f"{root}/{name}")
    return current


def _version_names(crawls: Sequence[Manifest], links: Links) -> list[str]:
    """After each crawl: its time, and a digest of all that the history then rests on."""
    digest = hashlib.sha256(f"{version('pricelake')} {duckdb.__version__} {links.keying}".encode())
    digest.update(identity.MACROS.encode())
    digest.update(Path(__file__).with_name("empty.sql").read_bytes())
    names = []
    for crawl in crawls:
        digest.update(crawl.batch_id.encode())
        names.append(f"{batches.timestamp(crawl.observed_to)}-{digest.hexdigest()[:16]}")
    return names


def _download(lake: Lake, folder: str, into: Path) -> bool:
    """False if the version is half written, damaged, or was deleted by another crawl just now."""
    try:
        for table in TABLES:
            lake.download(f"{folder}/{table}.parquet", into / f"{table}.parquet")
            pq.read_metadata(into / f"{table}.parquet")
    except (FileNotFoundError, pa.ArrowInvalid):
        return False
    return True


def _write_empty(db: duckdb.DuckDBPyConnection, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    run(db, "empty")
    for table in TABLES:
        db.table(f"no_{table}").write_parquet(str(folder / f"{table}.parquet"))


def _oldest_that_counts(crawls: Sequence[Manifest]) -> int:
    """The last complete walk, but none further back than the last walk but one."""
    walks = [n for n, crawl in enumerate(crawls) if is_walk(crawl)]
    complete = [n for n, crawl in enumerate(crawls) if crawl.complete]
    return max(complete + walks[:-1], default=0)


def _forget_before(crawls: Sequence[Manifest]) -> float:
    return days(crawls[_oldest_that_counts(crawls)].observed_from) - _ROUNDING
