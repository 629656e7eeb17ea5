"""Airflow's task logs, kept in the lake so that they outlive the worker that wrote them."""

import subprocess
import sys
from functools import cached_property
from pathlib import Path

from pricelake.core.errors import PricelakeError
from pricelake.lake.home import Home

_FOLDER = "logs"


class LakeLogs:
    """What Airflow calls a RemoteLogIO."""

    processors = ()

    def __init__(self, local_folder: str) -> None:
        self._local_folder = Path(local_folder)

    @cached_property
    def _home(self) -> Home:
        return Home()

    def upload(self, path: str, ti: object = None) -> None:
        """In a subprocess: the caller goes on to fork tasks, and S3 clients do not survive it."""
        command = [sys.executable, "-P", "-m", __name__, str(self._local_folder / path), path]
        subprocess.run(command, check=True, timeout=300)

    def read(self, path: str, ti: object = None) -> tuple[list[str], list[str]]:
        """Where it looked, and what it found. Given nothing, Airflow asks the worker."""
        key = f"{_FOLDER}/{path}"
        try:
            return [f"The lake's {key}"], [self._home.lake.read(key).decode(errors="replace")]
        except FileNotFoundError:
            return [], []
        except (OSError, PricelakeError) as error:
            return [f"Cannot read the lake's {key}: {error}"], []


def _move(file: Path, path: str) -> None:
    """A rescheduled task writes to the same name again, so its log is added to."""
    lake, key = Home().lake, f"{_FOLDER}/{path}"
    lake.put(key, (lake.read(key) if lake.exists(key) else b"") + file.read_bytes())
    file.unlink()


if __name__ == "__main__":
    _move(Path(sys.argv[1]), sys.argv[2])
