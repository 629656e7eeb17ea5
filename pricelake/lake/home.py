"""A home with its lake."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pricelake.config.home import HomeFolder

if TYPE_CHECKING:
    from pricelake.lake.storage import Lake


class Home(HomeFolder):
    """The lake is opened on first use."""

    @cached_property
    def lake(self) -> "Lake":
        return self.open_lake(patient=True)

    def open_lake(self, *, patient: bool) -> "Lake":
        from pricelake.lake.storage import Lake

        where = self.shared_lake or self.settings.lake
        location = where if "://" in where else str(self.path / Path(where).expanduser())
        return Lake(location, patient=patient)
