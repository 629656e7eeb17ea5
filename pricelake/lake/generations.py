"""Generations of the warehouse: the lake's pointer to the current one, and the files of each.

A generation's checksums.json lists its files. Those that it shares with earlier ones lie in their
folders, and the warehouse is stored in pieces so that it can share those that did not change.
"""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from pricelake.core.errors import Damaged
from pricelake.lake import checksums
from pricelake.lake.lease import Lease
from pricelake.lake.storage import Lake, replacing

_POINTER = "current.json"
WAREHOUSE = "warehouse.duckdb"
REBUILD = "`pricelake build` makes it again."
_PIECE_BYTES = 4 << 20


class File(NamedTuple):
    key: str
    digest: str


@dataclass(frozen=True)
class Generation:
    build_id: str
    inputs: str
    """A digest of all that the build read, which tells whether another would change anything."""

    @property
    def folder(self) -> str:
        return f"builds/{self.build_id}"


def current(lake: Lake) -> Generation | None:
    try:
        return Generation(**lake.read_json(_POINTER)) if lake.exists(_POINTER) else None
    except (Damaged, TypeError) as error:
        advice = "Delete it, and run `pricelake build`."
        raise lake.damaged(_POINTER, "it names no build", advice) from error


def files(lake: Lake, build_id: str) -> dict[str, File]:
    """A generation's files by name, such as marts/offers.parquet. Empty if their list is lost."""
    with suppress(Damaged):
        return by_name(checksums.read(lake, f"builds/{build_id}"))
    return {}


def by_name(digests: Mapping[str, str]) -> dict[str, File]:
    return {key.split("/", 2)[2]: File(key, digest) for key, digest in sorted(digests.items())}


def move_pointer(
    lake: Lake, generation: Generation, digests: Mapping[str, str], lease: Lease
) -> None:
    """Publish a generation with these files, and delete the older ones that nobody needs."""
    previous = current(lake)
    lake.raise_format()
    checksums.record(lake, generation.folder, digests, digests)
    lease.confirm()
    lake.put_json(_POINTER, generation)

    needed = set(digests)
    if previous:  # Another machine may be in the middle of copying it.
        needed |= {file.key for file in files(lake, previous.build_id).values()}
        needed.add(f"{previous.folder}/{checksums.FILE}")
    for folder in (one for one in lake.folders("builds") if one < generation.folder):
        stored = set(lake.keys(folder))
        if needed.isdisjoint(stored):
            lake.delete_folder(folder)
        else:
            for key in stored - needed:
                lake.delete(key)


def fault(lake: Lake, generation: Generation, *starts: str) -> str | None:
    """What is wrong with those of a generation's files whose names begin so, if anything."""
    if not (listed := files(lake, generation.build_id)):
        return f"{generation.folder} has no intact {checksums.FILE}"
    found = checksums.faults(lake, dict(f for name, f in listed.items() if name.startswith(starts)))
    return next((f"{key} is damaged ({why})" for key, why in found.items()), None)


def pieces(warehouse: Path) -> Iterator[tuple[str, bytes]]:
    """Each piece of a warehouse file, with its name in a generation."""
    with warehouse.open("rb") as file:
        for number, piece in enumerate(iter(partial(file.read, _PIECE_BYTES), b"")):
            yield f"{WAREHOUSE}.{number:06}", piece


def fetch_warehouse(lake: Lake, listed: Mapping[str, File], path: Path, older: Path) -> None:
    """Put a generation's warehouse together, from the pieces of an `older` one where it can."""
    at_hand = pieces(older) if older.exists() else iter(())
    with replacing(path) as unfinished, unfinished.open("wb") as sink:
        for name in sorted(name for name in listed if name.startswith(WAREHOUSE)):
            _, piece = next(at_hand, ("", b""))
            if hashlib.sha256(piece).hexdigest() == listed[name].digest:
                sink.write(piece)
            else:
                fetch(lake, listed[name], sink)


def fetch(lake: Lake, file: File, sink: BinaryIO) -> None:
    digest = hashlib.sha256()
    try:
        with lake.storage_errors(), lake.open(file.key) as source:
            for _ in range(0, source.size(), _PIECE_BYTES):
                piece = source.read(min(_PIECE_BYTES, source.size() - source.tell()))
                digest.update(piece)
                sink.write(piece)
    except FileNotFoundError:
        raise lake.damaged(file.key, "it is missing", REBUILD) from None
    if digest.hexdigest() != file.digest:
        raise lake.damaged(file.key, "its checksum has changed", REBUILD)
