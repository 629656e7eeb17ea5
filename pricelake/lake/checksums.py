"""Checks files against their SHA-256 before DuckDB reads them, as it verifies no Parquet page."""

import hashlib
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from pricelake.core.errors import Damaged
from pricelake.lake.storage import FORMAT, Lake

FILE = "checksums.json"


def of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def faults(lake: Lake, expected: Mapping[str, str | None]) -> dict[str, str]:
    """What is wrong with each file that is damaged. One with no digest must at least decode."""
    with ThreadPoolExecutor(8) as pool:  # On S3, most of the time is waiting.
        each = pool.map if "://" in lake.location else map
        found = zip(expected, each(partial(_fault, lake), expected.items()), strict=True)
        return {key: fault for key, fault in found if fault}


def _fault(lake: Lake, expected: tuple[str, str | None]) -> str | None:
    key, digest = expected
    try:
        if digest is None:
            with lake.parquet(key) as file:
                file.scan_contents()
        elif lake.digest(key) != digest:
            return "its checksum has changed"
    except FileNotFoundError:
        return "it is missing"
    except Damaged:
        return "it cannot be read" if lake.exists(key) else "it is missing"
    return None


def read(lake: Lake, folder: str) -> dict[str, str]:
    """The digests that were recorded for a folder's files, by key."""
    try:
        return dict(lake.read_json(f"{folder}/{FILE}")["sha256"])
    except FileNotFoundError:
        return {}
    except (Damaged, KeyError) as error:
        advice = "Delete it: the next build writes it again."
        raise lake.damaged(f"{folder}/{FILE}", "it cannot be read", advice) from error


def record(lake: Lake, folder: str, keys: Iterable[str], known: Mapping[str, str]) -> None:
    digests = {key: known.get(key) or lake.digest(key) for key in keys if not key.endswith(FILE)}
    lake.put_json(f"{folder}/{FILE}", {"format": FORMAT, "sha256": digests})
