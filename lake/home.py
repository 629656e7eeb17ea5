"""The home: a folder of site files, settings, the lake and the published warehouse."""

import os
import sys
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from lake.errors import PricelakeError

if TYPE_CHECKING:
    from lake.settings import Settings
    from lake.storage import Lake

LAKE_VARIABLE = "PRICELAKE_LAKE"
FOLLOW_SECONDS = 20
"""Airflow gives a DAG file 30 to load."""


class Home:
    """Paths are free to ask for; the settings and the lake load on first use."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        chosen = path or os.environ.get("PRICELAKE_HOME") or "~/pricelake"
        self.path = Path(chosen).expanduser().resolve()
        self.sites = self.path / "sites"
        self.warehouse = self.path / "warehouse.duckdb"
        self.marts = self.path / "marts"
        self.data_docs = self.path / "data_docs"
        self.airflow = self.path / "airflow"
        self.pulled = self.path / ".pulled"
        self.shared_lake = os.environ.get(LAKE_VARIABLE)

    def make(self) -> "Home":
        try:
            self.sites.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise PricelakeError(
                f"Cannot use {self.path} as the home: {error.strerror}. Choose another with --home."
            ) from error
        return self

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

        command = [sys.executable, "-P", "-m", "lake.shared_home", str(self.path)]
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
    def settings(self) -> "Settings":
        from lake.settings import load_settings

        return load_settings(self.path / "settings.yaml")

    @cached_property
    def lake(self) -> "Lake":
        return self.open_lake(patient=True)

    def open_lake(self, *, patient: bool) -> "Lake":
        from lake.storage import Lake

        where = self.shared_lake or self.settings.lake
        location = where if "://" in where else str(self.path / Path(where).expanduser())
        return Lake(location, patient=patient)
