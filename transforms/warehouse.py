"""Bring the base build's warehouse up to date, or make a new one, and audit it."""

import hashlib
import logging

from duckdb.func import SPECIAL

from pricelake.core import doubt
from pricelake.core.errors import PricelakeError
from pricelake.lake import discoveries, generations
from pricelake.transforms import product_marts
from pricelake.transforms.changed_rows import replace_rows
from pricelake.transforms.languages import find_languages
from pricelake.transforms.mart_files import MARTS, Table, build_order, script
from pricelake.transforms.models import build_models
from pricelake.transforms.price_index import index_levels
from pricelake.transforms.prices import report_gaps
from pricelake.transforms.repricing import report_idle_rules
from pricelake.transforms.search_index import build_search_index
from pricelake.transforms.warehouse_file import close_file, open_file
from pricelake.transforms.workspace import Workspace

logger = logging.getLogger(__name__)

_CARRIED = ("day_summaries", "named_packs", "under_map")
"""Tables of `work` that are also saved, for those who have the lake but not the warehouse."""
_ROWS_WITHDRAWN = """
    batches old LEFT JOIN manifests now USING (batch_id)
    WHERE now.status IS NULL OR old.status = 'published' AND now.status <> 'published'"""


def build_marts(work: Workspace) -> None:
    work.share_memory()
    order, path = build_order(), open_file(work)
    must_forget = _note_build(work)
    for one in map(script, [*order.shared, *order.whole, "sql/alerts"] if work.plan.base else []):
        for view in one.views:
            work.db.execute(f"DROP VIEW {view}")
        for table in one.tables if not one.replaces else ():
            work.db.execute(f"DROP TABLE {table.name}")
    product_marts.make_shared(work)
    changes = _replace_products(work) | _make_spanning(work)
    work.run("sql/alerts")
    work.db.execute("CREATE OR REPLACE TABLE work.brands AS FROM brand_spellings ORDER BY ALL")
    build_search_index(work)

    if broken := work.run("sql/audit").fetchall():
        rules = "; ".join(f"{rule} ({faults} rows do not)" for rule, faults in broken)
        raise PricelakeError(
            f"The new warehouse failed its audit, so the last good one stays: {rules}."
        )
    _export(work, changes)
    filled = [f"{mart} ({rows})" for mart in MARTS if (rows := work.count(mart))]
    logger.info("Built %s", ", ".join(filled) or "only empty tables")
    report_gaps(work)
    report_idle_rules(work)
    close_file(work, path, list(changes), must_forget=must_forget)
    build_models(work, path)
    for name, piece in generations.pieces(path):
        work.files.put(name, piece)


def _note_build(work: Workspace) -> bool:
    """Say whether the user has withdrawn a batch, or changed a model or a pricing rule."""
    written = repr((work.plan.models.runnable, work.plan.pricing.rules))
    digest = hashlib.sha256(written.encode()).hexdigest()
    differs = bool(work.plan.base) and bool(
        work.count(f"work.build WHERE models_and_rules <> '{digest}'")
        or work.count(_ROWS_WITHDRAWN)
    )
    note = "CREATE OR REPLACE TABLE work.build AS SELECT ? AS began, ? AS models_and_rules"
    work.db.execute(note, [work.plan.as_of.timestamp(), digest])
    return differs


def _replace_products(work: Workspace) -> dict[Table, bool]:
    """Say of each table whether it has changed."""
    changes = dict.fromkeys(product_marts.product_tables(), False)
    for n, (table, rows) in enumerate(product_marts.new_rows(work)):
        if not n:  # These are the offers that the products had, before any row changes.
            had = "SELECT offer_id FROM offers SEMI JOIN touched USING (product_id)"
            work.db.execute(f"CREATE TEMP TABLE touched_offers AS {had}")
        has_product = "product_id" in work.db.sql(f"FROM {table.name}").columns
        old = "product_id IN (FROM touched)" if has_product else "offer_id IN (FROM touched_offers)"
        changes[table] = replace_rows(work.db, table, old, rows)
    return changes


def _make_spanning(work: Workspace) -> dict[Table, bool]:
    """Make the marts that span products. Say of those that keep old rows whether they changed."""
    work.load("product_pages", "tracked_states")
    work.db.create_function("needs_a_look", doubt.needs_a_look)
    work.db.create_function("teach_command", doubt.teach_command)
    work.db.create_function("candidates_in", doubt.describe_candidates, null_handling=SPECIAL)
    find_languages(work)
    for name in ("runs", "candidates"):
        keys = work.plan.discoveries.get(name, [])
        work.view(f"raw_discovery_{name}", keys, discoveries.SCHEMAS[name])
    functions = {function.__name__: function for function in (index_levels, read_rejects)}
    changes = {}
    for step in build_order().whole:
        if step in functions:
            functions[step](work)
        elif work.plan.base and (condition := script(step).replaces):
            work.db.execute("USE memory")
            work.run(step)
            work.db.execute("USE warehouse")
            for table in script(step).tables:
                changes[table] = replace_rows(work.db, table, condition, f"memory.{table.name}")
        else:
            work.run(step)
    return changes


def read_rejects(work: Workspace) -> None:
    """A batch never changes, so read only those that the base's quarantine lacks."""
    known = set(work.plan.corrected)
    work.db.execute("SET VARIABLE corrected = ?::VARCHAR[]", [list(known)])
    if work.plan.base:
        known |= {batch_id for (batch_id,) in work.rows("SELECT DISTINCT batch_id FROM quarantine")}
    work.read([b for b in work.plan.batches if b.quarantine_files and b.id not in known])


def _export(work: Workspace, changes: dict[Table, bool]) -> None:
    """Each file has its rows in order, and that of a table with no change is the base's."""
    same = {table.name for table, has_changed in changes.items() if not has_changed}
    queries = {t.name: f"FROM {t.name} ORDER BY {', '.join(t.order)}" for t in changes if t.appends}
    queries["work.daily_runs"] = "FROM price_daily_export"
    files = {("marts", mart): mart for mart in MARTS}
    files |= {("steps", name): f"work.{name}" for name in _CARRIED}
    files["marts", "price_daily"] = "work.daily_runs"
    for (folder, name), table in files.items():
        if work.plan.base and table in same:
            work.files.keep(f"{folder}/{name}.parquet")
        else:
            work.save(name, queries.get(table, f"FROM {table}"), folder)
    work.save("cost_changes")
