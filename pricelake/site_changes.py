"""Editing, renaming and removing a site. All keep its history, and show after the next build."""

import logging
import re
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from pricelake.config import site_edits, yaml_file
from pricelake.config.site_files import (
    check_is_one_site,
    check_name_is_free,
    read_site,
    shop_files,
    site_files,
    stores_of,
)
from pricelake.config.sites import Site
from pricelake.config.stores import names_in
from pricelake.core import urls
from pricelake.core.errors import PricelakeError
from pricelake.expectations import suite_files
from pricelake.lake import (
    batches,
    catalogue,
    journal,
    lessons,
    renames,
    replies,
    shared_home,
    url_rules,
)
from pricelake.lake.batch_writer import BatchWriter
from pricelake.lake.batches import Batch
from pricelake.lake.home import Home
from pricelake.lake.lease import Lease
from pricelake.lake.storage import Lake
from pricelake.spiders.crawl import crawl_lease

logger = logging.getLogger(__name__)


def rename(home: Home, old: str, new: str, *, merge: bool = False) -> None:
    """The file may already have the new name, and may have been crawled under it.

    The name of a file with stores stands for all of them.
    """
    lake, files, shops = home.lake, site_files(home, [old]), shop_files(home)
    if _named(old).name == _named(new).name:
        raise PricelakeError("Give a new name that differs from the old one.")
    pairs = _renamed_stores(home, old, new)
    path = shops.get(old) if pairs else files.get(old)
    if path and new in files | shops:
        raise PricelakeError(f"Both {old} and {new} have a site file. Delete one of them first.")
    if not pairs:
        check_is_one_site(home, new)
    if path:
        _check_can_be_edited(path, list(pairs or [old]))
    is_store = bool(path and path.stem != old)
    if path and is_store and not re.fullmatch(rf"{re.escape(path.stem)}-[^\W_][\w-]*", new):
        raise PricelakeError(
            f"{old} is a store of {path.name}, so its name is {path.stem}-STORE. To rename all "
            f"its stores: pricelake site rename {path.stem} NEW_NAME"
        )
    for store in filter(files.__contains__, pairs.values() if path else ()):
        raise PricelakeError(f"There is already a site {store}. Choose another name.")
    pairs = pairs or {old: new}
    with Lease(lake, "rename"), ExitStack() as crawls:
        for name in {*pairs, *pairs.values()}:
            crawls.enter_context(crawl_lease(lake, _named(name).name))
        for former, now in [p for p in pairs.items() if _is_to_record(home, *p, merge=merge)]:
            _copy_learned(lake, former, now)
            renames.record(lake, former, now)
            lake.delete_folder(f"frontiers/site={former}")
        if path and is_store:
            site_edits.rename_store(home, path, old, new)
        elif path:
            path.rename(path.with_name(f"{new}{path.suffix}"))
        for former, now in (pairs | {old: new}).items():
            if not stores_of(home, former):  # Or that folder is still for all of them.
                suite_files.rename(home, former, now)
    for former, now in pairs.items():
        logger.info("Renamed %s to %s", former, now)
    shared_home.remind_to_push(home)


def _renamed_stores(home: Home, old: str, new: str) -> dict[str, str]:
    """If it is a file with stores that gets the new name, their old and new names."""
    if new not in site_files(home) and (stores := stores_of(home, old)):
        return {store: new + store.removeprefix(old) for store in stores}
    moved = {old + store.removeprefix(new): store for store in stores_of(home, new)}
    landed = {batch.manifest.site for batch in catalogue.read(home.lake)} if moved else ()
    return {one: moved[one] for one in moved if one in landed and one not in site_files(home)}


def _is_to_record(home: Home, old: str, new: str, *, merge: bool) -> bool:
    """It raises if the name may not be taken. A rename that was cut short is recorded already."""
    lake, files, names = home.lake, site_files(home), renames.read(home.lake)
    if names.get(new) != old and names.get(old) != new:
        renames.check_in_use(lake, new)
    if old in names:
        if old not in files and names[old] != new:
            renames.check_in_use(lake, old)
        return False
    landed = _landed(home, old)
    others = [] if new in names else catalogue.read(lake, new)
    if others and not (merge or (new in files and _is_same_site(lake, landed, others))):
        raise PricelakeError(
            f"{new} has a history of its own. If it is the same shop as {old}, add "
            "--merge, which cannot be undone. Otherwise choose another name."
        )
    return True


def _is_same_site(lake: Lake, old: list[Batch], new: list[Batch]) -> bool:
    """Two stores have one host too, but were crawled side by side."""
    if any(batch.manifest.shop and batch.id > new[0].id for batch in old):
        return False
    return bool(_hosts(lake, old) & _hosts(lake, new))


