"""The files that people write, shared through the lake with homes on other machines.

A push stores all of them as one zip, which is a version. A pull takes what has changed since the
version that the home last saw, and never writes over a file that was edited there.
"""

import io
import logging
import re
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock

from pricelake.config import proxy_passwords, stores
from pricelake.core.errors import PricelakeError
from pricelake.lake.home import Home
from pricelake.lake.jobs import is_in_job
from pricelake.lake.lease import Lease
from pricelake.lake.storage import Lake, replacing

logger = logging.getLogger(__name__)

Files = dict[str, bytes]

MAX_BYTES = 64 << 20
_FOLDER = "home"
_NAME = re.compile(
    r"(settings|pricing)\.yaml|sites/[^./][^/]*\.ya?ml|(readers|functions)/[^./][^/]*\.py"
    r"|spiders/([^./][^/]*/)*[^./][^/]*\.(py|txt|csv|json)"
    r"|models/[^./][^/]*\.sql"
    r"|expectations/([^./][^/]*/)?[^./][^/]*\.(?i:json)"
)


def push(home: Home) -> list[str]:
    """Make the home's files the lake's newest version, and say what changed."""
    lake = home.lake
    with _lock(home), Lease(lake, "push", timeout=180) as lease:
        newest = "".join(lake.keys(_FOLDER)[-1:])
        mine, theirs = _in_home(home), _in_lake(lake, newest)
        if sum(map(len, mine.values())) > MAX_BYTES:
            raise PricelakeError(f"The files are over the limit of {MAX_BYTES >> 20} MB in all.")
        for name, content in mine.items():
            if name.endswith((".yaml", ".yml")) and proxy_passwords.is_in(content):
                raise PricelakeError(
                    f"{name} holds a proxy's password, which must not reach the lake. Write "
                    "`proxy: {env: NAME}` or `proxy: {connection: ID}`, and keep the URL there."
                )
        if mine != theirs:
            if newest and newest != _seen(home):
                raise PricelakeError(
                    "The lake has files that this home has not seen. Run `pricelake pull` first: "
                    "it keeps your edits."
                )
            number = int(Path(newest).name.partition("-")[0] or 0) + 1
            newest = f"{_FOLDER}/{number:06}-{uuid.uuid4().hex[:8]}.zip"
            lease.confirm()
            lake.put(newest, _zipped(mine))
        _record(home, newest)
    return [_change(name, theirs, mine) for name in _differing(theirs, mine)]


def pull(home: Home) -> list[str]:
    """Take the lake's changes, all or none, and say what changed."""
    lake = home.lake
    with _lock(home):
        versions, seen = lake.keys(_FOLDER), _seen(home)
        newest = "".join(versions[-1:])
        if newest == seen:
            return []
        base = _in_lake(lake, seen if seen in versions else "")
        mine, theirs = _in_home(home), _in_lake(lake, newest)
        # A pull that was cut short leaves files of a version in between, which are no edits.
        between = [key for key in versions[:-1] if key > (seen or "")][-5:] if mine else []
        pushed = [_in_lake(lake, key) for key in between]
        taken: list[str] = []
        clashes: list[str] = []
        for name in _differing(mine, theirs):
            own = mine.get(name)
            if own == base.get(name) or (own and any(own == f.get(name) for f in pushed)):
                taken.append(name)
            elif theirs.get(name) != base.get(name):
                (taken if own is None else clashes).append(name)
        if clashes:
            raise PricelakeError(
                f"Changed both in {home.path} and in the lake: {', '.join(clashes)}. Nothing was "
                "pulled. Move yours out of the home, pull, and make your edit again."
            )
        for name in sorted(taken, key=lambda name: name.startswith("sites/")):  # After their code.
            if name in theirs:
                with replacing(home.path / name) as aside:
                    aside.write_bytes(theirs[name])
            else:
                (home.path / name).unlink()
        _record(home, newest)
    vars(home).pop("settings", None)
    return [_change(name, mine, theirs) for name in taken]


@contextmanager
def editing(home: Home) -> Iterator[None]:
    """If the lake is shared, work on the newest files, and push what the block changes."""
    if not home.shared_lake:
        yield
        return
    pull(home)
    before = _in_home(home)
    yield
    if _in_home(home) == before:
        return
    try:
        pull(home)
        push(home)
    except PricelakeError as error:
        _undo(home, before)
        raise PricelakeError(
            f"The change could not be shared, so it was undone, and kept as a file that ends in "
            f"`.undone`. Make it again. The cause: {error}"
        ) from error


def remind_to_push(home: Home) -> None:
    if home.shared_lake and not is_in_job():  # A job pushes by itself.
        logger.info("Run `pricelake push`, so that the cluster hears of it")


def _undo(home: Home, before: Files) -> None:
    """An edit that clashes with the lake's would stop every later pull. It is set aside."""
    with _lock(home):
        now, pulled = _in_home(home), _in_lake(home.lake, _seen(home) or "")
        for name in set(_differing(before, now)).intersection(_differing(pulled, now)):
            if name in now:
                (home.path / f"{name}.undone").write_bytes(now[name])
            if name in before:
                with replacing(home.path / name) as aside:
                    aside.write_bytes(before[name])
            else:
                (home.path / name).unlink()


def pushed_sites(lake: Lake) -> set[str] | None:
    """Those with a file in the newest version. None if nothing was ever pushed."""
    if not (versions := lake.keys(_FOLDER)):
        return None
    files = {n: raw for n, raw in _in_lake(lake, versions[-1]).items() if n.startswith("sites/")}
    return {site for name, raw in files.items() for site in stores.names_in(Path(name), raw)}


def _lock(home: Home) -> BaseFileLock:
    return FileLock(home.make().path / ".pull.lock")


def _seen(home: Home) -> str | None:
    return home.pulled.read_text() if home.pulled.exists() else None


def _record(home: Home, version: str) -> None:
    with replacing(home.pulled) as aside:
        aside.write_text(version)


def _in_home(home: Home) -> Files:
    patterns = ("*.yaml", "sites/*", "readers/*", "functions/*", "models/*")
    paths = [path for pattern in patterns for path in home.path.glob(pattern)]
    paths += filter(Path.is_file, [*home.expectations.glob("*"), *home.expectations.glob("*/*")])
    paths += filter(Path.is_file, home.spiders.rglob("*"))
    named = {path.relative_to(home.path).as_posix(): path for path in paths}
    return {name: path.read_bytes() for name, path in named.items() if _NAME.fullmatch(name)}


def _in_lake(lake: Lake, version: str) -> Files:
    if not version:
        return {}
    try:
        with zipfile.ZipFile(io.BytesIO(lake.read(version))) as archive:
            names = filter(_NAME.fullmatch, archive.namelist())
            return {name: archive.read(name) for name in names}
    except (zipfile.BadZipFile, zlib.error) as error:
        raise PricelakeError(
            f"The lake's {version} is damaged ({error}). Restore it from a backup."
        ) from error


def _zipped(files: Files) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in sorted(files.items()):
            archive.writestr(name, content)
    return packed.getvalue()


def _differing(one: Files, other: Files) -> list[str]:
    return sorted(name for name in one | other if one.get(name) != other.get(name))


def _change(name: str, before: Files, after: Files) -> str:
    return f"{'added' if name not in before else 'changed' if name in after else 'removed'} {name}"
