"""Rows laid out in a workbook. Text is written as text, and only an http(s) URL is a link."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from itertools import chain, groupby, islice
from pathlib import Path
from textwrap import wrap
from typing import Any

from babel.numbers import get_currency_precision
from duckdb import DuckDBPyRelation
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_rowcol_to_cell

from pricelake.core.errors import PricelakeError
from pricelake.lake.scratch import scratch_folder

# Excel's limits. Past them it repairs a file, refuses it, or rounds a number.
MAX_ROWS = (1 << 20) - 1
MAX_COLUMNS = 1 << 14
MAX_LINKS = 65_530
_MAX_NUMBER = 10**15
_LINK = re.compile(r"https?://[^\s\"<>\x00-\x1f\ufffe\uffff]{1,2000}")

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NUMBER_FORMATS: dict[type, str] = {
    int: "0",
    Decimal: "#,##0.00##",
    date: "yyyy-mm-dd",
    datetime: "yyyy-mm-dd hh:mm",
}
_NAVY = "#1F3864"
_WRAPPED: dict[str, object] = {"text_wrap": True, "valign": "top"}
_STYLES: dict[str, dict[str, object]] = {
    "plain": {},
    "link": {"font_color": "#0563C1", "underline": 1},
    "heading": {"bold": True, "font_size": 14, "font_color": _NAVY},
    "note": {"font_color": "#595959"} | _WRAPPED,
    "header": {"bold": True, "font_color": "white", "bg_color": _NAVY, "text_wrap": True},
    ">": {"bg_color": "#FCE4D6"},
    "<": {"bg_color": "#E2EFDA"},
}
_MAX_WIDTH = 50
_MIN_AMOUNT_WIDTH = 10
"""A later row may have a larger amount, which Excel would show as ###."""
_PADDING = 3
"""Room for the filter's button."""
_LINE_HEIGHT = 15
_A4 = 9
_ROWS_AT_ONCE = 1000


@dataclass(frozen=True)
class Sheet:
    """A table. In a workbook, those that follow each other with one title share a worksheet."""

    title: str
    rows: DuckDBPyRelation
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The columns that have a drop-down."""
    heading: str = ""
    note: str = ""
    formats: Mapping[str, str] = field(default_factory=dict)
    """Excel's number formats, by column."""
    currency: str = ""
    """The column that gives the currency of a row's decimals."""
    links: Mapping[str, str] = field(default_factory=dict)
    """For a column, the one that holds its URL, which is not shown itself."""
    stand_ins: Mapping[str, str] = field(default_factory=dict)
    """For a column, the one whose text is shown where it has no value, and not otherwise."""
    compared: Mapping[str, tuple[str | int, str | int]] = field(default_factory=dict)
    """For a column, two columns or numbers. It is red where the first is greater, green if less."""
    frozen_columns: int = 0
    sideways: bool = False
    """Whether its one row is shown as a list of names and values."""


def save(sheets: Sequence[Sheet], path: Path, footer: str = "") -> None:
    with scratch_folder() as scratch:
        book = Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})

        @cache
        def style(name: str, number: str = "General", align: str = "") -> Any:
            place = {"align": align, "indent": int(align == "left")}  # Off the number before it.
            return book.add_format({"num_format": number} | place | _STYLES[name])

        for title, tables in groupby(sheets, lambda sheet: sheet.title):
            _Worksheet(book.add_worksheet(title[:31]), style).fill(list(tables), footer)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


class _Table:
    """A sheet's rows as they are read, of which the first decide the widths."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.at = sheet, {name: n for n, name in enumerate(sheet.rows.columns)}
        hidden = {*sheet.links.values(), *sheet.stand_ins.values()}
        self.shown = [(n, name) for n, name in enumerate(sheet.rows.columns) if name not in hidden]
        rows = self._read()
        self.sample = list(islice(rows, _ROWS_AT_ONCE))
        self.rows = chain(self.sample, rows)

    def _read(self) -> Iterator[tuple[Any, ...]]:
        for part in self.sheet.rows.to_arrow_reader(_ROWS_AT_ONCE):
            try:
                columns = [column.to_pylist() for column in part]
            except OverflowError as error:
                raise PricelakeError(
                    f"{self.sheet.title} has a date that a sheet cannot hold, such as infinity. "
                    "Write CSV."
                ) from error
            yield from zip(*columns, strict=True)

    def align(self, column: int, name: str) -> str:
        is_numeric = any(isinstance(r[column], int | float | Decimal | date) for r in self.sample)
        return "right" if is_numeric or name in self.sheet.stand_ins else "left"

    def widths(self) -> Iterator[int]:
        if self.sheet.sideways:
            yield max(len(name) for _, name in self.shown)
            yield max(_width(self.sample[0][n]) for n, _ in self.shown)
            return
        for n, name in self.shown:
            # Under a heading, a header may take two lines.
            header = wrap(name, len(name) // 2 + 3, break_long_words=False, break_on_hyphens=False)
            texts = [*self.sheet.choices.get(name, ()), *(header if self.sheet.heading else [name])]
            values = (self.value(row, n, name) for row in self.sample)
            yield max([*map(len, texts), *map(_width, values)], default=0)

    def value(self, row: tuple[Any, ...], column: int, name: str) -> Any:
        if row[column] is None and name in self.sheet.stand_ins:
            return row[self.at[self.sheet.stand_ins[name]]]
        return row[column]


def _width(value: object) -> int:
    if isinstance(value, datetime):
        return len(_NUMBER_FORMATS[datetime])
    if isinstance(value, float | Decimal):
        return max(len(f"{value:,.2f}"), _MIN_AMOUNT_WIDTH)
    if isinstance(value, int):
        return len(f"{value:,}") + 2
    return len(str(value or ""))


@cache
def _money_format(currency: str) -> str:
    """With the currency's decimals, and with more for an amount that those would round away."""
    decimals = get_currency_precision(currency)
    return f"[<1]0.00##;#,##0{'.' * bool(decimals)}{'0' * decimals}"


