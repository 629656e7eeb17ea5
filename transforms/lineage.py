"""From an offer's price back to each observation that read it, by the published build's keys."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import NamedTuple

from pricelake.core.errors import OldWarehouse, PricelakeError
from pricelake.lake import generations
from pricelake.lake.batches import Batch
from pricelake.lake.home import Home
from pricelake.transforms.build_files import DONE, BuildFiles
from pricelake.transforms.latest_fields import split_observations
from pricelake.transforms.plan import code_digest, read_plan
from pricelake.transforms.workspace import Workspace, open_workspace


class BuildNeeded(PricelakeError):
    """The published build cannot say which observations are whose."""


class PriceSighting(NamedTuple):
    observed_at: datetime
    batch_id: str
    kind: str
    source: str
    extractor: str
    reply_id: str | None


@contextmanager
def open_published(home: Home, *tables: str) -> Iterator[Workspace]:
    """The published build, with these tables of its steps."""
    lake, tables = home.lake, ("assignments", *tables)
    if not (build := generations.current(lake)):
        raise BuildNeeded("Nothing has been built yet. Run `pricelake build`.")
    files = [f"steps/{table}{end}" for table in tables for end in "./"]
    if fault := generations.fault(lake, build, "plan.", DONE, *files):
        raise BuildNeeded(f"{fault}. Run `pricelake build --full`.")
    if lake.read_json(f"{build.folder}/plan.json").get("code") != code_digest():
        raise OldWarehouse
    with open_workspace(home, BuildFiles(lake, read_plan(lake, build.build_id))) as work:
        work.load(*tables)
        yield work


def price_sightings(
    work: Workspace, batches: list[Batch], wanted: str, terms: Mapping[str, object]
) -> list[PriceSighting]:
    """Where these batches read some prices, the latest first. A card yields to its offer's page.

    The query `wanted` gives each `offer_id` and `price`, with the times `since` and `until`.
    """
    work.db.execute(f"CREATE OR REPLACE TEMP TABLE wanted AS {wanted}", terms)
    if not work.count("wanted"):
        return []
    work.read(batches)
    work.run("sql/lineage/candidates")
    split_observations(work)
    found = work.run("sql/lineage/sightings").fetchall()
    return [PriceSighting(at.replace(tzinfo=UTC), *rest) for at, *rest in found]
