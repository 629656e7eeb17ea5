"""A home with its lake."""

import sys
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pricelake.config.home import HomeFolder
from pricelake.core.errors import PricelakeError

if TYPE_CHECKING:
    from pricelake.lake.storage import Lake

FOLLOW_SECONDS = 20
"""Airflow gives a DAG file 30 to load."""


class Home(HomeFolder):
    """The lake is opened on first use."""

    def follow(self) -> "Home":
        """Take the files that were pushed to a shared lake. If that fails, the last ones stay."""
        if trouble := self.try_to_pull():
            if not self.pulled.exists():
                raise PricelakeError(trouble)
            print(trouble, file=sys.stderr)
        return self

    def try_to_pull(self) -> str | None:
        """What went wrong, if anything. It is a subprocess, as a call to S3 cannot be cut short."""
        if not self.shared_lake:
            return None
        import subprocess

        command = [sys.executable, "-P", "-m", "pricelake.lake.shared_home", str(self.path)]
        try:
            done = subprocess.run(command, capture_output=True, text=True, timeout=FOLLOW_SECONDS)
        except subprocess.TimeoutExpired:
            cause = f"no answer in {FOLLOW_SECONDS} seconds."
        else:
            if not done.returncode:
                return None
            cause = done.stderr.strip().rpartition("\n")[2]
        return f"Cannot take the newest site files and settings from the lake: {cause}"

    @cached_property
    def lake(self) -> "Lake":
        return self.open_lake(patient=True)

    def open_lake(self, *, patient: bool) -> "Lake":
        from pricelake.lake.storage import Lake

        where = self.shared_lake or self.settings.lake
        location = where if "://" in where else str(self.path / Path(where).expanduser())
        return Lake(location, patient=patient)
