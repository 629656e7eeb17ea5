"""Deletes what is not price history. Each function returns how many files or folders it deleted."""

from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from pricelake.lake import batches, generations, storage
from pricelake.lake.batches import Batch
from pricelake.lake.home import Home
from pricelake.lake.storage import ABANDONED, Lake

KEEP = timedelta(days=90)
"""For reports, searches and discovery's pages, beyond the latest ones that are still in use."""
KEEP_LOGS = timedelta(days=30)


def reports(lake: Lake, site: str, landed: list[Batch], now: datetime, latest: int) -> int:
    """A held batch keeps its report, since someone has yet to decide on it."""
    judged = [batch for batch in landed if batch.verdict]
    old = {
        batches.key(batch.id, "report.html")
        for batch in judged[:-latest]
        if batch.verdict and batch.verdict.checked_at < now - KEEP and batch.status != "held"
    }
    return _delete(lake.delete, old.intersection(lake.keys(batches.root(site))))


def all_but_latest(lake: Lake, folder: str, now: datetime, latest: int) -> int:
    stored = list(lake.times(folder).items())
    older = stored[: max(len(stored) - latest, 0)]
    return _delete(lake.delete, [key for key, written in older if written < now - KEEP])


def dead_builds(lake: Lake, now: datetime) -> int:
    """Publishing clears those before it. The last stays, so that its number is not given again."""
    published = generations.current(lake)
    written = _last_written(lake, "builds", depth=2)
    later = [one for one in written if not published or one > f"builds/{published.build_id}"]
    dead = [one for one in later[:-1] if written[one] < now - ABANDONED]
    return _delete(lake.delete_folder, dead)


def partial_files(home: Home, now: datetime) -> int:
    folders = [home.path] if "://" in home.lake.location else [home.path, Path(home.lake.location)]
    outermost = folders[:1] if folders[-1].is_relative_to(home.path) else folders
    found = [path for folder in outermost for path in storage.partial_files(folder)]
    return _unlink(found, now - ABANDONED)


def task_logs(home: Home, now: datetime) -> int:
    """Those of the home's own Airflow, and those that a cluster's workers put in the lake."""
    runs = _last_written(home.lake, "logs", depth=3)
    deleted = _delete(home.lake.delete_folder, [run for run in runs if runs[run] < now - KEEP_LOGS])
    logs = home.airflow / "logs"
    for run in [*logs.glob("dag_id=*/run_id=*"), *logs.glob("dag_processor/????-??-??")]:
        paths = sorted(run.rglob("*"), reverse=True)
        if _unlink([path for path in paths if path.is_file()], now - KEEP_LOGS):
            with suppress(OSError):  # A task of the run was tried again since.
                for folder in [*filter(Path.is_dir, paths), run]:
                    folder.rmdir()
                deleted += 1
    return deleted


def _last_written(lake: Lake, root: str, depth: int) -> dict[str, datetime]:
    times = defaultdict(list)
    for key, written in lake.times(root).items():
        if key.count("/") >= depth:
            times["/".join(key.split("/")[:depth])].append(written)
    return {folder: max(written) for folder, written in times.items()}


def _delete(delete: Callable[[str], None], keys: Collection[str]) -> int:
    for key in keys:
        delete(key)
    return len(keys)


def _unlink(paths: Collection[Path], before: datetime) -> int:
    deleted = 0
    for path in paths:
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < before.timestamp():
                path.unlink()
                deleted += 1
    return deleted
