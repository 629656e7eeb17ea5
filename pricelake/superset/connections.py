"""What Superset connects to: views of the home's Parquet files, or the copy in Postgres."""

import re
from dataclasses import dataclass

import duckdb

from pricelake.config.postgres import SyncOptions
from pricelake.core.errors import PricelakeError
from pricelake.core.formatting import sql_literal
from pricelake.lake.home import Home
from pricelake.lake.storage import replacing
from pricelake.postgres.source import quoted, wanted_tables
from pricelake.search.warehouse import Warehouse

_POSTGRES = re.compile(r"postgres(?:ql)?://([^:@/\s]+)@([^@/?\s]+/([^@/?\s]+))(\?[^@\s]+)?")
_ASK_FOR_PASSWORD = "X" * 10
"""Superset's mask. It asks for the password when it imports a URI that has this one."""


@dataclass(frozen=True)
class Connection:
    uri: str
    schema: str
    place: str
    """What tells it from any other, in full."""
    label: str


def write_views(home: Home) -> Connection:
    """Views of the public columns, in a file that no build touches.

    A process that has warehouse.duckdb open keeps seeing that build, even from a new connection.
    A view opens its Parquet file anew for each query.
    """
    folder = home.marts.absolute()
    if "?" in str(folder):
        raise PricelakeError(f"Superset cannot open a path with a ? in it. Rename {folder.parent}.")
    with Warehouse(home) as warehouse, warehouse.session() as db:
        tables = wanted_tables(db, SyncOptions.model_validate({}))
    path = folder / "superset.duckdb"
    with replacing(path) as partial, duckdb.connect() as db:
        db.execute(f"ATTACH {sql_literal(str(partial))} AS views (STORAGE_VERSION 'v1.4.0')")
        for table in tables:
            columns = ", ".join(quoted(column.name) for column in table.columns)
            file = sql_literal(str(folder / f"{table.name}.parquet"))
            db.execute(
                f"CREATE VIEW views.{quoted(table.name)} AS "
                f"SELECT {columns} FROM read_parquet({file}, hive_partitioning = false)"
            )
    uri = f"duckdb:///{path}?access_mode=read_only&autoinstall_known_extensions=false"
    return Connection(uri, "main", str(folder.parent), folder.parent.name)


def postgres_copy(url: str, schema: str) -> Connection:
    found = _POSTGRES.fullmatch(url.strip())
    if not found or "password" in (found[4] or ""):
        raise PricelakeError(
            "Write the URL as postgresql://USER@HOST/DATABASE, with no password. "
            "Superset asks for that when you import the file."
        )
    user, place, database, parameters = found.groups("")
    uri = f"postgresql://{user}:{_ASK_FOR_PASSWORD}@{place}{parameters}"
    return Connection(uri, schema, f"{place}.{schema}", f"{database}.{schema}")
