"""Scratch folders in the temporary folder, which do not outlast a killed process for long."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import duckdb
from filelock import lock_descriptor

from pricelake.core import identity
from pricelake.core.errors import PricelakeError, StorageError, is_full_disk

_PREFIX = "pricelake-scratch-"
SESSION = f"SET enable_progress_bar = false; SET TimeZone = 'UTC'; {identity.MACROS}"
"""What each connection to a scratch database needs."""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """It is locked while in use, so the next to want one can delete those of the dead."""
    root = Path(tempfile.gettempdir())
    for old in root.glob(f"{_PREFIX}*"):
        with suppress(OSError), _locked(old):
            shutil.rmtree(old)
    try:
        with ExitStack() as stack:
            while True:
                path = Path(tempfile.mkdtemp(prefix=_PREFIX))
                # Until it is locked, another process may take it for a leftover.
                with suppress(BlockingIOError, FileNotFoundError):
                    stack.enter_context(_locked(path))
                    path.stat()
                    break
            stack.callback(shutil.rmtree, path, ignore_errors=True)
            yield path
    except (StorageError, PricelakeError):
        raise
    except Exception as error:
        if not is_full_disk(error):
            raise
        raise StorageError(
            f"There is no space left in the temporary folder {root}. Free some, or name another "
            "folder in TMPDIR, and run it again."
        ) from error


def scratch_database(folder: Path, memory: str, threads: int | None) -> duckdb.DuckDBPyConnection:
    """It has the macros of core.identity, and spills to `folder` past its memory."""
    db = duckdb.connect(config={"temp_directory": f"{folder}/spill", "memory_limit": memory})
    db.execute("SET autoinstall_known_extensions = false")
    db.execute(f"SET threads = {threads or 'DEFAULT'}; {SESSION}")
    return db


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        if not lock_descriptor(descriptor, blocking=False):
            raise BlockingIOError(f"{folder} is in use")
        yield
    finally:
        os.close(descriptor)
