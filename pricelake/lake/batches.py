"""Batches in the lake: their ids, manifests, verdicts and users' decisions."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError

from pricelake.core.errors import PricelakeError
from pricelake.lake import batch_packs, clock, renames
from pricelake.lake.schema import PackedTable, Table
from pricelake.lake.storage import FORMAT, Lake

Status = Literal["pending", "published", "held", "failed", "superseded", "retracted", "misdated"]
WITHDRAWN = ("superseded", "retracted", "misdated")
Action = Literal["accept", "retract"]
Model = TypeVar("Model", bound=BaseModel)
GAP = "not complete: "
"""Begins each of a manifest's notes that tells of offers that may have been missed."""
PAGE_SIZE = "page_size "
"""With a parameter such as "limit=96", the name of a walk's count of the listings that bore it out.
That is 0 if any did not, and in a refresh in which it failed."""
_TICK = timedelta(microseconds=1)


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
    return max(timestamp(), timestamp(time_of(max(stamps)) + _TICK)) if stamps else timestamp()


def time_of(stamp: str) -> datetime:
    return datetime.fromisoformat(f"{stamp[:15]}.{stamp[15:21]}Z")


def stored_as(batch_id: str) -> str:
    """The name of its site when it landed, under which its files lie."""
    return batch_id.partition("-")[2]


def new_batch_id(site: str) -> str:
    return f"{timestamp()}-{site}"


def _split(batch_id: str) -> tuple[str, str]:
    found = re.fullmatch(r"(\d{4})(\d\d)(\d\d)T\d{12}Z-([\w.-]{1,232})", batch_id)
    if not found:
        raise PricelakeError(
            f"{batch_id!r} is not a batch id. `pricelake export batches` lists them."
        )
    return found[4], "-".join(found.group(1, 2, 3))


def root(site: str | None) -> str:
    return f"batches/site={site}" if site else "batches"


def folder(batch_id: str) -> str:
    site, day = _split(batch_id)
    return f"{root(site)}/date={day}/{batch_id}"


def key(batch_id: str, file: str) -> str:
    """The lake key of a file in a batch's folder."""
    return f"{folder(batch_id)}/{file}"


def next_batch_id(lake: Lake, batch_id: str) -> str:
    """The first free id after another, so that a correction takes its place in the order."""
    while lake.keys(folder(batch_id)) or batch_packs.locate(lake, [batch_id]):
        batch_id = f"{timestamp(time_of(batch_id) + _TICK)}-{stored_as(batch_id)}"
    return batch_id


def sites(lake: Lake) -> list[str]:
    """The names under which a batch lies, finished or not. Former names are among them."""
    folders = [*lake.folders(root(None)), *lake.folders(batch_packs.root(None))]
    return sorted({found.partition("/site=")[2] for found in folders} - {""})


def catalogue(lake: Lake, site: str | None = None, known: Collection[Batch] = ()) -> list[Batch]:
    """The batches of all sites, or of one by any name that it has had, oldest first.

    Those that are `known` from an earlier catalogue are read again only if their files changed.
    """
    names = renames.read(lake)
    wanted = [*renames.every_name(names, site)] if site else [None]
    found = [batch for name in wanted for batch in stored(lake, name, known)]
    for batch in found:
        batch.manifest.site = names.get(name := stored_as(batch.id), name)
    return sorted(found, key=lambda batch: batch.id)


def count(lake: Lake, site: str) -> int:
    """How many of a site's batches have landed. It reads no manifest."""
    ids: set[str] = set()
    for name in renames.every_name(renames.read(lake), site):
        ids.update(k.split("/")[-2] for k in lake.keys(root(name)) if k.endswith("/manifest.json"))
        for index in batch_packs.indexes(lake, lake.keys(batch_packs.root(name))).values():
            ids.update(index.batches)
    return len(ids)


