"""The DuckDB session of one part of a build's step."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from itertools import islice, starmap
from pathlib import Path
from string import Template
from typing import Any

import duckdb
import pyarrow as pa

from pricelake.core.formatting import sql_literal
from pricelake.core.offer import DOUBTFUL_PRICE, NEGATIVE_PRICE
from pricelake.lake import batch_rows
from pricelake.lake.batches import Batch
from pricelake.lake.home import Home
from pricelake.lake.schema import GUESSED, PackedTable
from pricelake.lake.scratch import SESSION, scratch_database, scratch_folder
from pricelake.lake.site_states import BAD_FILE, BETTER_THAN_CUT_OFF, CUT_OFF, NO_FILE
from pricelake.transforms.build_files import BuildFiles, of_table
from pricelake.transforms.plan import Plan

logger = logging.getLogger(__name__)

Row = tuple[Any, ...]

_COMMENT = re.compile(r"^COMMENT ON .*';$", re.MULTILINE)
_ROWS_AT_ONCE = 50_000
_LEAST_GB = 0.5
_FEW_ROWS = 10_000
"""With fewer observations than this, more threads cost more than they save."""

_SOURCES: dict[PackedTable, str] = {
    "observations": "raw_observations",
    "fetches": "raw_fetches",
    "quarantine": "rejects",
}
_TROUBLES = pa.schema(
    dict.fromkeys(("site", "state", "reason"), pa.string()) | {"replaces": pa.list_(pa.string())}
)


class Workspace:
    """Has the plan's batches in the table `manifests`, and the macros that all steps share."""

    part, parts = 0, 1
    """Which of how many parts of its step this is."""
    makes_comments = True
    """They take longer than a small table does, and only the warehouse needs them."""

    def __init__(self, home: Home, files: BuildFiles, db: duckdb.DuckDBPyConnection, scratch: Path):
        self.lake, self.files, self.db, self.scratch = home.lake, files, db, scratch
        self.plan = plan = files.plan
        self.installed, self.memory_gb = home.warehouse, home.settings.build_memory_gb
        db.execute("SET VARIABLE as_of = ?::TIMESTAMP", [plan.as_of.replace(tzinfo=None)])
        db.execute("SET VARIABLE carry_days = ?::INTEGER", [plan.carry_days])
        db.execute("SET VARIABLE own_site = ?::VARCHAR", [plan.pricing.own_site])
        db.execute("SET VARIABLE site_files = ?::VARCHAR[]", [plan.sites])
        db.execute("SET VARIABLE without_file = ?::VARCHAR[]", [plan.without_file])
        shops = [list(plan.shops), list(plan.shops.values())]
        db.execute("SET VARIABLE shops = map(?::VARCHAR[], ?::VARCHAR[])", shops)
        db.register("troubles", pa.Table.from_pylist(_troubles(plan), _TROUBLES))
        renames = [{"site": site, "former": former} for former, site in plan.renames.items()]
        db.execute("SET VARIABLE renames = ?::STRUCT(site VARCHAR, former VARCHAR)[]", [renames])
        db.execute("SET VARIABLE doubtful_price = ?::VARCHAR", [DOUBTFUL_PRICE])
        db.execute("SET VARIABLE negative_price = ?::VARCHAR", [NEGATIVE_PRICE])
        db.execute("SET VARIABLE guessed = ?::VARCHAR", [GUESSED])
        manifests = self.lake.scan(db, [plan.batches_key]).filter("status <> 'pending'")
        db.register("manifests", manifests.project("* EXCLUDE (json)"))
        self.run("sql/macros")

    def read(self, batches: list[Batch], *, often: bool = False) -> None:
        """See these batches' rows as the views of sql/sources.sql.

        If they are few and wanted `often`, they are copied, to spare each query opening the files.
        """
        unpublished = [batch for batch in batches if batch.status != "published"]
        # Or retracting a damaged batch would not fix the build.
        if lost := batch_rows.damaged(self.lake, unpublished):
            logger.info("The quarantine leaves out damaged batches: %s", ", ".join(sorted(lost)))
            batches = [batch for batch in batches if batch.id not in lost]
        is_few = sum(part.rows for batch in batches for part in batch.manifest.parts) < _FEW_ROWS
        for table, view in _SOURCES.items():
            self.db.register(view, batch_rows.scan(self.lake, self.db, batches, table))
            if often and is_few:
                self.db.execute(f"CREATE OR REPLACE TEMP TABLE copied_{view} AS FROM {view}")
                self.db.register(view, self.db.table(f"copied_{view}"))
        self.view_rows("batches_read", [(batch.id,) for batch in batches], texts("batch_id"))
        self.run("sql/sources")

    def view(self, name: str, keys: list[str], columns: pa.Schema | None = None) -> None:
        self.db.register(name, self.lake.scan(self.db, keys, columns))

    def load(self, *tables: str) -> None:
        """See tables that earlier steps saved."""
        for table in tables:
            self.view(table, [*of_table(self.files.own, f"steps/{table}").values()])

    def load_base(self, *tables: str, schema: pa.Schema | None = None) -> None:
        """See, as base_TABLE, what the base build saved. A full build sees an empty `schema`."""
        for table in tables:
            if self.plan.base:
                self.view(f"base_{table}", [*of_table(self.files.base, f"steps/{table}").values()])
            elif schema:
                self.view(f"base_{table}", [], schema)

    def rows(self, query: str) -> Iterator[Row]:
        """A query's rows, of which few are held at once. Read them all before the next query."""
        result = self.db.execute(query)
        while part := result.fetchmany(_ROWS_AT_ONCE):
            yield from part

    def view_rows(self, name: str, rows: Iterable[Row], schema: pa.Schema) -> None:
        rest, parts = iter(rows), []
        while part := list(islice(rest, _ROWS_AT_ONCE)):
            parts.append(pa.RecordBatch.from_struct_array(pa.array(part, pa.struct(schema))))
        self.db.register(name, pa.Table.from_batches(parts, schema))

    def map_rows(self, name: str, query: str, make: Callable[..., Row], schema: pa.Schema) -> None:
        """See, as `name`, what a function makes of each row's columns."""
        self.view_rows(name, starmap(make, self.rows(query)), schema)

    def run(self, script: str, **fragments: str) -> duckdb.DuckDBPyConnection:
        """Run a .sql file of this package, with pieces of SQL for its $names."""
        sql = (Path(__file__).parent / f"{script}.sql").read_text(encoding="utf-8")
        sql = sql if self.makes_comments else _COMMENT.sub("", sql)
        return self.db.execute(Template(sql).safe_substitute(fragments))

    @contextmanager
    def another_session(self) -> Iterator["Workspace"]:
        """It sees the same databases, but none of this one's temporary objects and variables."""
        other = copy(self)
        with self.db.cursor() as other.db:
            other.db.execute(SESSION)
            yield other

    def share_memory(self) -> None:
        """Leave half of `build_memory_gb` to what Python holds, and what DuckDB does not count."""
        self.db.execute(f"SET memory_limit = '{max(self.memory_gb / 2, _LEAST_GB)}GB'")

    def clear(self) -> None:
        """Drop the tables and views that scripts have made."""
        self.db.execute("ATTACH ':memory:' AS again; USE again; DETACH memory")

    def count(self, table: str) -> int:
        return int(self.db.sql(f"SELECT count(*) FROM {table}").fetchall()[0][0])

    def save(self, table: str, query: str | None = None, folder: str = "steps") -> None:
        """Write a table, or a query under that name. `load` reads all of TABLE/PART as one."""
        path = self.scratch / "saved.parquet"
        # Level 1 is written in half the time of the usual 3, and is a sixth larger.
        level = 3 if folder == "entries" else 1
        options = f"COMPRESSION zstd, COMPRESSION_LEVEL {level}"
        rows = query or f"FROM {table}"
        self.db.execute(f"COPY ({rows}) TO {sql_literal(str(path))} ({options})")
        self.files.upload(path, f"{folder}/{table}.parquet")
        path.unlink()


@contextmanager
def open_workspace(home: Home, files: BuildFiles) -> Iterator[Workspace]:
    rows = files.plan.observations
    memory = f"{home.settings.build_memory_gb}GB"
    with (
        home.lake.storage_errors(),
        scratch_folder() as scratch,
        scratch_database(scratch, memory, 1 if rows < _FEW_ROWS else None) as db,
    ):
        yield Workspace(home, files, db, scratch)


def texts(*columns: str) -> pa.Schema:
    return pa.schema(dict.fromkeys(columns, pa.string()))


def _troubles(plan: Plan) -> list[dict[str, Any]]:
    """What is wrong with sites that no batch tells. With no `replaces`, it replaces any state."""
    broken = [site for site, terms in plan.pricing.terms.items() if not terms.is_readable]
    rows = [
        *((site, "incomplete", CUT_OFF, BETTER_THAN_CUT_OFF) for site in plan.cut_off),
        *((site, "no site file", NO_FILE, None) for site in plan.without_file),
        *((site, "bad site file", BAD_FILE, None) for site in broken),
    ]
    return list({row[0]: dict(zip(_TROUBLES.names, row, strict=True)) for row in rows}.values())
