"""Where users' suites lie, and what is wrong with them."""

from collections.abc import Collection, Iterable
from pathlib import Path

from pricelake.config.site_files import shop_files, site_files
from pricelake.expectations import library
from pricelake.lake import renames
from pricelake.lake.home import Home

_JSON = "*.[jJ][sS][oO][nN]"


def of_site(home: Home, site: str) -> list[Path]:
    """A former name's folder counts too, as a worker may hear of a rename before the push."""
    names = renames.every_name(renames.read(home.lake), site)
    if path := site_files(home).get(site):  # A shop's folder holds for each of its stores.
        names = list(dict.fromkeys([*names, path.stem]))
    return _files([home.expectations, *(home.expectations / name for name in names)])


def mistakes(home: Home) -> list[str]:
    if not (paths := _files([home.expectations, *_folders(home)])):
        return []
    library.load()  # It takes seconds.
    from pricelake.expectations.user_suites import read_suites

    return read_suites(home, paths)[1]


def unused(home: Home, sites: Collection[str]) -> list[str]:
    """A line for each folder of suites that no site reads."""
    known = {*sites, *shop_files(home), *renames.read(home.lake)}
    strays = [folder for folder in _folders(home) if folder.name not in known]
    return [
        f"expectations/{folder.name}/ is not run: there is no site {folder.name}."
        for folder in strays
        if any(folder.rglob(_JSON))
    ] + [
        f"{path.relative_to(home.path)} is not run: move it up to expectations/{folder.name}/."
        for folder in _folders(home)
        if folder not in strays
        for path in sorted(folder.glob(f"[!.]*/**/{_JSON}"))
    ]


def rename(home: Home, old: str, new: str) -> None:
    """A file whose name is taken stays in the former name's folder, where it still counts."""
    source, target = home.expectations / old, home.expectations / new
    if source.is_dir():
        target.mkdir(exist_ok=True)
        for path in sorted(source.iterdir()):
            if not (target / path.name).exists():
                path.rename(target / path.name)
        if not any(source.iterdir()):
            source.rmdir()


def _folders(home: Home) -> list[Path]:
    return sorted(path for path in home.expectations.glob("[!.]*") if path.is_dir())


def _files(folders: Iterable[Path]) -> list[Path]:
    return [path for folder in folders for path in sorted(folder.glob(f"[!.]{_JSON}"))]
