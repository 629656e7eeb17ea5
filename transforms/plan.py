"""A build's plan: everything that it reads, fixed when it starts, so that any step can repeat."""

import hashlib
import re
from datetime import UTC, datetime
from importlib.metadata import version

from pydantic import BaseModel

from lake import batches, generations
from lake.batches import Batch
from lake.home import Home
from lake.sites import site_files
from lake.storage import Lake


class Plan(BaseModel):
    build_id: str
    as_of: datetime
    batches: list[Batch]
    sites: list[str]
    """Those with a site file, crawled yet or not."""
    carry_days: int
    ledger: list[str]

    def key(self, file: str) -> str:
        return f"builds/{self.build_id}/{file}"

    @property
    def published(self) -> list[Batch]:
        return [batch for batch in self.batches if batch.status == "published"]

    @property
    def inputs(self) -> str:
        """Equal for two plans that give the same warehouse. Prices expire by the UTC day."""
        states = [(batch.id, batch.status) for batch in self.batches]
        rest = self.model_dump(exclude={"build_id", "as_of", "batches", "ledger"})
        facts = (version("pricelake"), self.as_of.date(), states, rest)
        return hashlib.sha256(repr(facts).encode()).hexdigest()


def make_plan(home: Home) -> Plan:
    """Call under the build lease. Builds are numbered, as clocks of machines may disagree."""
    lake, published = home.lake, generations.current(home.lake)
    ledger = lake.keys("ledger")
    taken = [*lake.keys("builds"), *ledger, published.build_id if published else ""]
    numbers = [int(found[0]) for key in taken if (found := re.search(r"\d{8}", key))]
    return Plan(
        build_id=f"{max(numbers, default=0) + 1:08}",
        as_of=datetime.now(UTC),
        batches=[batch for batch in batches.catalogue(lake) if batch.status != "pending"],
        sites=list(site_files(home)),
        carry_days=home.settings.carry_days,
        ledger=ledger,
    )


def read_plan(lake: Lake, build_id: str) -> Plan:
    return Plan(**lake.read_json(f"builds/{build_id}/plan.json"))
