"""Generations of the warehouse: the lake's pointer to the current one, and this machine's copy."""

import fcntl
from dataclasses import dataclass

from lake.home import Home
from lake.lease import Lease
from lake.storage import Lake, replacing

_POINTER = "current.json"


@dataclass(frozen=True)
class Generation:
    build_id: str
    inputs: str
    """A digest of all that the build read, which tells whether another would change anything."""


def current(lake: Lake) -> Generation | None:
    return Generation(**lake.read_json(_POINTER)) if lake.exists(_POINTER) else None


def move_pointer(lake: Lake, generation: Generation, lease: Lease) -> None:
    lease.confirm()
    lake.put_json(_POINTER, generation)


def install(home: Home) -> None:
    """Rename a copy of the current generation onto the home's warehouse and marts.

    Readers keep the file that they have open, so they neither block this nor see half of it.
    """
    home.marts.mkdir(parents=True, exist_ok=True)
    # A server's poll and a build take turns, or the slower could put back an older file.
    with (home.marts / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if generation := current(home.lake):
            _copy(home, generation)


def _copy(home: Home, generation: Generation) -> None:
    stamp, wanted = home.marts / ".generation", f"{generation.build_id} {generation.inputs}"
    if home.warehouse.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    folder = f"builds/{generation.build_id}"
    for key in home.lake.keys(f"{folder}/marts"):
        home.lake.download(key, home.marts / key.rpartition("/")[2])
    home.lake.download(f"{folder}/warehouse.duckdb", home.warehouse)
    with replacing(stamp) as aside:
        aside.write_text(wanted)
