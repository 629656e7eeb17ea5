"""Writing a site's file, so that no edit is lost to another that is made at the same time."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from pathlib import Path

from filelock import BaseFileLock, FileLock

from pricelake.config import proxy_passwords, site_guard, stores, yaml_file
from pricelake.config.home import HomeFolder
from pricelake.config.site_files import sites_in
from pricelake.config.site_guard import Role
from pricelake.config.sites import Site
from pricelake.core.errors import PricelakeError


class Changed(PricelakeError):
    """What is about to be replaced is no longer what the user saw."""


def text_of(path: Path) -> str:
    """As a person edits it in the web pages, which show no proxy's password."""
    return proxy_passwords.masked(_whole_text(path))


def _whole_text(path: Path) -> str:
    """Whatever its encoding and line ends."""
    raw = yaml_file.read(path)
    if len(raw) > yaml_file.MAX_BYTES:
        raise PricelakeError(f"{path.name} is over the limit of {yaml_file.MAX_BYTES >> 10} KB.")
    return raw.decode(json.detect_encoding(raw), "replace").replace("\r\n", "\n")


def version_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def check_unchanged(path: Path, version: str | None) -> None:
    if (version_of(text_of(path)) if path.exists() else None) != version:
        raise Changed(f"{path.name} has changed since you opened it, so nothing was saved.")


def save(home: HomeFolder, path: Path, text: str, role: Role, version: str | None) -> None:
    """Replace the text that has this `version`. With None, the file must be new."""
    with _lock(home):
        check_unchanged(path, version)
        text = _with_password(path, text) if version else text
        yaml_file.write(path, site_guard.checked(home, path, text, role))


def _with_password(path: Path, text: str) -> str:
    """The reverse of `text_of`. The password may not go to another key, which might show it."""
    if (whole := proxy_passwords.restored(text, _whole_text(path))) != text:
        shown = Path(path.name)
        typed, meant = (yaml_file.parse(shown, one.encode(), Site) for one in (text, whole))
        if _less_proxies(shown, typed) != _less_proxies(shown, meant):
            raise PricelakeError(f"{shown}: leave the line with the proxy's password as it was.")
    return whole


def _less_proxies(path: Path, content: stores.Keys) -> list[stores.Keys]:
    each = (stores.keys_of(content, store) for store in stores.listed(path, content).values())
    return [keys | {"proxy": None} for keys in (stores.shared_keys(content), *each)]


def set_keys(
    home: HomeFolder,
    path: Path,
    changes: Mapping[str, object],
    role: Role | None = None,
    *,
    site: str | None = None,
) -> None:
    """As `yaml_file.edit`. Without a role, as in a shell, anything may be set.

    If `site` is one of the file's stores, they are set for that store, as far as they can be.
    """
    with _lock(home):
        raw = yaml_file.read(path) if path.exists() else b""
        text = yaml_file.edited(path, raw, _placed(path, raw, changes, site))
        sites_in(path, text.encode())
        yaml_file.write(path, site_guard.checked(home, path, text, role) if role else text)


def _placed(
    path: Path, raw: bytes, changes: Mapping[str, object], site: str | None
) -> dict[tuple[object, ...], object]:
    content: stores.Keys = yaml_file.parse(path, raw, Site)
    listed, placed = stores.listed(path, content), dict[tuple[object, ...], object]()
    for dotted, value in changes.items():
        key, *inner = dotted.split(".")
        under = ("stores", listed[site]) if site in listed and key not in stores.OF_THE_FILE else ()
        if under and inner and key not in (*stores.BY_NAME, *stores.own_keys(content, under[1])):
            # The store's section replaces the file's, so it begins as a copy.
            shared = stores.keys_of(content, under[1]).get(key)
            placed.setdefault((*under, key), dict(shared) if isinstance(shared, dict) else {})
        placed[*under, key, *inner] = value
    return placed


def holder_of(path: Path, site: str, key: str) -> str:
    """The `site` to give `set_keys` so that a URL joins the `start_urls` or `pages` it reads."""
    content = yaml_file.parse(path, yaml_file.read(path), Site) if site != path.stem else {}
    listed = stores.listed(path, content)
    return (
        path.stem if site in listed and stores.takes_from_file(content, listed[site], key) else site
    )


def rename_store(home: HomeFolder, path: Path, old: str, new: str) -> None:
    with _lock(home):
        store = stores.listed(path, yaml_file.parse(path, raw := yaml_file.read(path), Site))[old]
        key = new.removeprefix(f"{path.stem}-")
        yaml_file.write(path, yaml_file.with_key_renamed(raw, "stores", store, key))


def remove_store(home: HomeFolder, path: Path, name: str) -> Path:
    """Take it out of the file, and return a copy of the file as it was."""
    with _lock(home):
        store = stores.listed(path, yaml_file.parse(path, raw := yaml_file.read(path), Site))[name]
        kept = Path(shutil.copy(path, path.with_name(f"{path.name}.{store}.removed")))
        yaml_file.write(path, yaml_file.edited(path, raw, {("stores", store): None}))
    return kept


def _lock(home: HomeFolder) -> BaseFileLock:
    return FileLock(home.path / ".sites.lock")
