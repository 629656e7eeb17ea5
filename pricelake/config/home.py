"""The home's folder, and what lies where in it."""

import os
from functools import cached_property
from typing import TYPE_CHECKING, Self

from pricelake.config.home_location import locate
from pricelake.core.errors import PricelakeError

if TYPE_CHECKING:
    from pricelake.config.settings import Settings

LAKE_VARIABLE = "PRICELAKE_LAKE"


class HomeFolder:
    """Paths are free to ask for, and the settings load on first use."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = locate(path)
        self.sites = self.path / "sites"
        self.expectations = self.path / "expectations"
        self.pricing_rules = self.path / "pricing.yaml"
        self.models = self.path / "models"
        self.spiders = self.path / "spiders"
        self.warehouse = self.path / "warehouse.duckdb"
        self.marts = self.path / "marts"
        self.data_docs = self.path / "data_docs"
        self.airflow = self.path / "airflow"
        self.pulled = self.path / ".pulled"
        self.shared_lake = os.environ.get(LAKE_VARIABLE)

    def make(self) -> Self:
        try:
            self.sites.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise PricelakeError(
                f"Cannot use {self.path} as the home: {error.strerror}. Choose another with --home."
            ) from error
        return self

    @cached_property
    def settings(self) -> "Settings":
        from pricelake.config.settings import load_settings

        return load_settings(self.path / "settings.yaml")
