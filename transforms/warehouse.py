"""Build the marts into a new warehouse file, and audit it."""

import logging

import pyarrow as pa

from lake import discoveries, watchlist
from lake.errors import PricelakeError
from transforms.price_index import index_levels
from transforms.prices import prepare_prices, report_gaps
from transforms.search_index import build_search_index
from transforms.workspace import Workspace

logger = logging.getLogger(__name__)

MARTS = (
    "exchange_rates",
    "offers",
    "missing_rates",
    "products",
    "price_history",
    "price_daily",
    "product_trends",
    "price_index",
    "deals",
    "movers",
    "offer_events",
    "rival_prices",
    "rivals",
    "batches",
    "quarantine",
    "site_health",
    "id_aliases",
    "matches",
    "watchlist",
    "discovery_runs",
    "discovery_harvest",
    "candidates",
    "candidate_forms",
)
"""Each is marts/NAME.sql, and may read those before it."""


def build_marts(work: Workspace) -> None:
    work.load("offer_states", "spans", "offer_products", "offer_aliases", "product_aliases")
    work.load("match_outcomes")
    work.read([batch for batch in work.plan.batches if batch.quarantine_files])
    prepare_prices(work)
    work.db.register("index_levels", index_levels(work))
    watches = [watch.model_dump() for watch in work.plan.watches]
    work.db.register("watches", pa.Table.from_pylist(watches, watchlist.SCHEMA))
    for table in ("runs", "candidates"):
        keys = work.plan.discoveries.get(table, [])
        work.view(f"raw_discovery_{table}", keys, discoveries.SCHEMAS[table])
    path = work.scratch / "warehouse.duckdb"
    quoted = str(path).replace("'", "''")
    # BI drivers embed DuckDB 1.4, which cannot open the default format of later versions.
    work.db.execute(f"ATTACH '{quoted}' AS warehouse (STORAGE_VERSION 'v1.4.0')")
    work.db.execute("USE warehouse; CREATE SCHEMA work")
    for mart in MARTS:
        work.run(f"marts/{mart}")
    work.run("sql/alerts")
    build_search_index(work)

    if broken := work.run("sql/audit").fetchall():
        rules = "; ".join(f"{rule} ({faults} rows do not)" for rule, faults in broken)
        raise PricelakeError(
            f"The new warehouse failed its audit, so the last good one stays: {rules}."
        )
    for mart in MARTS:
        work.save(mart, folder="marts")
    logger.info("Built %s", ", ".join(f"{mart} ({work.count(mart)})" for mart in MARTS))
    report_gaps(work)
    work.db.execute("USE memory; DETACH warehouse")
    work.lake.upload(path, work.plan.key(path.name))
