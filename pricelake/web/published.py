"""The published warehouse, for a server that outlives builds and may start before the first."""

import logging
import threading
import time
from functools import cached_property
from typing import Annotated

from fastapi import Depends, Request

from pricelake.core.errors import OldWarehouse, PricelakeError
from pricelake.lake import installed, shared_home
from pricelake.lake.home import Home
from pricelake.search.warehouse import Warehouse

POLL_SECONDS = 5
logger = logging.getLogger(__name__)


class Unavailable(PricelakeError):
    """There is no warehouse to read."""


class NotFound(PricelakeError):
    """No product or batch has that id."""


class Published:
    def __init__(self, home: Home) -> None:
        self.home = home

    @cached_property
    def warehouse(self) -> Warehouse:
        try:
            return Warehouse(self.home)
        except PricelakeError as error:
            raise Unavailable(str(error)) from error

    def follow_lake(self) -> None:
        """From now on, fetch the builds and settings that other machines publish."""
        threading.Thread(target=self._poll, name="follow-lake", daemon=True).start()

    def _poll(self) -> None:
        trouble = None
        while True:
            try:
                installed.install(self.home)
                if self.home.shared_lake:
                    shared_home.pull(self.home)
                trouble = None
            except (PricelakeError, OSError) as error:
                if str(error) != trouble:
                    logger.warning("Cannot follow the lake, so the last build stays: %s", error)
                trouble = str(error)
            time.sleep(POLL_SECONDS)


def require_column(warehouse: Warehouse, table: str, column: str) -> None:
    with warehouse.snapshot() as snapshot:
        if (table, column) not in snapshot.column_names:
            raise OldWarehouse


def home_of(request: Request) -> Home:
    published: Published = request.app.state.published
    return published.home


async def _warehouse(request: Request) -> Warehouse:
    published: Published = request.app.state.published
    return published.warehouse


Current = Annotated[Warehouse, Depends(_warehouse)]
