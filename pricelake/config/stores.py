"""The key `stores`: which sites a file describes, and what each takes from the rest of the file.

A file without it is one site, named as the file. With it, each store is the site FILE-STORE.
"""

import json
import re
from functools import lru_cache
from pathlib import Path
from typing import Any, NoReturn

from pricelake.config import yaml_file
from pricelake.config.yaml_file import Mistake, Mistakes, Section
from pricelake.core.errors import PricelakeError

Keys = dict[str, Any]

MAX_STORES = 200
OF_THE_FILE = ("throttle", "public_hosts", "stores")
"""No store has its own."""
BY_NAME = ("headers", "cookies", "secrets", "functions", "fields", "spider_args", "scrapy_settings")
"""A store's are added to the file's. Each of its other keys replaces the file's."""
_HOLDS_FOR = {
    # A store at another address must not read the first one's prices, or pay 4.95 in crowns.
    "start_urls": ("pages", "bulk_url"),
    "currency": ("shipping",),
    "country": ("tax_rate",),
}
"""A store that differs from the file in one of these does not take what goes with it."""
_EXAMPLE = "Write `stores: {berlin: {cookies: {store: '12'}}}`."


def listed(path: Path, content: Keys) -> dict[str, Any]:
    """By the name of its site, each store's key under `stores`."""
    stores = content.get("stores") or {}
    if not isinstance(stores, dict):
        _refuse(path, content, [], f"give each store's name and its keys. {_EXAMPLE}")
    if len(stores) > MAX_STORES:
        _refuse(path, content, [], f"a file may list up to {MAX_STORES}.")
    names = {f"{path.stem}-{key}": key for key in stores}
    for key in stores:
        if not (
            yaml_file.is_as_typed(stores, key) and re.fullmatch(r"[A-Za-z0-9][\w-]*", str(key))
        ):
            why = "a name has letters, digits, '-' and '_'. Put quotes around one such as 007."
            _refuse(path, content, [key], why)
    if len(set(map(str.lower, names))) < len(stores):
        _refuse(path, content, [], "two have the same name, but for capitals. Rename one.")
    return names


def names_in(path: Path, raw: bytes) -> list[str]:
    """The sites of a file. One whose stores cannot be told stands under its own name."""
    text = raw.decode(json.detect_encoding(raw), "replace")
    # Reading YAML is slow, and this is asked of every file.
    return list(_store_names(path, raw) if "stores" in text else ()) or [path.stem]


@lru_cache(maxsize=32)
def _store_names(path: Path, raw: bytes) -> tuple[str, ...]:
    try:
        return tuple(listed(path, yaml_file.parse(path, raw, Section)))
    except PricelakeError:
        return ()


def shared_keys(content: Keys) -> Keys:
    return yaml_file.overlaid(content, {}, without=["stores"])


def own_keys(content: Keys, store: object) -> Keys:
    own = content["stores"][store]
    return own if isinstance(own, dict) else {}


def check_own_keys(path: Path, content: Keys, store: object) -> None:
    if not isinstance(content["stores"][store], dict | None):
        _refuse(path, content, [store], f"it takes keys of its own. {_EXAMPLE}")
    for key in own_keys(content, store).keys() & OF_THE_FILE:
        why = "all stores share this. Move it to the top level of the file."
        _refuse(path, content, [store, key], why)


def keys_of(content: Keys, store: object) -> Keys:
    """As a file for that store alone would have them."""
    own, left_out = own_keys(content, store), ["stores"]
    for key, others in _HOLDS_FOR.items():
        stated = content.get(key) or (key == "start_urls" and key in own)
        if stated and own.get(key) and str(own[key]).lower() != str(stated).lower():
            left_out += others
    keys = yaml_file.overlaid(content, own, without=left_out)
    for key in BY_NAME:
        if isinstance(own.get(key), dict) and isinstance(shared := content.get(key) or {}, dict):
            fold = str.lower if key == "headers" else str
            replaced = {fold(str(name)) for name in own[key]}
            stale = [name for name in shared if fold(str(name)) in replaced]
            keys[key] = yaml_file.overlaid(shared, own[key], without=stale)
            for name in [name for name in own[key] if own[key][name] is None]:
                del keys[key][name]
    return keys


def takes_from_file(content: Keys, store: object, key: str) -> bool:
    """Whether a store's `start_urls` or `pages` are those that the file gives all stores."""
    return own_keys(content, store).keys().isdisjoint({key, "start_urls"})


def _refuse(path: Path, content: Keys, under: list[object], why: str) -> NoReturn:
    steps = ["stores", *under]
    mistake = Mistake(f"{'.'.join(map(str, steps)):.80}: {why}", yaml_file.line_of(content, steps))
    raise Mistakes(f"{path}: {mistake.text}", [mistake])
