"""Which sites a home's files describe, and how each is read from its file."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from pricelake.config import stores, yaml_file
from pricelake.config.home import HomeFolder
from pricelake.config.sites import Site, Store
from pricelake.config.store_urls import store_urls
from pricelake.config.yaml_file import Mistakes
from pricelake.core.errors import PricelakeError


def shop_files(home: HomeFolder) -> dict[str, Path]:
    """Each file, by its own name. Editors' hidden copies are left out."""
    paths = sorted([*home.sites.glob("*.yml"), *home.sites.glob("*.yaml")], reverse=True)
    return dict(sorted({p.stem: p for p in paths if not p.name.startswith(".")}.items()))


def site_files(home: HomeFolder, known: Iterable[str] = ()) -> dict[str, Path]:
    """Each site's file, by the site's name. A shop's stores are in their file's order.

    A mistake can hide a file's stores. Those among the `known` sites then still have that file.
    """
    files, known = shop_files(home), set(known)
    found = {name: path for path in files.values() for name in _names_in(path)}
    for name in sorted(known - found.keys()):
        for stem in filter(files.__contains__, _stems(name)[:-1]):
            if _may_hide(files[stem], name):
                found[name] = files[stem]
                if stem not in known:
                    found.pop(stem, None)
    return found


def stores_of(home: HomeFolder, name: str) -> list[str]:
    """The sites of the file that has this name, if it lists stores."""
    path = shop_files(home).get(name)
    return [site for site in _names_in(path) if site != name] if path else []


def check_is_one_site(home: HomeFolder, name: str) -> None:
    if (sites := stores_of(home, name)) and name not in site_files(home):
        raise _has_stores(name, sites)


def read_site(path: Path, name: str | None = None) -> Site:
    """The file's site of that name, which is by default the file's own."""
    site = _site_in(path, _content(path, yaml_file.read(path)), name or path.stem)
    check_name_is_free(path, site.name)
    return site


def sites_in(path: Path, raw: bytes) -> dict[str, Site]:
    """All the sites of a file that holds `raw`. `path` is only for their names and the errors."""
    content = _content(path, raw)
    names = stores.listed(path, content) or [path.stem]
    return {name: _site_in(path, content, name) for name in names}


def check_name_is_free(path: Path, name: str) -> None:
    """Neither of two files is preferred, as the site's history may be that of the other."""
    for stem in set(_stems(name)) - {path.stem}:
        others = (path.with_name(stem + suffix) for suffix in (".yaml", ".yml"))
        if (other := next(filter(Path.exists, others), None)) and name in _names_in(other):
            both = " and ".join(sorted([path.name, other.name]))
            raise PricelakeError(f"{both} both describe the site {name}. Rename a store or a file.")


def load_site(home: HomeFolder, name: str) -> Site:
    if path := site_files(home, [name]).get(name):
        return read_site(path, name)
    check_is_one_site(home, name)
    files = site_files(home)
    known = f"The sites are: {', '.join(files)}." if files else "`pricelake add URL` adds one."
    raise PricelakeError(f"There is no site file {home.sites / name}.yaml. {known}")


def site_or_default(home: HomeFolder, name: str) -> Site:
    """A site that is only imported needs no file."""
    if path := site_files(home, [name]).get(name):
        return read_site(path, name)
    return yaml_file.check("site", Site, {"name": name, "start_urls": []})


@lru_cache(maxsize=4)
def _content(path: Path, raw: bytes) -> stores.Keys:
    """Kept, as each of a file's stores is read in turn. It must not be changed."""
    return yaml_file.parse(path, raw, Site)


def _site_in(path: Path, content: stores.Keys, name: str) -> Site:
    listed, shared = stores.listed(path, content), stores.shared_keys(content)
    shared["name"] = path.stem
    if not listed:
        return yaml_file.check(str(path), Site, shared)
    if name not in listed:
        raise _has_stores(path.stem, listed)
    stores.check_own_keys(path, content, store := listed[name])
    (keys := stores.keys_of(content, store)).update(name=name, shop=path.stem)
    try:
        site = yaml_file.check(f"{path}, store {store}", Store, keys)
    except Mistakes as of_store:
        try:
            yaml_file.check(str(path), Site, shared)
        except Mistakes as of_file:  # Told in the same words for every store, it is shown once.
            if set(of_store.each) == set(of_file.each):
                raise of_file from None
        raise
    own = store_urls(content, store)
    return site.model_copy(update={"exclude": [*site.exclude, *own.elsewhere], "own_urls": own})


def _has_stores(name: str, sites: Iterable[str]) -> PricelakeError:
    return PricelakeError(f"{name} lists stores, and each is a site. Name one: {', '.join(sites)}.")


def _names_in(path: Path) -> list[str]:
    try:
        return stores.names_in(path, yaml_file.read(path))
    except PricelakeError:
        return [path.stem]


def _stems(name: str) -> list[str]:
    """The names of the files that could describe a site, its own last."""
    return [name[: dash.start()] for dash in re.finditer("(?<=.)-", name)] + [name]


def _may_hide(path: Path, name: str) -> bool:
    raw = b""
    try:
        sites_in(path, raw := yaml_file.read(path))
    except PricelakeError:
        return not raw or name.removeprefix(f"{path.stem}-").encode() in raw.replace(b"\0", b"")
    return False
