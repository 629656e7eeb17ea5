"""The file that a build works on: a copy of its base's warehouse, until that is too untidy."""

import logging
from pathlib import Path

from pricelake.core.formatting import sql_literal
from pricelake.lake import generations
from pricelake.transforms.changed_rows import ROW_GROUP
from pricelake.transforms.mart_files import Table
from pricelake.transforms.workspace import Workspace

logger = logging.getLogger(__name__)

# BI drivers embed DuckDB 1.4, which cannot open the default format of later versions.
FORMAT = f"STORAGE_VERSION 'v1.4.0', ROW_GROUP_SIZE {ROW_GROUP}"
_SPARE_BLOCKS = 64
_SPARE_GROUPS = 8
_TABLES = """
    SELECT schema_name || '.' || table_name, estimated_size FROM duckdb_tables()
    WHERE database_name = 'warehouse' ORDER BY ALL"""
_BLOCKS = "SELECT used_blocks, free_blocks FROM pragma_database_size() WHERE database_name = ?"
# A lookup skips each group of rows whose range of ids does not hold the one that it wants.
_GROUPS_READ = """
    SELECT count(*), sum(high - low + 1) / (max(high) - min(low) + 1)
    FROM (SELECT min({id}) AS low, max({id}) AS high FROM {table} GROUP BY rowid // {size})"""


def open_file(work: Workspace) -> Path:
    """Use it as the database `warehouse`."""
    path = work.scratch / "warehouse.duckdb"
    if work.plan.base:
        generations.fetch_warehouse(work.lake, work.files.base, path, work.installed)
    _attach(work, path, "warehouse")
    # Each checkpoint writes again the columns that were updated since the last.
    work.db.execute("SET checkpoint_threshold = '256MB'")
    work.db.execute("USE warehouse; DROP SCHEMA IF EXISTS custom CASCADE")
    work.db.execute("CREATE SCHEMA IF NOT EXISTS work; CREATE SCHEMA custom")
    return path


def close_file(work: Workspace, path: Path, tables: list[Table], *, must_forget: bool) -> None:
    """The bytes of deleted rows stay in a file, so one that `must_forget` them is written anew."""
    work.db.execute("CHECKPOINT warehouse")
    anew = work.scratch / "anew.duckdb"
    if work.plan.base and (must_forget or _is_untidy(work, tables)):
        logger.info("Writing the warehouse file anew, without its deleted rows")
        orders = {t.name.removeprefix("work."): ", ".join(t.order) for t in tables if t.appends}
        _attach(work, anew, "anew")
        work.db.execute("COPY FROM DATABASE warehouse TO anew (SCHEMA)")
        for name, _ in list(work.rows(_TABLES)):
            order = orders.get(name.partition(".")[2])
            rows = f"FROM warehouse.{name}" + (f" ORDER BY {order}" if order else "")
            work.db.execute(f"INSERT INTO anew.{name} {rows}; CHECKPOINT anew")
        work.db.execute("DETACH anew")
    work.db.execute("USE memory; DETACH warehouse")
    if anew.exists():
        anew.replace(path)


def _attach(work: Workspace, path: Path, name: str) -> None:
    """A file that is thrown away after a crash needs no log."""
    options = f"{FORMAT}, RECOVERY_MODE 'no_wal_writes'"
    work.db.execute(f"ATTACH {sql_literal(str(path))} AS {name} ({options})")


def _is_untidy(work: Workspace, tables: list[Table]) -> bool:
    """Whether most of the file or of a large table is waste, or a lookup by id has grown slow."""
    [(used, free)] = work.db.execute(_BLOCKS, ["warehouse"]).fetchall()
    if free > used + _SPARE_BLOCKS:
        return True
    ids = {t.name.removeprefix("work."): t.order[0] for t in tables if t.appends}
    for name, stored in list(work.rows(_TABLES)):
        if stored > ROW_GROUP and stored > 2 * work.count(name) + ROW_GROUP:
            return True
        if stored > _SPARE_GROUPS * ROW_GROUP and (column := ids.get(name.partition(".")[2])):
            [(groups, read)] = work.rows(_GROUPS_READ.format(id=column, table=name, size=ROW_GROUP))
            if groups and read > _SPARE_GROUPS + groups / 4:
                return True
    return False
