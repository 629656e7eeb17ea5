"""This machine's copy of the current generation: the home's warehouse and marts."""

import hashlib
import shutil
import uuid
from pathlib import Path

from filelock import FileLock

from pricelake.lake import checksums, generations
from pricelake.lake.generations import WAREHOUSE, File, Generation
from pricelake.lake.home import Home
from pricelake.lake.storage import needing_space, replacing

_LINK, _COPY, _STAMP = ".current", ".copy-", "generation"


def install(home: Home, *, check: bool = False) -> None:
    """Put a copy of the current generation in the place of the home's warehouse and marts.

    Readers keep the file that they have open, so they neither block this nor see half of it.
    With `check`, a copy that is already there is read through, and replaced if it is damaged.
    """
    with needing_space(home.marts):
        home.marts.mkdir(parents=True, exist_ok=True)
        # A server's poll and a build take turns, or the slower could put back an older file.
        with FileLock(home.marts / ".lock"):
            generation = generations.current(home.lake)
            if generation and not _is_installed(home, generation, check):
                _clear(home)
                try:
                    _copy(home, generation)
                finally:
                    _clear(home)


def _is_installed(home: Home, generation: Generation, check: bool) -> bool:
    stamp = home.marts / _LINK / _STAMP
    if not (home.warehouse.exists() and stamp.exists()):
        return False
    if stamp.read_bytes() != repr(generation).encode():
        return False
    if not check:
        return True
    listed = generations.files(home.lake, generation.build_id)
    wanted = [file.digest for name, file in listed.items() if name.startswith(WAREHOUSE)]
    found = [hashlib.sha256(piece).hexdigest() for _, piece in generations.pieces(home.warehouse)]
    marts = (name for name in listed if name.startswith("marts/"))
    return found == wanted and all(_is_intact(home.path / name, listed[name]) for name in marts)


def _is_intact(path: Path, file: File) -> bool:
    return path.exists() and checksums.of_file(path) == file.digest


def _copy(home: Home, generation: Generation) -> None:
    """Each mart is a link that leads through one more, so that one rename changes them all.

    Only what this machine lacks is read from the lake.
    """
    lake, copy = home.lake, home.marts / f"{_COPY}{uuid.uuid4().hex}"
    if not (listed := generations.files(lake, generation.build_id)):
        key = f"{generation.folder}/{checksums.FILE}"
        raise lake.damaged(key, "it is missing, or cannot be read", generations.REBUILD)
    paths = {n: copy / n.removeprefix("marts/") for n in listed if n.startswith("marts/")}
    for name, path in paths.items():
        with replacing(path) as unfinished:
            if _is_intact(home.path / name, listed[name]):
                shutil.copyfile(home.path / name, unfinished)
            else:
                with unfinished.open("wb") as sink:
                    generations.fetch(lake, listed[name], sink)
    # The marts may be on another disk than the warehouse, and no rename crosses that.
    warehouse = home.path / copy.name / WAREHOUSE
    generations.fetch_warehouse(lake, listed, warehouse, home.warehouse)

    copy.mkdir(exist_ok=True)
    (stamp := copy / "unfinished").write_text(repr(generation))
    _link(home.marts / _LINK, copy.name, copy)
    warehouse.replace(home.warehouse)
    for name in sorted({path.relative_to(copy).parts[0] for path in paths.values()}):
        _link(home.marts / name, f"{_LINK}/{name}", copy)
    for path in [*home.marts.glob("*.parquet"), home.marts / "custom"]:
        if path.is_symlink() and not path.exists():
            path.unlink()
    stamp.rename(copy / _STAMP)


def _link(path: Path, target: str, workplace: Path) -> None:
    if path.is_dir() and not path.is_symlink():  # The home was copied, and its links followed.
        shutil.rmtree(path)
    if not path.is_symlink() or path.readlink() != Path(target):
        (new := workplace / "link").symlink_to(target)
        new.replace(path)


def _clear(home: Home) -> None:
    """Delete the copies that were replaced, or were cut short."""
    for copy in [*home.marts.glob(f"{_COPY}*"), *home.path.glob(f"{_COPY}{'?' * 32}")]:
        if copy.resolve() != (home.marts / _LINK).resolve():
            shutil.rmtree(copy, ignore_errors=True)
