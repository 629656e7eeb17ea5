"""Runs the row suite over a batch, a few parts at a time, then users' suites, and quarantines."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection
from great_expectations import ExpectationSuite

from pricelake.core.barcodes import gtin14
from pricelake.core.check_digits import are_gtins
from pricelake.core.doubt import describe_candidates
from pricelake.core.offer import DOUBTFUL_PRICE, NEGATIVE_PRICE
from pricelake.expectations import card_details, user_checks
from pricelake.expectations.queries import sql
from pricelake.expectations.row_suite import row_suite
from pricelake.expectations.runner import failures
from pricelake.expectations.user_suites import UserExpectation
from pricelake.lake import batch_rows, batches, catalogue
from pricelake.lake.batches import Manifest
from pricelake.lake.schema import OBSERVATIONS, QUARANTINE
from pricelake.lake.storage import Lake

PARTS_AT_ONCE = 8
EXAMPLES = 50
_BREACHES = """
    SELECT ? AS batch_id, "row", string_agg(reason, '; ' ORDER BY expectation) AS reason
    FROM breaches GROUP BY "row" ORDER BY "row"
"""


class Example(NamedTuple):
    source: str
    name: str
    reason: str
    is_doubtful: bool
    candidates: str | None


@dataclass
class Findings:
    failures: Counter[str]
    """How many rows failed each expectation, by its description."""
    rows: int = 0
    quarantined: int = 0
    doubtful: int = 0
    """Those of the quarantined rows whose price is withheld."""
    quarantine_sha256: str | None = None
    examples: list[Example] = field(default_factory=list)
    """The first quarantined rows."""
    results: list[user_checks.Result] = field(default_factory=list)
    """Of users' expectations."""


def check_rows(
    lake: Lake, db: DuckDBPyConnection, manifest: Manifest, users: list[UserExpectation]
) -> Findings:
    """Write the batch's quarantine.parquet, if it has bad rows."""
    suite, quarantine = row_suite(), BytesIO()
    findings = Findings(Counter({str(each.description): 0 for each in suite.expectations}))
    db.execute('CREATE TABLE rejected ("row" BIGINT)')
    with pq.ParquetWriter(quarantine, QUARANTINE, compression="zstd") as writer:
        for frame in _frames(lake, db, manifest):
            rejected = _rejected(suite, frame, findings)
            rows = [{"batch_id": manifest.batch_id, "row": n, "reason": r} for n, r in rejected]
            writer.write_table(table := pa.Table.from_pylist(rows, QUARANTINE))
            db.from_arrow(table.select(["row"])).insert_into("rejected")
        if users:
            read = {column for one in users for column in one.columns}
            card_details.load(lake, db, manifest, catalogue.read(lake, manifest.site), read)
            findings.results = user_checks.run(db, manifest, users)
            _quarantine_breaches(db, manifest, writer, findings)
    if findings.quarantined:
        lake.put(batches.key(manifest.batch_id, "quarantine.parquet"), quarantine.getvalue())
        findings.quarantine_sha256 = hashlib.sha256(quarantine.getvalue()).hexdigest()
    return findings


def _quarantine_breaches(
    db: DuckDBPyConnection, manifest: Manifest, writer: pq.ParquetWriter, findings: Findings
) -> None:
    for rows in db.sql(_BREACHES, params=[manifest.batch_id]).to_arrow_reader(50_000):
        writer.write_batch(rows.cast(QUARANTINE))
        findings.quarantined += len(rows)
    first = f"""SELECT source, name, reason FROM ({_BREACHES} LIMIT ?) JOIN raw USING ("row")
        ORDER BY "row" """
    found = db.execute(first, [manifest.batch_id, EXAMPLES - len(findings.examples)]).fetchall()
    findings.examples += [Example(source, name, why, False, None) for source, name, why in found]


def _frames(lake: Lake, db: DuckDBPyConnection, manifest: Manifest) -> Iterator[pd.DataFrame]:
    parts = manifest.files("observations")  # No batch is packed before it has its verdict.
    batch_rows.scan_one(lake, db, manifest, "observations").create_view("raw")
    db.execute(sql("conflicts"), {"imported": manifest.kind == "import"})
    for start in range(0, len(parts), PARTS_AT_ONCE):
        lake.scan(db, parts[start : start + PARTS_AT_ONCE], OBSERVATIONS).create_view("chunk")
        rows = db.sql(sql("rows"), params={"negative": NEGATIVE_PRICE})
        frame = rows.to_arrow_table().to_pandas()
        is_plain = are_gtins(frame["gtin_number"].to_numpy())
        others = {text: gtin14(text) for text in frame["gtin"][~is_plain].dropna().unique()}
        frame["checked_gtin"] = frame["gtin"].where(is_plain, frame["gtin"][~is_plain].map(others))
        yield frame


def _rejected(
    suite: ExpectationSuite, frame: pd.DataFrame, findings: Findings
) -> list[tuple[int, str]]:
    """Each bad row's number and reason. `findings` is brought up to date."""
    reasons: dict[int, list[str]] = defaultdict(list)
    for expectation, failed in failures(suite, frame):
        findings.failures[str(expectation.description)] += len(failed)
        for row in frame.loc[failed].to_dict("records"):
            reasons[row["row"]].append((expectation.meta or {})["reason"].format_map(row))
    rejected = [(row, "; ".join(sorted(found))) for row, found in sorted(reasons.items())]
    shown = dict(rejected[: EXAMPLES - len(findings.examples)])
    examples = frame.loc[frame["row"].isin(shown), ["row", "source", "name", "fault", "raw"]]
    findings.examples += [
        Example(source, name, shown[row], fault == DOUBTFUL_PRICE, describe_candidates(raw))
        for row, source, name, fault, raw in examples.astype(object).fillna("").to_numpy()
    ]
    findings.doubtful += int((frame["fault"] == DOUBTFUL_PRICE).sum())
    findings.rows += len(frame)
    findings.quarantined += len(rejected)
    return rejected
