"""The catalogue: which batches have landed, and what users have decided of them."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from pricelake.core.errors import PricelakeError
from pricelake.lake import batch_packs, clock, renames
from pricelake.lake.batches import (
    TICK,
    Action,
    Batch,
    Manifest,
    Verdict,
    folder,
    root,
    split_id,
    stored_as,
    time_of,
    timestamp,
    timestamp_after,
)
from pricelake.lake.storage import FORMAT, Lake

Model = TypeVar("Model", bound=BaseModel)


def next_batch_id(lake: Lake, batch_id: str) -> str:
    """The first free id after another, so that a correction takes its place in the order."""
    while lake.keys(folder(batch_id)) or batch_packs.locate(lake, [batch_id]):
        batch_id = f"{timestamp(time_of(batch_id) + TICK)}-{stored_as(batch_id)}"
    return batch_id


def sites(lake: Lake) -> list[str]:
    """The names under which a batch lies, finished or not. Former names are among them."""
    folders = [*lake.folders(root(None)), *lake.folders(batch_packs.root(None))]
    return sorted({found.partition("/site=")[2] for found in folders} - {""})


def read(lake: Lake, site: str | None = None, known: Collection[Batch] = ()) -> list[Batch]:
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
            landed[batch_id] = by_stamp[stamp][0] if by_stamp[stamp] else _load(lake, own, stamp)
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


def _load(lake: Lake, files: dict[str, str], stamp: str) -> Batch:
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
    for batch in read(lake, split_id(batch_id)[0]):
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