def stored(lake: Lake, site: str | None, known: Collection[Batch] = ()) -> list[Batch]:
    """Those that lie under one name, or under any."""
    loose = lake.stamps(root(site))
    packed = lake.stamps(batch_packs.root(site))
    by_stamp = defaultdict(list)
    for batch in known:
        by_stamp[batch.stamp].append(batch)
    landed: dict[str, Batch] = {}
    for pack in batch_packs.among(packed):
        index = f"{pack}/{batch_packs.INDEX}"
        stamp = f"{index} {packed[index]}"
        landed |= {batch.id: batch for batch in by_stamp[stamp] or _unpack(lake, index, stamp)}
    files: dict[str, dict[str, str]] = defaultdict(dict)
    for found in [*loose, *packed]:
        parent, file = found.split("/")[-2:]
        files[parent][file] = found
    for batch_id, own in files.items():
        if "manifest.json" in own and batch_id not in landed:
            keys = [own[file] for file in ("manifest.json", "verdict.json") if file in own]
            stamp = " ".join([batch_id, *(loose[key] for key in keys)])
            landed[batch_id] = by_stamp[stamp][0] if by_stamp[stamp] else _read(lake, own, stamp)
    batches = [
        Batch(batch.manifest, batch.verdict, _decision(lake, files[batch_id]), stamp=batch.stamp)
        for batch_id, batch in sorted(landed.items())
    ]
    if misdated := _misdated(batches):
        batches = [replace(batch, misdated=batch.id in misdated) for batch in batches]
    successors = {
        old: batch.id
        for batch in batches
        if batch.status == "published"
        for old in batch.manifest.supersedes
    }
    return [replace(batch, superseded_by=successors.get(batch.id)) for batch in batches]


def is_ahead(manifest: Manifest) -> bool:
    return manifest.dated > datetime.now(UTC) + clock.SKEW


def _misdated(batches: list[Batch]) -> set[str]:
    """Those dated after now. When their day comes, the batches that landed since tell on them.

    Nothing is recorded, because it may be this machine's clock that is wrong.
    """
    found = {batch.id for batch in batches if is_ahead(batch.manifest)}
    by_site = defaultdict(list)
    for batch in sorted(batches, key=lambda batch: batch.manifest.number):
        if batch.id not in found and not batch.manifest.supersedes:
            by_site[stored_as(batch.id)].append(batch)
    for landed in by_site.values():
        ahead = clock.out_of_order([batch.manifest.dated for batch in landed])
        found.update(landed[n].id for n in ahead if landed[n].decision != "accept")
    return found | {b.id for b in batches if found.intersection(b.manifest.supersedes[:1])}


def _unpack(lake: Lake, index: str, stamp: str) -> list[Batch]:
    found = batch_packs.indexes(lake, [index]).values()
    return [
        Batch(
            Manifest(**e["manifest"]), e["verdict"] and Verdict(**e["verdict"]), None, stamp=stamp
        )
        for pack in found
        for e in pack.batches.values()
    ]


def _read(lake: Lake, files: dict[str, str], stamp: str) -> Batch:
    """From its files, which map names to keys."""
    verdict = _parse(lake, files["verdict.json"], Verdict) if "verdict.json" in files else None
    return Batch(_parse(lake, files["manifest.json"], Manifest), verdict, None, stamp=stamp)


def _decision(lake: Lake, files: dict[str, str]) -> Action | None:
    latest = max((file for file in files if file.startswith("decision-")), default=None)
    return lake.read_json(files[latest])["action"] if latest else None


def _parse(lake: Lake, key: str, model: type[Model]) -> Model:
    try:
        return model.model_validate_json(lake.read(key))
    except ValidationError as error:
        fix = "to have the batch judged again" if model is Verdict else "to give the batch up"
        advice = f"Restore it from a backup, or delete it {fix}."
        raise lake.damaged(key, f"it is not a {model.__name__.lower()}", advice) from error


def find(lake: Lake, batch_id: str) -> Batch:
    for batch in catalogue(lake, _split(batch_id)[0]):
        if batch.id == batch_id:
            return batch
    raise PricelakeError(f"There is no batch {batch_id}. `pricelake export batches` lists them.")


def decidable(lake: Lake, batch_id: str, action: Action) -> Batch:
    """The batch, if a user may decide that of it."""
    batch = find(lake, batch_id)
    is_early = action == "accept" and is_ahead(batch.manifest)
    if is_early or batch.status in ("failed", "superseded"):
        raise PricelakeError(f"Cannot {action} {batch_id}: it is {batch.status} ({batch.reason}).")
    return batch


def decide(lake: Lake, batch_id: str, action: Action) -> None:
    """Record that a user releases or withdraws a batch. The latest decision holds."""
    batch = decidable(lake, batch_id, action)
    if batch.status != {"accept": "published", "retract": "retracted"}[action]:
        decision = {"format": FORMAT, "action": action}
        beside = folder(batch_id)
        if batch_packs.locate(lake, [batch_id]):  # Its own folder may be being deleted.
            beside = f"{batch_packs.root(stored_as(batch_id))}/decisions/{batch_id}"
        stamp = timestamp_after([*lake.keys(folder(batch_id)), *lake.keys(beside)])
        lake.put_json(f"{beside}/decision-{stamp}.json", decision)