class _Worksheet:
    def __init__(self, page: Any, style: Any) -> None:
        self._page, self._style = page, style
        self._line = self._links = 0
        self._widths: dict[int, int] = {}

    def fill(self, sheets: list[Sheet], footer: str) -> None:
        page, tables = self._page, [_Table(sheet) for sheet in sheets]
        for table in tables:
            for column, width in enumerate(table.widths()):
                width = min(width + _PADDING, _MAX_WIDTH)
                self._widths[column] = max(width, self._widths.get(column, 0))
        if sheets[0].heading:
            while sum(self._widths.values()) < 2 * _MAX_WIDTH:  # Room for a note.
                self._widths[len(self._widths)] = 10
        for column, width in self._widths.items():
            page.set_column(column, column, width)
        for table in tables:
            self._introduce(table.sheet)
            if table.sheet.sideways:
                self._list(table)
            elif table.sample or not table.sheet.heading:
                self._grid(table, is_alone=len(tables) == 1)
            self._line += 1
        if len(tables) > 1:
            page.hide_gridlines(2)
        page.set_landscape()
        page.set_paper(_A4)
        page.set_margins(0.4, 0.4, 0.5, 0.7)
        page.fit_to_pages(-(-sum(self._widths.values()) // 300), 0)
        page.set_footer(f"&L{footer}&C&A&RPage &P of &N")
        page.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})

    def _introduce(self, sheet: Sheet) -> None:
        if sheet.heading:
            self._page.write_string(self._line, 0, sheet.heading, self._style("heading"))
            self._line += 1
        if sheet.note:
            room, last = 0, -1
            while last + 1 in self._widths and room < 3 * _MAX_WIDTH:
                room += self._widths[last := last + 1]
            lines = sum(len(wrap(part, room)) for part in sheet.note.splitlines())
            self._page.set_row(self._line, lines * _LINE_HEIGHT + 6)
            self._page.merge_range(self._line, 0, self._line, last, "", self._style("note"))
            self._page.write_string(self._line, 0, sheet.note, self._style("note"))
            self._line += 1

    def _list(self, table: _Table) -> None:
        for n, name in table.shown:
            if (value := table.sample[0][n]) is not None:
                self._cell(0, name)
                self._cell(1, value, table.sheet.formats.get(name))
                self._line += 1

    def _grid(self, table: _Table, is_alone: bool) -> None:
        page, sheet, header = self._page, table.sheet, self._line
        page.set_row(header, _LINE_HEIGHT * (2 if sheet.heading else 1) + 2)
        for column, (n, name) in enumerate(table.shown):
            style = self._style("header", "@", table.align(n, name))
            page.write_string(header, column, name, style)
        columns = [
            (n, name, table.at[sheet.links[name]] if name in sheet.links else n)
            for n, name in table.shown
        ]
        currency = table.at.get(sheet.currency) if sheet.currency else None
        for row in table.rows:
            self._line += 1
            money = _money_format(row[currency]) if currency is not None and row[currency] else None
            for column, (n, name, link) in enumerate(columns):
                if (value := table.value(row, n, name)) is not None:
                    form = sheet.formats.get(name) or (money if type(value) is Decimal else None)
                    self._cell(
                        column, value, form, row[link], "right" if row[n] is None else "left"
                    )
        self._mark(table, header + 1)
        if is_alone:
            page.autofilter(header, 0, self._line, len(columns) - 1)
            page.freeze_panes(header + 1, sheet.frozen_columns)
            page.repeat_rows(header)
        self._line += 1

    def _mark(self, table: _Table, first: int) -> None:
        places = {name: column for column, (_, name) in enumerate(table.shown)}
        for name, column in places.items():
            if choices := table.sheet.choices.get(name):
                rule = {"validate": "list", "source": list(choices), "show_error": False}
                self._page.data_validation(first, column, MAX_ROWS, column, rule)
            if pair := table.sheet.compared.get(name):
                a, b = (
                    xl_rowcol_to_cell(first, places[one]) if isinstance(one, str) else one
                    for one in pair
                )
                for sign in "><":
                    test = f"=AND(COUNT({a},{b})=2,{a}{sign}{b})"
                    colour = {"type": "formula", "criteria": test, "format": self._style(sign)}
                    self._page.conditional_format(first, column, self._line, column, colour)

    def _cell(
        self,
        column: int,
        value: object,
        number: str | None = None,
        url: object = None,
        align: str = "left",
    ) -> None:
        page, line, style = self._page, self._line, "plain"
        if isinstance(url, str) and self._links < MAX_LINKS and _LINK.fullmatch(url):
            page.write_url(line, column, url)  # The value then takes the place of its text.
            self._links, style = self._links + 1, "link"
        number = number or _NUMBER_FORMATS.get(type(value), "General")
        if isinstance(value, bool):
            page.write_boolean(line, column, value)
        elif isinstance(value, int | float | Decimal) and -_MAX_NUMBER < value < _MAX_NUMBER:
            page.write_number(line, column, value, self._style(style, number))
        elif isinstance(value, date) and value.year >= 1900 and not getattr(value, "tzinfo", None):
            page.write_datetime(line, column, value, self._style(style, number))
        else:
            text = _NOT_IN_XML.sub("", str(value))
            page.write_string(line, column, text, self._style(style, "@", align))
