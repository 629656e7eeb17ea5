"""Data Docs: a report beside each batch's verdict, and a folder of the latest for a browser."""

import re
from typing import TYPE_CHECKING, Any

import orjson
from filelock import FileLock
from jinja2 import Environment, PackageLoader, StrictUndefined

from pricelake.core.doubt import teach_command, without_teach_command
from pricelake.lake import batches, catalogue
from pricelake.lake.batches import Batch, Manifest
from pricelake.lake.home import Home
from pricelake.lake.storage import Lake, replacing

if TYPE_CHECKING:
    from pricelake.expectations.gate import Check
    from pricelake.expectations.rows import Findings

REPORTS_PER_SITE = 20
_FIRST_STATUS = re.compile(rb'<span class="\w+">\w+</span></h1>')
_FIRST_ADVICE = re.compile(rb"<p>The last good data stays\.[^<]*<code>[^<]*</code></p>")
# Reports of format 1 have Great Expectations' words, in which "100% null" means "no faults".
_SHARE_OF_NULLS = re.compile(rb'(?<=class="show-scrollbars">)([\d.\xe2\x89\x88]+%) (?:not )?null')
_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
)
_TEMPLATES.globals["teach_command"] = teach_command


def store_report(
    lake: Lake, manifest: Manifest, checks: "list[Check]", findings: "Findings", mistakes: list[str]
) -> None:
    page = _render(
        "report.html", manifest=manifest, checks=checks, findings=findings, mistakes=mistakes
    )
    lake.put(batches.key(manifest.batch_id, "report.html"), page)


def present_report(lake: Lake, batch: Batch, *, is_served: bool = False) -> bytes:
    """The stored report, under the status that its batch has now.

    One that `is_served` links to the web pages.
    """
    page = lake.read(batches.key(batch.id, "report.html"))
    if is_served:
        page = without_teach_command(page.decode()).encode()
    status = _render("status.html", batch=batch, is_served=is_served)
    page = _FIRST_STATUS.sub(lambda _: status, _FIRST_ADVICE.sub(b"", page), 1)
    return _SHARE_OF_NULLS.sub(rb"\1 of rows pass", page)


def publish(home: Home, site: str) -> None:
    """Copy a site's latest reports from the lake to home.data_docs, and rewrite index.html."""
    folder = home.data_docs / "sites" / site
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(home.data_docs / ".lock"):
        judged = [batch for batch in catalogue.read(home.lake, site) if batch.verdict]
        latest = {folder / f"{batch.id}.html": batch for batch in judged[-REPORTS_PER_SITE:]}
        for old in set(folder.glob("*.html")) - set(latest):
            old.unlink()
        summary = folder / "latest.json"
        before = orjson.loads(summary.read_bytes()) if summary.exists() else []
        shown = {line["batch_id"]: line.get("status") for line in before}
        for path, batch in latest.items():
            is_current = path.exists() and shown.get(batch.id) == batch.status
            if not is_current and home.lake.exists(batches.key(batch.id, "report.html")):
                with replacing(path) as aside:
                    aside.write_bytes(present_report(home.lake, batch))
        lines = [_line(batch, path.exists()) for path, batch in reversed(latest.items())]
        with replacing(summary) as aside:
            aside.write_bytes(orjson.dumps(lines))
        summaries = sorted(home.data_docs.glob("sites/*/latest.json"))
        sites = {path.parent.name: orjson.loads(path.read_bytes()) for path in summaries}
        with replacing(home.data_docs / "index.html") as aside:
            aside.write_bytes(_render("index.html", sites=sites))


def _line(batch: Batch, has_report: bool) -> dict[str, Any]:
    assert batch.verdict
    return {
        "batch_id": batch.id,
        "has_report": has_report,
        "kind": batch.manifest.kind,
        "rows": batch.manifest.counts.get("observations", 0),
        "quarantined": batch.verdict.quarantined,
        "status": batch.status,
        "reasons": batch.verdict.reasons,
    }


def _render(template: str, **values: object) -> bytes:
    return _TEMPLATES.get_template(template).render(values).encode()
