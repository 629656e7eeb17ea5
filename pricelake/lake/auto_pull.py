"""Pulls that Airflow makes, to keep its homes up to date with a shared lake.

Each runs in a process of its own, since a call to S3 cannot be cut short.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from filelock import FileLock, Timeout

from pricelake.core.errors import PricelakeError
from pricelake.lake.home import Home

TIMEOUT_SECONDS = 20
_ERROR_FILE, _LOCK_FILE = ".auto-pull.error", ".auto-pull.lock"


def pulled_home() -> Home:
    """The home, for a task. If the pull fails, the files of the last one will do."""
    home = Home()
    if home.shared_lake:
        subprocess.run(_command(home), check=True)
        if error := last_error(home):
            if not home.pulled.exists():
                raise PricelakeError(error)
            print(error, file=sys.stderr)
    return home


def start(home: Home) -> None:
    """Start a pull, unless one is under way, and do not wait for it."""
    with suppress(Timeout), FileLock(home.make().path / _LOCK_FILE, blocking=False):
        # Airflow would wait for it to close any pipe that it inherited.
        null = subprocess.DEVNULL
        subprocess.Popen(_command(home), stdin=null, stdout=null, stderr=null)


def last_error(home: Home) -> str:
    """Why the last pull to end failed, if it did."""
    path = home.path / _ERROR_FILE
    return path.read_text() if path.exists() else ""


def _command(home: Home) -> list[str]:
    return [sys.executable, "-P", "-m", __name__, str(home.path), str(TIMEOUT_SECONDS)]


def _pull(home: Home, timeout: str) -> None:
    from pricelake.lake import shared_home
    from pricelake.lake.storage import replacing

    def pull() -> None:
        with FileLock(home.path / _LOCK_FILE):
            home.lake = home.open_lake(patient=False)
            shared_home.pull(home)

    try:
        cause: object = ThreadPoolExecutor().submit(pull).exception(float(timeout))
    except TimeoutError:
        cause = f"no answer in {timeout} seconds."
    error = f"Cannot take the newest site files and settings from the lake: {cause}"
    with replacing(home.path / _ERROR_FILE) as aside:
        aside.write_text(error if cause else "")


if __name__ == "__main__":
    _pull(Home(sys.argv[1]).make(), sys.argv[2])
    os._exit(0)  # A normal exit would wait for a call that hangs.