def remove(home: Home, name: str) -> None:
    """Delist a site's offers, and set its file aside. A shop's name stands for all its stores."""
    stores = stores_of(home, _named(name).name)
    # What it crawled before it had stores is a site of its own.
    has_history = name not in renames.read(home.lake) and catalogue.read(home.lake, name)
    if stores and (has_history or name in site_files(home)):
        logger.info("Its stores stay. To remove one: pricelake site remove %s", stores[0])
        stores = []
    names = stores or [name]
    if path := site_files(home, names).get(names[0]):
        _check_can_be_edited(path, names)
    with ExitStack() as crawls:
        for one in names:
            crawls.enter_context(crawl_lease(home.lake, one))
            _delist(home, one)
        while path := site_files(home).get(names[0]):
            if set(stores_of(home, path.stem)) - set(names):
                kept = site_edits.remove_store(home, path, name)
                logger.info("Took it out of %s. The file as it was is %s", path, kept)
            else:
                kept = path.replace(path.with_name(f"{path.name}.removed"))
                logger.info("Its site file is now %s", kept)
    logger.info("Removed %s. Its offers are delisted, and stay in history", ", ".join(names))
    shared_home.remind_to_push(home)


def _check_can_be_edited(path: Path, names: list[str]) -> None:
    """Or a site would be delisted and stay in a file, or the wrong one of two would go."""
    for name in names:
        check_name_is_free(path, name)
    if names != [path.stem] and names[0] not in names_in(path, yaml_file.read(path)):
        read_site(path, names[0])


def _delist(home: Home, name: str) -> None:
    """By an empty batch."""
    renames.check_in_use(home.lake, name)
    landed = _landed(home, name)
    scopes = {batch.manifest.scope for batch in landed}
    # A removal that was cut short may have left a scope out.
    last = {b.manifest.scope: b for b in landed if b.status not in batches.WITHDRAWN}
    done = {scope for scope in last if last[scope].manifest.kind == "removal"}
    published = [batch.manifest for batch in landed if batch.status == "published"]
    kept = {"shop", "country", "tax_included"}
    facts = published[-1].model_dump(include=kept) if published else {}
    for scope in sorted(scopes - done):
        writer = BatchWriter(home.lake, _named(name))
        writer.pass_gate()
        writer.commit(kind="removal", scope=scope, whole=False, complete=True, **facts)


def set_keys(home: Home, name: str, texts: Mapping[str, str]) -> None:
    """Each value is written as in the file, and an empty one removes its key."""
    changes = {key: yaml_file.parse_value(text) for key, text in texts.items()}
    if not (path := (shop_files(home) | site_files(home, [name])).get(name)):
        renames.check_in_use(home.lake, _named(name).name)
        if any(batch.manifest.kind == "crawl" for batch in _landed(home, name)):
            raise PricelakeError(f"{name} was crawled, and has no site file. Restore that first.")
        path, changes = home.sites / f"{name}.yaml", {"start_urls": [], **changes}
    site_edits.set_keys(home, path, changes, site=name)
    logger.info("Wrote %s", path)
    published = (b for b in catalogue.read(home.lake, name) if b.status == "published")
    stated = [b.manifest.tax_included for b in published if b.manifest.tax_included is not None]
    if stated and changes.get("tax_included") == (not stated[-1]):
        logger.warning("Its stored prices keep their tax basis. Import or crawl %s again.", name)
    shared_home.remind_to_push(home)


def _named(name: str) -> Site:
    return yaml_file.check("site", Site, {"name": name, "start_urls": []})


def _landed(home: Home, name: str) -> list[Batch]:
    if not (landed := catalogue.read(home.lake, name)) and name not in site_files(home):
        raise PricelakeError(f"There is no site {name}. `pricelake status` lists them.")
    return landed


def _hosts(lake: Lake, landed: list[Batch]) -> set[str]:
    """Those that the last published crawl asked."""
    crawls = [b.manifest for b in landed if b.status == "published" and b.manifest.kind == "crawl"]
    return {
        urls.site_of(row["url"])
        for one in crawls[-1:]
        for row in replies.rows(lake, one, "fetches")
    }


def _copy_learned(lake: Lake, old: str, new: str) -> None:
    """What was decided under the new name is newer, so it keeps the last word."""
    is_former = new in renames.read(lake)
    for module in (lessons, url_rules):
        source, target = (f"{module.FOLDER}/site={name}" for name in (old, new))
        if rows := list(journal.read(lake, source)):
            rows += [] if is_former else journal.read(lake, target)
            journal.append(lake, target, rows, module.SCHEMA)
    for key in lake.keys(f"frontiers/site={old}"):
        lake.put(key.replace(f"={old}/", f"={new}/", 1), lake.read(key))
