"""The files of HOME/spiders/, as far as they can be known without running them."""

import ast
from contextlib import suppress
from pathlib import Path

from pricelake.config.home import HomeFolder
from pricelake.config.site_files import read_site, site_files
from pricelake.core.errors import PricelakeError

EXTRACTOR = "spider"
"""That of each observation that a user's spider makes."""


def naming(home: HomeFolder, name: str) -> list[Path]:
    """The files that may define the spider of this name. Its crawl imports no others."""
    quoted = f'"{name}"'.encode(), f"'{name}'".encode()
    found = [
        path
        for path in _python_files(home)
        if path.stem == name or any(map(_source(path).__contains__, quoted))
    ]
    if not found:
        raise missing(home, name)
    return found


def missing(home: HomeFolder, name: str) -> PricelakeError:
    return PricelakeError(
        f'No file of {home.spiders} has a scrapy.Spider with `name = "{name}"`. '
        "Add one, or correct `spider` in the site file."
    )


def check(path: Path) -> None:
    try:
        module = ast.parse(_source(path), path.name)
    except (SyntaxError, ValueError, RecursionError) as error:
        raise PricelakeError(f"{path} is not valid Python: {error}. Fix or remove it.") from None
    for statement in module.body:
        call = statement.value if isinstance(statement, ast.Assign | ast.Expr) else None
        if isinstance(call, ast.Call) and "CrawlerProcess" in ast.unparse(call.func):
            raise PricelakeError(
                f"{path}, line {statement.lineno}: it starts a crawl when it is imported. "
                'Move that under `if __name__ == "__main__":`.'
            )


def named_by_sites(home: HomeFolder) -> dict[str, str]:
    """By site, the name of its spider."""
    named = {}
    for site, path in site_files(home).items():
        with suppress(PricelakeError):  # Whoever reads the site says so.
            if spider := read_site(path, site).spider:
                named[site] = spider
    return named


def mistakes(home: HomeFolder) -> list[str]:
    found = []
    for path in _python_files(home):
        try:
            check(path)
        except PricelakeError as error:
            found.append(str(error))
    for site, name in named_by_sites(home).items():
        try:
            naming(home, name)
        except PricelakeError as error:
            found.append(f"{site}: {error}")
    return found


def _python_files(home: HomeFolder) -> list[Path]:
    """Editors' hidden copies are left out, and so is a hidden folder such as .venv."""
    return [
        path
        for path in sorted(home.spiders.rglob("*.py"))
        if not any(part.startswith(".") for part in path.relative_to(home.spiders).parts)
    ]


def _source(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:  # It then names no spider, and stops no other.
        return b""
