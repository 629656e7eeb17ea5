"""The home: a folder of site files, settings, the lake and the published warehouse."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from lake.errors import PricelakeError

if TYPE_CHECKING:
    from lake.settings import Settings
    from lake.storage import Lake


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

    def make(self) -> "Home":
        try:
            self.sites.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise PricelakeError(
                f"Cannot use {self.path} as the home: {error.strerror}. Choose another with --home."
            ) from error
        return self

    @cached_property
    def settings(self) -> "Settings":
        from lake.settings import load_settings

        return load_settings(self.path / "settings.yaml")

    @cached_property
    def lake(self) -> "Lake":
        from lake.storage import Lake

        where = self.settings.lake
        return Lake(where if "://" in where else str(self.path / Path(where).expanduser()))
