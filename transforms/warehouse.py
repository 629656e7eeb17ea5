"""Build the marts into a new warehouse file, and audit it."""

import logging
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
from duckdb.func import SPECIAL

from pricelake.core import doubt
from pricelake.core.errors import PricelakeError
from pricelake.core.formatting import sql_literal
from pricelake.lake import discoveries, generations, watchlist
from pricelake.transforms import search_index
from pricelake.transforms.languages import find_languages
from pricelake.transforms.link_tree import link_tree
from pricelake.transforms.mart_files import MARTS, build_order
from pricelake.transforms.models import build_models
from pricelake.transforms.own_catalogue import read_costs, view_decimals
from pricelake.transforms.price_index import index_levels
from pricelake.transforms.prices import prepare_prices, report_gaps
from pricelake.transforms.repricing import prepare_rules
from pricelake.transforms.workspace import Workspace

logger = logging.getLogger(__name__)

_FUNCTIONS: dict[str, Callable[[Workspace], None]] = {
    step.__name__: step for step in (link_tree, read_costs, view_decimals, prepare_rules)
}
"""What a script's `depends_on` may name besides other scripts."""
_CARRIED = ("day_summaries", "quarantine", "cost_changes")
_EXPORTS = {"price_daily": "FROM price_daily_export"}
# BI drivers embed DuckDB 1.4, which cannot open the default format of later versions. A file that
# is thrown away after a crash needs no log.
_FILE_OPTIONS = "STORAGE_VERSION 'v1.4.0', RECOVERY_MODE 'no_wal_writes'"
_STORED = """
    SELECT 'TABLE', schema_name, table_name FROM duckdb_tables() WHERE database_name = 'warehouse'
    UNION
    SELECT 'VIEW', schema_name, view_name FROM duckdb_views() WHERE database_name = 'warehouse'
    UNION
    SELECT if(function_type = 'macro', 'MACRO', 'MACRO TABLE'), schema_name, function_name
    FROM duckdb_functions() WHERE database_name = 'warehouse'
"""


def build_marts(work: Workspace) -> None:
    work.load("offer_states", "spans", "offer_products", "offer_aliases", "product_aliases")
    work.load("offer_brands", "offer_barcodes", "brand_spellings")
    work.load("match_outcomes", "product_pages", "tracked_states")
    work.db.create_function("needs_a_look", doubt.needs_a_look)
    work.db.create_function("teach_command", doubt.teach_command)
    work.db.create_function("candidates_in", doubt.describe_candidates, null_handling=SPECIAL)
    _carry_over(work)
    prepare_prices(work)
    find_languages(work)
    work.db.register("index_levels", index_levels(work))
    watches = [watch.model_dump() for watch in work.plan.watches]
    work.db.register("watches", pa.Table.from_pylist(watches, watchlist.SCHEMA))
    for table in ("runs", "candidates"):
        keys = work.plan.discoveries.get(table, [])
        work.view(f"raw_discovery_{table}", keys, discoveries.SCHEMAS[table])
    path = work.scratch / "warehouse.duckdb"
    _open(work, path)
    for step in build_order():
        work.run(step) if "/" in step else _FUNCTIONS[step](work)
    work.run("sql/alerts")
    work.db.execute("CREATE TABLE work.build AS SELECT ? AS began", [work.plan.as_of.timestamp()])
    work.db.execute("CREATE TABLE work.brands AS FROM brand_spellings ORDER BY ALL")
    search_index.build_search_index(work)

    if broken := work.run("sql/audit").fetchall():
        rules = "; ".join(f"{rule} ({faults} rows do not)" for rule, faults in broken)
        raise PricelakeError(
            f"The new warehouse failed its audit, so the last good one stays: {rules}."
        )
    for mart in MARTS:
        work.save(mart, _EXPORTS.get(mart), folder="marts")
    for table in _CARRIED:
        work.save(table)
    work.save("under_map", "FROM work.under_map")
    filled = [f"{mart} ({rows})" for mart in MARTS if (rows := work.count(mart))]
    logger.info("Built %s", ", ".join(filled) or "only empty tables")
    report_gaps(work)
    work.db.execute("CHECKPOINT; USE memory; DETACH warehouse")
    build_models(work, path)
    for name, piece in generations.pieces(path):
        work.files.put(name, piece)


def _open(work: Workspace, path: Path) -> None:
    """Start from the base build's warehouse, if the plan has a base, with its search tables."""
    if work.plan.base:
        generations.fetch_warehouse(work.lake, work.files.base, path, work.installed)
    work.db.execute(f"ATTACH {sql_literal(str(path))} AS warehouse ({_FILE_OPTIONS})")
    work.db.execute("USE warehouse")
    work.db.execute("CREATE SCHEMA IF NOT EXISTS work; CREATE SCHEMA IF NOT EXISTS custom")
    for kind, schema, name in work.db.sql(_STORED).fetchall():
        if f"{schema}.{name}" not in search_index.TABLES:
            work.db.execute(f'DROP {kind} warehouse.{schema}."{name}"')


def _carry_over(work: Workspace) -> None:
    """See what the last build made of old days and rejected rows, and read only the other rows."""
    if work.plan.base:
        work.load_base(*_CARRIED)
    else:
        work.run("sql/empty_base")
    known = set(work.db.sql("SELECT DISTINCT batch_id FROM base_quarantine").fetchall())
    work.db.execute("SET VARIABLE corrected = ?::VARCHAR[]", [list(work.plan.corrected)])
    known |= {(batch_id,) for batch_id in work.plan.corrected}
    work.read([b for b in work.plan.batches if b.quarantine_files and (b.id,) not in known])
