"""Packs: many batches of one site as one file a table, and an index that is written last.

A pack is never edited. Of the packs that hold a batch the newest counts, and any of them counts
over the batch's own folder.
"""

import gzip
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import orjson
from pydantic import BaseModel

from pricelake.lake.schema import PackedTable
from pricelake.lake.storage import FORMAT, Lake

INDEX = "index.json.gz"


class File(BaseModel):
    rows: int
    sha256: str


class Index(BaseModel):
    format: int = FORMAT
    files: dict[PackedTable, File]
    batches: dict[str, dict[str, Any]]
    """Each batch's `manifest` and `verdict`, by its id."""


def root(site: str | None) -> str:
    return f"packs/site={site}" if site else "packs"


def key(pack: str, table: PackedTable) -> str:
    return f"{pack}/{table}.parquet"


def among(keys: Iterable[str]) -> list[str]:
    """The folders of the finished packs, each site's oldest first."""
    return [key.removesuffix(f"/{INDEX}") for key in keys if key.endswith(f"/{INDEX}")]


def write_index(lake: Lake, pack: str, index: Index) -> None:
    lake.put(f"{pack}/{INDEX}", gzip.compress(orjson.dumps(index.model_dump()), compresslevel=6))


def read_index(lake: Lake, pack: str) -> Index:
    stored = lake.read(f"{pack}/{INDEX}")
    try:
        return Index.model_validate_json(gzip.decompress(stored))
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError) as error:
        raise lake.damaged(f"{pack}/{INDEX}", "it is not a whole index") from error


def indexes(lake: Lake, keys: Iterable[str]) -> dict[str, Index]:
    """Those among some keys, by pack."""
    found = {}
    for pack in among(keys):
        with suppress(FileNotFoundError):  # A newer pack holds it all, and it has just gone.
            found[pack] = read_index(lake, pack)
    return found


def members(lake: Lake, pack: str) -> frozenset[str]:
    return _summary(lake, pack)[0]


def digest(lake: Lake, pack: str, table: PackedTable) -> str:
    return _summary(lake, pack)[1][table].sha256


@lru_cache(maxsize=20_000)
def _summary(lake: Lake, pack: str) -> tuple[frozenset[str], dict[PackedTable, File]]:
    index = read_index(lake, pack)
    return frozenset(index.batches), index.files


def locate(lake: Lake, batch_ids: Iterable[str]) -> dict[str, set[str]]:
    """The packs that count for any of these batches, each with those that it counts for."""
    left = set(batch_ids)
    sites = {batch_id.partition("-")[2] for batch_id in left}
    roots = {root(site) for site in sites}
    found = {}
    for pack in reversed(among(lake.keys(root(min(sites) if len(sites) == 1 else None)))):
        if left and pack.rpartition("/")[0] in roots:
            with suppress(FileNotFoundError):
                if held := left.intersection(members(lake, pack)):
                    found[pack] = held
                    left -= held
    return found
