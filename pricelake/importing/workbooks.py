"""xlsx workbooks, where a cell's format can carry part of its meaning."""

import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import openpyxl

from pricelake.core.errors import PricelakeError
from pricelake.core.tables.amounts import Amount
from pricelake.core.tables.table import HEADER_WITHIN, Row, Table, below, find_header, header_rank

MAX_UNPACKED = 1 << 30
MAX_ROWS = 1 << 20
_SIGN_IN_FORMAT = re.compile(r'\[\$([^\]-]+)|" ?([A-Z]{3}) ?"|(?<!\[)([A-Z]{0,2}[$£¥₠-₿])')


def read_workbook(path: Path, columns: Mapping[str, str]) -> Table:
    """The visible sheet whose header names the most fields."""
    with _opened(path) as workbook:
        sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
        headers = {sheet.title: find_header(_rows(sheet, 0), columns) for sheet in sheets}
    if not headers:
        raise PricelakeError("it has no visible sheet. Unhide the one with the prices.")
    title = max(headers, key=lambda each: header_rank(headers[each]))
    header = headers[title]

    def rows() -> Iterator[Row]:
        with _opened(path) as workbook:
            yield from below(header, _rows(workbook[title], len(header.names)))

    others = ", ".join(repr(each) for each in headers if each != title)
    return Table(header.names, rows, [f"Read sheet {title!r}, not {others}."] if others else [])


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
                raise PricelakeError(f"it unpacks to over {MAX_UNPACKED >> 30} GB. Save it as CSV.")
        with warnings.catch_warnings(action="ignore"):  # About styles and other decoration.
            workbook = openpyxl.load_workbook(path, read_only=True, data_only=True)
        with closing(workbook):
            yield workbook
    except (PricelakeError, OSError, BadZipFile):
        raise
    except Exception as error:  # Damage gives almost any kind, and only once its row is read.
        raise PricelakeError(f"it is not an xlsx workbook ({error}). Save it again.") from error


def _rows(sheet: Any, width: int) -> Iterator[Row]:
    """Rows cut or padded to `width`, unless that is 0. Notes beside a table shift no cell."""
    sheet.reset_dimensions()  # Some writers state too small a size, which would hide rows.
    last = None
    for line, cells in enumerate(sheet.iter_rows(max_col=width or None), 1):
        if line > MAX_ROWS:
            raise PricelakeError(f"a sheet has more than {MAX_ROWS:,} rows. Save it as CSV.")
        if cells is not last or line <= HEADER_WITHIN:  # A gap is one blank row, over and over.
            yield Row(line, [_value(cell) for cell in cells])
        last = cells


def _value(cell: Any) -> object:
    if type(cell.value) not in (int, float):
        return cell.value
    if re.fullmatch("00+", cell.number_format) and isinstance(cell.value, int):
        return str(cell.value).zfill(len(cell.number_format))
    if sign := _SIGN_IN_FORMAT.search(cell.number_format):
        return Amount(Decimal(str(cell.value)), next(filter(None, sign.groups())))
    return cell.value
