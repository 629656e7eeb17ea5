"""Judges one batch: quarantine for its bad rows, the gate for the whole, then the verdict."""

import logging
from dataclasses import replace
from datetime import UTC, datetime

from pricelake.config.site_files import site_or_default
from pricelake.core.errors import PricelakeError
from pricelake.expectations import data_docs, library, measures, suite_files
from pricelake.expectations.baseline import choose_baseline, load_sightings
from pricelake.lake import batches, catalogue
from pricelake.lake.batches import Batch, Verdict
from pricelake.lake.home import Home
from pricelake.lake.scratch import scratch_database, scratch_folder

log = logging.getLogger(__name__)
# At INFO it logs hundreds of lines about its own import.
logging.getLogger("great_expectations").setLevel(logging.ERROR)


def validate(home: Home, batch_id: str) -> Verdict:
    """The batch's verdict: made now, or as it was made before. A failed batch is an error."""
    batch = catalogue.find(home.lake, batch_id)
    if batch.status == "failed":
        raise PricelakeError(f"Batch {batch_id} failed, so it is not validated: {batch.reason}")
    verdict = batch.verdict or _judge(home, batch)
    data_docs.publish(home, batch.manifest.site)
    return verdict


def _judge(home: Home, batch: Batch) -> Verdict:
    # Great Expectations takes seconds to import, and a stored verdict does not need it.
    library.load()
    from pricelake.expectations.gate import Check, judge
    from pricelake.expectations.rows import check_rows
    from pricelake.expectations.user_suites import read_suites

    lake, manifest = home.lake, batch.manifest
    limits = site_or_default(home, manifest.site).gate
    baseline = choose_baseline(manifest, catalogue.read(lake, manifest.site))
    paths = [] if manifest.scope == "costs" else suite_files.of_site(home, manifest.site)
    users, mistakes = read_suites(home, paths)
    with (
        lake.storage_errors(),
        scratch_folder() as folder,
        scratch_database(folder, "512MB", 2) as db,
    ):
        findings = check_rows(lake, db, manifest, users)
        verdict = Verdict(
            checked_at=datetime.now(UTC),
            reasons=[],
            quarantined=findings.quarantined,
            quarantine_sha256=findings.quarantine_sha256,
        )
        faulty = findings.quarantined - findings.doubtful
        measured = list(measures.alone(manifest, findings.rows, faulty, findings.doubtful))
        if (baseline.batches and findings.rows > faulty) or findings.doubtful:
            load_sightings(lake, db, replace(batch, verdict=verdict), baseline)
        if findings.doubtful:
            measured.append(measures.doubt(db, manifest, baseline))
        measured += measures.tax(manifest, baseline)
        if not baseline.batches:
            found = "no earlier published batch to compare with"
            measured.append({"check": "Baseline", "found": found})
        elif findings.rows > faulty:
            measured += measures.compared(db, manifest, baseline)
    checks = judge(measured, limits, manifest.kind)
    advice = "Check the data, and the suite"
    for file, description, status, found in findings.results:
        if status == "held":
            checks.append(Check("Your suites", f"{file}: {description}: {found}", advice))
        elif status in ("failed", "warning", "error"):
            level = logging.INFO if status == "failed" else logging.WARNING
            log.log(level, "%s: %s: %s: %s", manifest.site, file, description, found)
    for mistake in mistakes:
        log.warning("%s", mistake)
    verdict.reasons = [check.reason for check in checks if check.reason]

    for description, rows in (+findings.failures).items():
        share = f"{rows} of {findings.rows} rows"
        log.info("%s: %s fail the check %r", manifest.site, share, description)
    for example in findings.examples[:3]:
        log.info("%s: quarantined %r: %s", manifest.site, example.source, example.reason)
    failed = [check for check in checks if check.reason]
    shown = failed or [check for check in checks if not check.name.startswith("Field")]
    found = "; ".join(check.found for check in shown)
    log.info("%s %s the gate: %s", batch.id, "is held at" if failed else "passed", found)

    data_docs.store_report(lake, manifest, checks, findings, mistakes)
    lake.put_json(batches.key(batch.id, "verdict.json"), verdict.model_dump())
    return verdict
