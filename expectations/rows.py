"""Runs the row suite over a batch, a few parts at a time, and quarantines what fails."""

import hashlib
import threading
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

import great_expectations as gx
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection
from great_expectations.core import ExpectationSuiteValidationResult, ExpectationValidationResult
from great_expectations.data_context import EphemeralDataContext
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.render.renderer.content_block import (
    ValidationResultsTableContentBlockRenderer,
)
from great_expectations.render.view import DefaultJinjaComponentView

from pricelake.core.barcodes import gtin14
from pricelake.expectations.queries import sql
from pricelake.expectations.suite import row_suite
from pricelake.lake import batch_rows, batches
from pricelake.lake.batches import Manifest
from pricelake.lake.schema import OBSERVATIONS, QUARANTINE
from pricelake.lake.storage import Lake

PARTS_AT_ONCE = 3
EXAMPLES = 50
# Great Expectations keeps its context in a global.
_ONE_CONTEXT = threading.Lock()


@dataclass
class Findings:
    rows: int = 0
    quarantined: int = 0
    quarantine_sha256: str | None = None
    failures: Counter[str] = field(default_factory=Counter)
    """How many rows failed each expectation, by its description."""
    examples: list[tuple[str, str, str]] = field(default_factory=list)
    """The source, name and reason of the first quarantined rows."""
    table: str = ""
    """The suite's results as HTML. It holds counts, and no text from a shop."""


def check_rows(lake: Lake, db: DuckDBPyConnection, manifest: Manifest) -> Findings:
    """Write the batch's quarantine.parquet, if it has bad rows."""
    findings, quarantine = Findings(), BytesIO()
    with (
        _ONE_CONTEXT,
        warnings.catch_warnings(action="ignore"),
        pq.ParquetWriter(quarantine, QUARANTINE, compression="zstd") as writer,
    ):
        source = _context().data_sources.add_pandas("lake").add_dataframe_asset("observations")
        chunks = source.add_batch_definition_whole_dataframe("chunk")
        suite = row_suite()
        for frame in _frames(lake, db, manifest):
            chunk = chunks.get_batch({"dataframe": frame})
            rejected = _rejected(frame, chunk.validate(suite, result_format="COMPLETE"), findings)
            rows = [{"batch_id": manifest.batch_id, "row": n, "reason": r} for n, r in rejected]
            writer.write_table(pa.Table.from_pylist(rows, QUARANTINE))
        findings.table = _render(suite, findings)
    if findings.quarantined:
        lake.put(batches.key(manifest.batch_id, "quarantine.parquet"), quarantine.getvalue())
        findings.quarantine_sha256 = hashlib.sha256(quarantine.getvalue()).hexdigest()
    return findings


def _context() -> EphemeralDataContext:
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    return gx.get_context(project_config=config, mode="ephemeral")


def _frames(lake: Lake, db: DuckDBPyConnection, manifest: Manifest) -> Iterator[pd.DataFrame]:
    parts = manifest.files("observations")  # No batch is packed before it has its verdict.
    batch_rows.scan_one(lake, db, manifest, "observations").create_view("raw")
    db.execute(sql("conflicts"), {"imported": manifest.kind == "import"})
    for start in range(0, len(parts), PARTS_AT_ONCE):
        lake.scan(db, parts[start : start + PARTS_AT_ONCE], OBSERVATIONS).create_view("chunk")
        frame = db.sql(sql("rows")).df()
        frame["checked_gtin"] = frame["gtin"].map(gtin14, na_action="ignore")
        yield frame


def _rejected(
    frame: pd.DataFrame, outcome: ExpectationSuiteValidationResult, findings: Findings
) -> list[tuple[int, str]]:
    """Each bad row's number and reason. `findings` is brought up to date."""
    reasons: dict[int, list[str]] = defaultdict(list)
    for result in outcome.results:
        expectation = result.expectation
        if "unexpected_count" not in result.result:
            raise RuntimeError(f"{expectation.description!r} did not run: {result.exception_info}")
        failed = frame.loc[result.result["unexpected_index_list"]]
        findings.failures[str(expectation.description)] += len(failed)
        for row in failed.to_dict("records"):
            reasons[row["row"]].append((expectation.meta or {})["reason"].format_map(row))
    rejected = [(row, "; ".join(sorted(found))) for row, found in sorted(reasons.items())]
    shown = dict(rejected[: EXAMPLES - len(findings.examples)])
    examples = frame.loc[frame["row"].isin(shown), ["row", "source", "name"]].fillna("")
    findings.examples += [(source, name, shown[row]) for row, source, name in examples.to_numpy()]
    findings.rows += len(frame)
    findings.quarantined += len(rejected)
    return rejected


def _render(suite: gx.ExpectationSuite, findings: Findings) -> str:
    """Data Docs' table for the whole batch. It does not escape values, so it is given none."""
    results = []
    for expectation in suite.expectations:
        failed = findings.failures[str(expectation.description)]
        results.append(
            ExpectationValidationResult(
                success=not failed,
                expectation_config=expectation.configuration,
                result={
                    "observed_value": f"{failed:,} of {findings.rows:,} rows fail",
                    "unexpected_percent": 100 * failed / (findings.rows or 1),
                },
            )
        )
    table: Any = ValidationResultsTableContentBlockRenderer.render(results)
    view: Any = DefaultJinjaComponentView()
    return str(view.render({"content_block": table.to_json_dict()}))
