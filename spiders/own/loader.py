"""Imports a user's spider. That changes `sys.path`, so only a subprocess does it."""

import json
import subprocess
import sys
import traceback
from contextlib import redirect_stdout
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from scrapy import Spider

from pricelake.config import spider_files
from pricelake.config.home import HomeFolder
from pricelake.core.errors import PricelakeError

PACKAGE = "spiders"
CHECK_SECONDS = 120


def load(home: HomeFolder, name: str) -> type[Spider]:
    """A file that cannot be imported is a mistake only if no other has the spider."""
    _make_importable(home.spiders)
    found: list[tuple[Path, type[Spider]]] = []
    broken: list[str] = []
    for path in spider_files.naming(home, name):
        try:
            module = _import(home, path)
        except PricelakeError as error:
            broken.append(str(error))
            continue
        found += [
            (path, kind)
            for kind in vars(module).values()
            if isinstance(kind, type) and issubclass(kind, Spider)
            if kind.__module__ == module.__name__ and vars(kind).get("name") == name
        ]
    if len(found := list(dict.fromkeys(found))) > 1:
        both = " and ".join(f"{kind.__name__} in {path}" for path, kind in found)
        raise PricelakeError(f"The spiders {both} have the same name, {name}. Rename one.")
    if not found:
        raise PricelakeError("\n".join(broken)) if broken else spider_files.missing(home, name)
    return found[0][1]


def described(home: HomeFolder, error: BaseException) -> str:
    """An exception, with the last line of the user's own that it passed."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).is_relative_to(home.spiders)]
    what = " ".join(f"{type(error).__name__}: {error}".split())[:300].rstrip(".: ")
    if not own:
        return what
    return f"{what} ({Path(own[-1].filename).relative_to(home.path)}, line {own[-1].lineno})"


def mistakes(home: HomeFolder) -> list[str]:
    """Those of the files, or else what stops the sites' spiders from being imported."""
    names = sorted(set(spider_files.named_by_sites(home).values()))
    if (found := spider_files.mistakes(home)) or not names:
        return found
    command = [sys.executable, "-P", "-m", __name__, str(home.path), *names]
    try:
        ended = subprocess.run(command, capture_output=True, check=True, timeout=CHECK_SECONDS)
    except subprocess.SubprocessError:
        return [f"Importing the files of {home.spiders} crashed, or took over {CHECK_SECONDS} s."]
    return list(json.loads(ended.stdout.splitlines()[-1]))


def _make_importable(folder: Path) -> None:
    """So that `import items`, `from .items import` and `from myproject.items import` all work."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # Last, so that a file such as html.py hides no library.
        sys.modules[PACKAGE] = package = ModuleType(PACKAGE)
        package.__path__ = [str(folder)]
        sys.dont_write_bytecode = True


def _import(home: HomeFolder, path: Path) -> ModuleType:
    spider_files.check(path)
    parts = path.relative_to(home.spiders).with_suffix("").parts
    try:
        module = import_module(".".join(parts if parts[1:] else (PACKAGE, *parts)))
    except (Exception, SystemExit) as error:
        raise PricelakeError(f"{path} cannot be loaded: {described(home, error)}.") from None
    # A setting that names `items.Cleaner` must get the classes that the spider has, not copies.
    for name, loaded in list(sys.modules.items()):
        package, _, bare = name.rpartition(".")
        is_sibling = package == PACKAGE and bare not in sys.modules
        if is_sibling and (spec := find_spec(bare)) and spec.origin == loaded.__file__:
            sys.modules[bare] = loaded
    return module


def _main() -> None:
    home, found = HomeFolder(sys.argv[1]), []
    for name in sys.argv[2:]:
        try:
            with redirect_stdout(sys.stderr):
                load(home, name)
        except PricelakeError as error:
            found.append(str(error))
    print(json.dumps(found))


if __name__ == "__main__":
    _main()
