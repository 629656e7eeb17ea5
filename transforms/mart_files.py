"""Our own marts, found by their files in marts/, and the order in which they are made.

A script comes after the marts that it names in a FROM or JOIN, and then after what its line
`-- depends_on: sql/own/items, view_decimals` lists, in that order: other scripts, and functions.
docs/architecture.md explains the lines `-- scope:`, `-- replaces:` and `-- layout:`.
"""

import re
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

_ROOT = Path(__file__).parent
_HEADER = re.compile(r"^-- (depends_on|scope|replaces|layout): (.+)", re.MULTILINE)
_PROSE = re.compile(r"--.*|'[^']*'")
_READ = re.compile(r"\b(?:FROM|JOIN)\s+(\w+)", re.IGNORECASE)
_CTE = re.compile(r"(\w+) AS (?:MATERIALIZED )?\(", re.IGNORECASE)
_STORED = re.compile(r"^CREATE (TABLE|VIEW) ((?:work\.)?\w+) AS([^;]*)", re.MULTILINE)
_ORDER = re.compile(r"\nORDER BY (.+)\Z")


class Table(NamedTuple):
    """One that a script stores in the warehouse."""

    name: str
    order: tuple[str, ...]
    """The terms of its last ORDER BY, such as `rank DESC`. Their columns tell its rows apart."""
    appends: bool = False
    """Whether new rows may go to its end, out of that order."""


class Script(NamedTuple):
    needs: list[str]
    tables: list[Table]
    views: list[str]
    is_by_product: bool
    replaces: str | None
    """The condition on a table's old rows whose place the script's rows take."""


class Order(NamedTuple):
    """Scripts and functions, each after all that it needs."""

    shared: list[str]
    """What makes the tables that the scripts of all products read."""
    by_product: list[str]
    whole: list[str]


@cache
def _marts(root: Path) -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in root.glob("marts/[!.]*.sql")))


MARTS = _marts(_ROOT)


@cache
def script(name: str, root: Path = _ROOT) -> Script:
    """A function, whose name has no folder, needs and stores nothing."""
    text = (root / f"{name}.sql").read_text(encoding="utf-8") if "/" in name else ""
    header, code = dict(_HEADER.findall(text)), _PROSE.sub("", text)
    read = set(_READ.findall(code)) - set(_CTE.findall(code))
    needs = [f"marts/{mart}" for mart in _marts(root) if mart in read]
    needs += header.get("depends_on", "").replace(",", " ").split()
    tables, views = [], []
    for kind, stored, query in _STORED.findall(code):
        if kind == "VIEW":
            views.append(stored)
        else:
            tables.append(Table(stored, tuple(_terms(query)), header.get("layout") == "append"))
    found = Script(needs, tables, views, header.get("scope") == "product", header.get("replaces"))
    if (found.is_by_product or found.replaces) and not all(table.order for table in tables):
        raise ValueError(f"Each table of {name}.sql must end in a line with its ORDER BY")
    return found


@cache
def build_order(root: Path = _ROOT) -> Order:
    """A script that only defines views and macros may be in both of the later lists."""
    paths = sorted([*root.glob("marts/[!.]*.sql"), *root.glob("sql/**/[!.]*.sql")])
    names = [path.relative_to(root).with_suffix("").as_posix() for path in paths]
    marts = [name for name in names if name.startswith("marts/")]
    local = [name for name in names if script(name, root).is_by_product]
    shared = _in_order([name for name in names if name == "sql/inputs/shared"], (), root)
    by_product = _in_order(local, shared, root)
    if spanning := [n for n in by_product if n not in local and script(n, root).tables]:
        raise ValueError(f"A script of one product needs {spanning[0]}, which spans products")
    return Order(shared, by_product, _in_order(marts, [*shared, *local], root))


def _in_order(wanted: list[str], done: Collection[str], root: Path) -> list[str]:
    order = list[str]()

    def add(step: str, waiting: tuple[str, ...]) -> None:
        if step in waiting:
            raise ValueError(f"These scripts need each other: {' -> '.join([*waiting, step])}")
        if step not in order and step not in done:
            for need in script(step, root).needs:
                if need != step:
                    add(need, (*waiting, step))
            order.append(step)

    for step in wanted:
        add(step, ())
    return order


def _terms(query: str) -> Iterator[str]:
    for terms in _ORDER.findall(query):
        yield from (term.strip().rpartition(".")[2] for term in terms.split(","))
