"""Scratch folders in the temporary folder, which do not outlast a killed process for long."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import lock_descriptor

from pricelake.core.errors import PricelakeError, StorageError, is_full_disk

_PREFIX = "pricelake-scratch-"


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


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        if not lock_descriptor(descriptor, blocking=False):
            raise BlockingIOError(f"{folder} is in use")
        yield
    finally:
        os.close(descriptor)
