"""Writing a site's file, so that no edit is lost to another that is made at the same time."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from filelock import BaseFileLock, FileLock

from pricelake.config import proxy_passwords, site_guard, yaml_file
from pricelake.config.home import HomeFolder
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
        if typed | {"proxy": None} != meant | {"proxy": None}:
            raise PricelakeError(f"{shown}: leave the line with the proxy's password as it was.")
    return whole


def set_keys(
    home: HomeFolder, path: Path, changes: Mapping[str, object], role: Role | None = None
) -> None:
    """As `yaml_file.edit`. Without a role, as in a shell, anything may be set."""
    with _lock(home):
        raw = yaml_file.read(path) if path.exists() else b""
        text = yaml_file.edited(path, raw, Site, changes, name=path.stem)
        yaml_file.write(path, site_guard.checked(home, path, text, role) if role else text)


def _lock(home: HomeFolder) -> BaseFileLock:
    return FileLock(home.path / ".sites.lock")
