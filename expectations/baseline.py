"""What a batch is compared with: the site's earlier published batches."""

from dataclasses import dataclass
from datetime import timedelta

from duckdb import DuckDBPyConnection

from pricelake.core import urls
from pricelake.core.offer import DOUBTFUL_PRICE
from pricelake.core.url_rules import page_key
from pricelake.expectations.queries import sql
from pricelake.lake import batch_rows, url_rules
from pricelake.lake.batches import Batch, Manifest
from pricelake.lake.storage import Lake

RECENT = 5


@dataclass(frozen=True)
class Baseline:
    whole: list[Batch]
    """The latest whole batches of the same scope. They tell the usual size."""
    nearest: list[Batch]
    """The batches nearest in observed time, of any scope."""
    earlier: list[Batch]
    """All since the last one that a user accepted, which comes first."""

    @property
    def batches(self) -> list[Batch]:
        return list({batch.id: batch for batch in self.whole + self.nearest}.values())


def choose_baseline(manifest: Manifest, catalogue: list[Batch]) -> Baseline:
    earlier: list[Batch] = []
    for batch in catalogue:
        if batch.id >= manifest.batch_id or batch.status != "published":
            continue
        # A user has said that this change is real, so what came before it is no guide.
        if batch.decision == "accept" and batch.hold_reasons:
            earlier.clear()
        if batch.id not in manifest.supersedes and batch.manifest.scope != "costs":
            earlier.append(batch)

    def distance(batch: Batch) -> timedelta:
        start = max(manifest.observed_from, batch.manifest.observed_from)
        end = min(manifest.observed_to, batch.manifest.observed_to)
        return max(start - end, timedelta(0))

    whole = [b for b in earlier if b.manifest.whole and b.manifest.scope == manifest.scope]
    nearest_last = sorted(earlier, key=distance, reverse=True)
    return Baseline(whole[-RECENT:], nearest_last[-RECENT:], earlier)


def load_sightings(lake: Lake, db: DuckDBPyConnection, batch: Batch, baseline: Baseline) -> None:
    """Make the tables `sightings` and `pairs`."""
    compared = [batch, *baseline.batches]
    batch_rows.scan(lake, db, compared, "observations").create_view("observations")
    batch_rows.scan(lake, db, compared, "quarantine").create_view("quarantine")
    batch_rows.scan(lake, db, [batch], "fetches").create_view("fetches")
    rules = url_rules.read(lake, batch.manifest.site).in_force

    def key(url: str) -> str:
        normal = urls.normalise(url)
        return page_key(rules, normal) if normal else url

    db.create_function("page_key", key)
    db.execute("SET VARIABLE plain_url = ?", ["" if rules else urls.PLAINLY_NORMAL])
    db.execute("SET VARIABLE doubtful_price = ?", [DOUBTFUL_PRICE])
    db.execute(sql("sightings"), {"batch_id": batch.id})
    db.execute(sql("pairs"))
