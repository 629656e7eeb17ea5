"""A price file as named columns and rows, whatever its format."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from pricelake.core.tables.headers import recognised

HEADER_WITHIN = 50
"""Rows that are searched for the header."""


class Row(NamedTuple):
    line: int
    cells: Sequence[object]
    """One for each header, unless the row has a fault."""
    fault: str | None = None
    skipped: str | None = None
    """What kind of row it is, if it is no offer."""


@dataclass(frozen=True)
class Table:
    headers: Sequence[str]
    rows: Callable[[], Iterator[Row]]
    """Reads the file from its start each time that it is called."""
    notes: Sequence[str] = ()
    sheet: str | None = None
    extractor: str = "file"


class Header(NamedTuple):
    fields: int
    """How many of its names are known."""
    line: int
    names: list[str]


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def find_header(rows: Iterable[Row], columns: Mapping[str, str]) -> Header:
    """The row that names the most fields. Titles and export details above it name few or none."""
    found = [Header(0, 0, [])]
    for row in islice(rows, HEADER_WITHIN):
        names = ["" if cell is None else str(cell).strip() for cell in row.cells]
        while names and not names[-1]:
            names.pop()
        found.append(Header(recognised(names, columns), row.line, names))
    return max(found, key=header_rank)


def header_rank(header: Header) -> tuple[int, int]:
    # Where nothing is known, the widest row is the one to show in the error.
    return header.fields, 0 if header.fields else len(header.names)


def below(header: Header, rows: Iterable[Row]) -> Iterator[Row]:
    """The rows of data: not blank ones, and not the header again, as in files joined end to end."""
    width = len(header.names)
    for row in rows:
        cells = row.cells[:width]
        if row.line <= header.line or all(map(is_blank, row.cells)) or cells == header.names:
            continue
        if len(cells) < width or not all(map(is_blank, row.cells[width:])):
            fault = f"the row has {len(row.cells)} cells where the header has {width}"
            yield Row(row.line, row.cells, fault)
        else:
            yield Row(row.line, cells)
