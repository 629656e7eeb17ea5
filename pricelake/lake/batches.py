"""A batch's records: its id, its keys in the lake, its manifest and its verdict."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Literal

from pydantic import BaseModel

from pricelake.core.errors import PricelakeError
from pricelake.lake.schema import PackedTable, Table
from pricelake.lake.storage import FORMAT

Status = Literal["pending", "published", "held", "failed", "superseded", "retracted", "misdated"]
WITHDRAWN = ("superseded", "retracted", "misdated")
Action = Literal["accept", "retract"]
GAP = "not complete: "
"""Begins each of a manifest's notes that tells of offers that may have been missed."""
PAGE_SIZE = "page_size "
"""With a parameter such as "limit=96", the name of a walk's count of the listings that bore it out.
That is 0 if any did not, and in a refresh in which it failed."""
TICK = timedelta(microseconds=1)


class Part(BaseModel):
    """One Parquet file of a batch."""

    table: Table
    file: str
    rows: int
    sha256: str


class Manifest(BaseModel):
    """What a batch holds. It is written last, and a batch counts only once it is there."""

    format: int = FORMAT
    batch_id: str
    site: str
    """The catalogue gives the name that the site has now."""
    kind: Literal["crawl", "import", "removal"]
    """A removal is empty and complete, so it delists all of its scope."""
    scope: str
    """What the batch set out to see: "site" for a crawl, "import" for a file, "costs" for a file
    that has no offers but their costs."""
    whole: bool
    """It meant to see every offer of its scope, so its size can be judged."""
    complete: bool
    """It did see them all, so what it lacks is delisted."""
    observed_from: datetime
    observed_to: datetime
    parts: list[Part]
    counts: dict[str, int]
    """Observations, requests, and requests by outcome."""
    notes: list[str] = []
    """What a person should know, such as why a crawl was not complete."""
    blocked: str | None = None
    error: str | None = None
    fingerprint: str | None = None
    """Of an imported file and its options."""
    costs_sha256: str | None = None
    """Of the costs that came with an import of the own catalogue."""
    supersedes: list[str] = []
    url_rules_version: int = 0
    """0: the built-in rules alone."""
    request_digest: str = ""
    """Of the crawl's headers, cookies, language and proxy, if it had any."""
    had_headers: bool = False
    """Whether its requests carried the site file's headers or cookies."""
    shop: str | None = None
    """If the site is one of a shop's stores, the name of their file."""
    country: str | None = None
    tax_included: bool | None = None
    number: int = 0
    """Its place in the order in which the site's batches landed, which no clock decides."""
    landed_at: datetime | None = None

    @property
    def dated(self) -> datetime:
        """The latest time that its writer's clock showed."""
        began = time_of(self.batch_id)
        return max(began, self.landed_at or began)

    @property
    def is_of_pages(self) -> bool:
        """Whether it is a crawl of a site's `pages`, each of which stands or falls alone."""
        return "pages_named" in self.counts

    @property
    def had_session(self) -> bool:
        """Whether it was crawled step by step with cookies, and so perhaps behind a login."""
        return "sessions" in self.counts

    @property
    def is_by_spider(self) -> bool:
        """Whether a user's spider made it, so that no reader of ours could make it again."""
        return "own_spider" in self.counts

    def files(self, table: Table) -> list[str]:
        """Where one table's parts were written. `batch_rows` finds them in a pack too."""
        return list(self.digests(table))

    def digests(self, table: Table | PackedTable) -> dict[str, str | None]:
        """The SHA-256 of each of those files."""
        return {key(self.batch_id, p.file): p.sha256 for p in self.parts if p.table == table}


class Verdict(BaseModel):
    """The gate's verdict on a batch, stored beside it."""

    format: int = FORMAT
    checked_at: datetime
    reasons: list[str]
    """Why the batch is held. Empty if it passed."""
    quarantined: int
    """How many rows quarantine.parquet names. With none, there is no such file."""
    quarantine_sha256: str | None = None


