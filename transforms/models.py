"""Run the user's models on a new warehouse, and add their tables to its schema `custom`.

Each runs in a database of its own that can only read the warehouse, and hands over a Parquet file.
"""

import json
import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from pricelake.core.errors import PricelakeError
from pricelake.core.formatting import sql_literal
from pricelake.lake.models import CREATE, FAILURES, Model, describe, explain
from pricelake.lake.scratch import scratch_database
from pricelake.transforms.warehouse_file import FORMAT
from pricelake.transforms.workspace import Workspace

logger = logging.getLogger(__name__)

_PRIVATE = "Its model reads a private column. Private."
_PRIVATE_COLUMNS = """
    SELECT schema_name, table_name, column_name FROM duckdb_columns() WHERE comment LIKE '%Private.'
    UNION ALL
    SELECT schema_name, table_name, NULL FROM duckdb_tables() WHERE comment LIKE '%Private.'
"""
"""NULL stands for all of a private table, even the count of its rows."""
_WITHOUT_VALUES = (
    duckdb.BinderException,
    duckdb.CatalogException,
    duckdb.OutOfMemoryException,
    duckdb.ParserException,
    duckdb.TransactionException,
)
"""Mistakes whose message quotes no value of a row."""
_HUGE_COLUMNS = """
    SELECT column_name FROM duckdb_columns()
    WHERE database_name = 'temp' AND table_name = 'model_rows' AND data_type LIKE '%HUGEINT'
"""


def build_models(work: Workspace, warehouse: Path) -> None:
    """It closes the workspace's database, to give the models its memory."""
    work.db.close()
    models = work.plan.models
    failed = dict(models.mistakes)
    file = work.scratch / "model.parquet"
    for name, model in models.runnable.items():
        try:
            if lacking := [f"custom.{used}" for used in model.uses if used in failed]:
                raise PricelakeError(f"It uses {' and '.join(lacking)}, which could not be made.")
            with _attached(work, warehouse, "READ_ONLY") as db:
                is_private = _select(db, model, file, work)
            with _attached(work, warehouse, FORMAT) as db:
                rows = _store(db, name, model, file, is_private)
        except PricelakeError as error:
            failed[name] = describe(name, str(error))
        else:
            work.files.upload(file, f"marts/custom/{name}.parquet")
            logger.info("Built custom.%s (%d)", name, rows)
        file.unlink(missing_ok=True)
    for mistake in failed.values():
        logger.warning("%s", mistake)
    work.files.put(FAILURES, json.dumps(failed).encode())


@contextmanager
def _attached(
    work: Workspace, warehouse: Path, options: str
) -> Iterator[duckdb.DuckDBPyConnection]:
    with scratch_database(work.scratch, f"{work.memory_gb}GB", None) as db:
        db.execute(f"ATTACH {sql_literal(str(warehouse))} AS warehouse ({options}); USE warehouse")
        yield db


def _select(db: duckdb.DuckDBPyConnection, model: Model, file: Path, work: Workspace) -> bool:
    """Write the model's rows to the file, and say whether it read a private column."""
    private = db.sql(_PRIVATE_COLUMNS).fetchall()
    # With statistics, DuckDB answers some queries without a scan that shows what they read.
    db.execute(f"""
        SET disabled_optimizers = 'statistics_propagation'; SET enable_profiling = 'no_output';
        SET allowed_paths = [{sql_literal(str(file))}]; SET enable_external_access = false;
        SET lock_configuration = true""")
    seconds = work.plan.model_timeout_seconds
    timer = threading.Timer(seconds, db.interrupt)
    timer.start()
    try:
        db.execute(CREATE + model.sql).fetchall()
        scans = list(_scans(json.loads(db.get_profiling_information())))
        # A sum of integers is a HUGEINT, which Parquet would round to a float.
        for (column,) in db.sql(_HUGE_COLUMNS).fetchall():
            db.execute(f"ALTER TABLE model_rows ALTER {_quoted(column)} TYPE DECIMAL(38, 0)")
        db.execute(f"COPY model_rows TO {sql_literal(str(file))} (COMPRESSION zstd)")
    except duckdb.InterruptException as error:
        raise PricelakeError(
            f"It was stopped after {seconds:g} seconds, the setting `model_timeout_seconds`."
        ) from error
    except duckdb.PermissionException as error:
        raise PricelakeError(f"A model can only read the warehouse. {explain(error)}") from error
    except duckdb.Error as error:
        missing = re.search(r"Table with name (\w+) does not exist", str(error))
        if missing and missing[1] in work.plan.models.runnable.keys() - model.uses:
            raise PricelakeError(
                f"To use the model {missing[1]}, write custom.{missing[1]}."
            ) from error
        may_tell = any(_mentions(model.sql.lower(), table) for _, table, _ in private)
        if may_tell and not isinstance(error, _WITHOUT_VALUES):
            raise PricelakeError(
                f"{str(error).partition(':')[0]}. The rest may quote a private value. To see it, "
                "give the file to `pricelake sql -`."
            ) from None
        raise PricelakeError(explain(error)) from error
    finally:
        timer.cancel()
    return any(
        table.replace('"', "").endswith(f"{schema}.{name}")
        and (column is None or _mentions(details, column))
        for table, details in scans
        for schema, name, column in private
    )


def _scans(node: Any) -> Iterator[tuple[str, str]]:
    """Of a query's profile: each table that it read, with the columns and filters of that scan."""
    if isinstance(node, dict) and "Table" in node:
        yield node["Table"], " ".join(_texts([node.get("Projections"), node.get("Filters")]))
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _scans(child)


def _texts(values: list[Any]) -> Iterator[str]:
    for value in filter(None, values):
        yield from value if isinstance(value, list) else [value]


def _mentions(details: str, column: str) -> bool:
    spellings = "|".join(map(re.escape, (column, _quoted(column))))
    return bool(re.search(rf"(?<!\w)(?:{spellings})(?!\w)", details))


def _store(
    db: duckdb.DuckDBPyConnection, name: str, model: Model, file: Path, is_private: bool
) -> int:
    table = f"custom.{_quoted(name)}"
    try:
        db.begin()
        source = f"read_parquet({sql_literal(str(file))}, hive_partitioning = false)"
        [(rows,)] = db.execute(f"CREATE TABLE {table} AS FROM {source}").fetchall()
        about = model.description or f"Made by models/{name}.sql."
        db.execute(f"COMMENT ON TABLE {table} IS {sql_literal(about)}")
        for column in db.sql(f"FROM {table}").columns if is_private else ():
            db.execute(f"COMMENT ON COLUMN {table}.{_quoted(column)} IS {sql_literal(_PRIVATE)}")
        db.commit()
    except duckdb.IOException:
        raise
    except duckdb.Error as error:
        raise PricelakeError(f"Its rows cannot be stored. {explain(error)}") from error
    db.execute("CHECKPOINT")
    return int(rows)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
