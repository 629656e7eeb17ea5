"""What passes between a caller and the crawler's subprocess."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pricelake.config.sites import Site
from pricelake.core.offer import Offer


@dataclass(frozen=True)
class Job:
    home: Path
    site: Site
    batch_id: str | None
    """The batch to write. A probe has none: it ends at a few offers, and writes nothing."""
    full: bool = False
    """Walk the whole site, whatever earlier crawls tell."""
    confined: bool = False
    """Keep to the start pages' listings and their items."""
    glance: bool = False
    """Fetch the start page alone, and report its reply."""
    unfinished: Sequence[str] = ()
    """The ids of the crawls to resume from."""

    @property
    def is_probe(self) -> bool:
        return self.batch_id is None


@dataclass
class Report:
    """How a job went."""

    requests: int = 0
    observations: int = 0
    outcomes: Counter[str] = field(default_factory=Counter)
    complete: bool = False
    notes: list[str] = field(default_factory=list)
    blocked: str | None = None
    error: str | None = None
    samples: list[Offer] = field(default_factory=list)
    """The main offers of the first few product pages."""
    language: str | None = None
    """As the pages declare it, such as "de-DE"."""
    bulk_url: str | None = None
    """The bulk interface that answered a probe."""
    reply: tuple[str, str | None, bytes] | None = None
    """What a glance got: the final address, the content type and the body."""

    def __str__(self) -> str:
        outcomes = ", ".join(f"{count} {name}" for name, count in self.outcomes.most_common())
        found = f"{self.observations} offers read in {self.requests} requests"
        return f"{found} ({outcomes})" if outcomes else found
