"""The scratch database that one validation works in, and its queries in sql/."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

import duckdb

from pricelake.core import identity
from pricelake.lake.scratch import scratch_folder

MEMORY_LIMIT = "512MB"


@contextmanager
def scratch_database() -> Iterator[duckdb.DuckDBPyConnection]:
    """It spills to disk past MEMORY_LIMIT."""
    with (
        scratch_folder() as spill,
        duckdb.connect(config={"memory_limit": MEMORY_LIMIT, "temp_directory": str(spill)}) as db,
    ):
        db.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false; SET threads = 2")
        db.execute(identity.MACROS)
        yield db


def sql(name: str) -> str:
    return (files(__package__) / "sql" / f"{name}.sql").read_text(encoding="utf-8")
