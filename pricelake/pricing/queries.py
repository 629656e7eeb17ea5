"""A user's own query, which can change nothing and read only the warehouse."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from pricelake.core.errors import PricelakeError, is_full_disk
from pricelake.core.formatting import sql_literal
from pricelake.lake.home import Home
from pricelake.lake.scratch import scratch_folder
from pricelake.pricing import table_files
from pricelake.search.warehouse import Warehouse

_GIVE_ROWS = {"SELECT", "MULTI", "EXPLAIN", "PRAGMA", "CALL"}
"""A PIVOT is MULTI. Any of these can hide a COPY, so it is the settings that keep files safe."""
_READ_ONLY = "A query can only read the warehouse. To write its rows to a file, give -o FILE."


def write(home: Home, query: str, output: Path | None, form: str, title: str = "Query") -> None:
    with table_files.whole(output, form) as path, read_only(home, query, writable=path) as rows:
        table_files.write_in_place(table_files.Sheet(title, rows), path, form)


@contextmanager
def read_only(
    home: Home, query: str, writable: Path | None = None
) -> Iterator[duckdb.DuckDBPyRelation]:
    """The query runs as it is read, so its mistakes are explained until the block ends."""
    paths = sql_literal(str(writable)) if writable else ""
    # The settings cannot be undone, so they get a connection that nothing else shares.
    with scratch_folder() as scratch, Warehouse(home) as warehouse, warehouse.session() as db:
        db.execute(f"""
            SET TimeZone = 'UTC'; SET enable_progress_bar = false;
            SET temp_directory = {sql_literal(str(scratch))}; SET allowed_paths = [{paths}];
            SET enable_external_access = false; SET lock_configuration = true""")
        try:
            kinds = [statement.type.name for statement in db.extract_statements(query)]
            if len(kinds) != 1:
                raise PricelakeError(f"Give one query. This has {len(kinds)} statements.")
            if kinds[0] not in _GIVE_ROWS or (rows := db.sql(_unended(query))) is None:
                raise PricelakeError(f"This is not a read-only query. {_READ_ONLY}")
            yield rows
        except duckdb.PermissionException as error:
            raise PricelakeError(f"{str(error).splitlines()[0]}\n{_READ_ONLY}") from error
        except duckdb.Error as error:
            if isinstance(error, duckdb.IOException) or is_full_disk(error):
                raise
            raise PricelakeError(f"The query failed. {error}") from error


def _unended(query: str) -> str:
    """DuckDB wraps a relation's text in another query, where a last semicolon is a mistake."""
    text = query.encode()
    ends = [at for at, _ in duckdb.tokenize(query) if text[at : at + 1] == b";"]
    return text[: ends[0]].decode() if ends else query
