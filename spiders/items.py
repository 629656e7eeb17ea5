"""What a crawl gives its batch: offers with the reply that showed them, and the fetch log."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime

from pricelake.core.offer import Reading
from pricelake.lake.schema import Outcome
from pricelake.spiders.extraction.result import Findings, Kind


@dataclass
class StoredReply:
    content_type: str | None
    body: bytes = field(repr=False)
    id: str | None = None
    """Set by the pipeline, which so stores a reply once however many items share it."""
    first_reading: tuple[Kind, Findings] | None = field(default=None, repr=False)


def _exported(readings: Sequence[Reading]) -> list[dict[str, object]]:
    return [asdict(reading.offer) for reading in readings]


@dataclass
class OffersItem:
    """The offers read from one reply. It is what spiders yield."""

    url: str
    observed_at: datetime
    readings: Sequence[Reading] = field(metadata={"serializer": _exported})
    reply: StoredReply | None
    """Only a user's spider can yield an offer that came of none."""


@dataclass
class Fetch:
    """A row of the fetch log. Middlewares make these too, so they travel by signal."""

    url: str
    at: datetime
    outcome: Outcome
    status: int | None = None
    detail: str | None = None
    referrer: str | None = None
    etag: str | None = None
    last_modified: str | None = None