@dataclass(frozen=True)
class Batch:
    manifest: Manifest
    verdict: Verdict | None
    decision: Action | None
    superseded_by: str | None = None
    misdated: bool = False
    stamp: str = field(default="", compare=False)
    """Of the files from which its manifest and verdict were read."""

    @property
    def id(self) -> str:
        return self.manifest.batch_id

    @property
    def hold_reasons(self) -> list[str]:
        """Why the gate held it, whether or not a user has accepted it since."""
        return self.verdict.reasons if self.verdict else []

    @property
    def status(self) -> Status:
        if self.misdated:
            return "retracted" if self.decision == "retract" else "misdated"
        if self.manifest.error:
            return "failed"
        if self.decision == "retract":
            return "retracted"
        if self.superseded_by:
            return "superseded"
        if self.verdict is None:
            return "pending"
        return "held" if self.hold_reasons and self.decision != "accept" else "published"

    @property
    def reason(self) -> str | None:
        held = "; ".join(self.hold_reasons)
        return {
            "failed": self.manifest.error,
            "retracted": "retracted by a user",
            "superseded": f"superseded by {self.superseded_by}",
            "held": held,
            "misdated": f"a batch is dated ahead, {self.manifest.dated:%Y-%m-%d %H:%M} UTC, and is "
            "set aside. Check the clock, and crawl or import again",
            "published": f"accepted by a user despite: {held}" if held else None,
        }.get(self.status)

    @property
    def gaps(self) -> str | None:
        """Why a crawl may have missed offers that it set out to read."""
        named = [note.removeprefix(GAP) for note in self.manifest.notes if note.startswith(GAP)]
        why = "; ".join(filter(None, [self.manifest.blocked, *named]))
        return f"the crawl may have missed offers: {why}" if why else None

    @property
    def quarantine_files(self) -> list[str]:
        rejected = self.verdict and self.verdict.quarantined
        return [key(self.id, "quarantine.parquet")] if rejected else []

    def digests(self, table: PackedTable) -> dict[str, str | None]:
        if table == "quarantine" and self.verdict:
            return dict.fromkeys(self.quarantine_files, self.verdict.quarantine_sha256)
        return self.manifest.digests(table)


def timestamp(at: datetime | None = None) -> str:
    """A time, by default now, as text that sorts."""
    return f"{at or datetime.now(UTC):%Y%m%dT%H%M%S%f}Z"


def timestamp_after(keys: Iterable[str]) -> str:
    """Now, unless a key's name has a later time: a wrong clock must not have the last word."""
    stamps = [found[1] for key in keys if (found := re.search(r"(\d{8}T\d{12}Z)\.\w+$", key))]
    return max(timestamp(), timestamp(time_of(max(stamps)) + TICK)) if stamps else timestamp()


def time_of(stamp: str) -> datetime:
    return datetime.fromisoformat(f"{stamp[:15]}.{stamp[15:21]}Z")


def stored_as(batch_id: str) -> str:
    """The name of its site when it landed, under which its files lie."""
    return batch_id.partition("-")[2]


def new_batch_id(site: str) -> str:
    return f"{timestamp()}-{site}"


def split_id(batch_id: str) -> tuple[str, str]:
    """Its site, as stored, and its day."""
    found = re.fullmatch(r"(\d{4})(\d\d)(\d\d)T\d{12}Z-([\w.-]{1,232})", batch_id)
    if not found:
        raise PricelakeError(
            f"{batch_id!r} is not a batch id. `pricelake export batches` lists them."
        )
    return found[4], "-".join(found.group(1, 2, 3))


def root(site: str | None) -> str:
    return f"batches/site={site}" if site else "batches"


def folder(batch_id: str) -> str:
    site, day = split_id(batch_id)
    return f"{root(site)}/date={day}/{batch_id}"


def key(batch_id: str, file: str) -> str:
    """The lake key of a file in a batch's folder."""
    return f"{folder(batch_id)}/{file}"
