"""A table's rows as readings of offers."""

import html
import re
import reprlib
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from datetime import MAXYEAR, UTC, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import orjson

from pricelake.core import urls
from pricelake.core.availability import availability_in
from pricelake.core.barcodes import gtin14
from pricelake.core.currencies import currency_code, is_sign
from pricelake.core.errors import PricelakeError
from pricelake.core.item_details import condition_in, price_condition_in
from pricelake.core.offer import OFFER_FIELDS, Availability, Offer, Reading
from pricelake.core.quantities import pack_size
from pricelake.core.tables import amounts, dates, headers, words
from pricelake.core.tables.amounts import Amount
from pricelake.core.tables.conventions import Convention
from pricelake.core.tables.table import Row, Table
from pricelake.core.text import tidy

MONEY = ("price", "sale_price", "price_max", "list_price", "conditional_price", "shipping")
_NUMBERS = (*MONEY, "quantity", "min_order", "rating")
SALE_DATES = ("sale_starts", "sale_ends")
_DATES = ("observed_at", *SALE_DATES)
BY_CONVENTION = (*_NUMBERS, *_DATES)
"""The fields whose cells may read two ways."""
SIZE = ("quantity", "unit")
_REQUIRED = frozenset({"name", "sku", "price", "sale_price", "currency", *_DATES})
"""A row is no good without these. Any other cell that cannot be read is only dropped."""
EMPTY = frozenset({"", "-", "–", "—", "n/a", "nan", "nat", "null", "none"})
_ROUNDED_BY_A_SPREADSHEET = re.compile(r"\d[.,]\d+E\+\d\d")
PROSE = frozenset({"name", "brand", "category", "description", "variant", "seller"})
# Only with its semicolon: a browser would also read one into "Pen&notebook".
_ENTITY = re.compile(r"&(?:[a-zA-Z]\w{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_FROM_TEXT: dict[str, Callable[[str], object]] = {
    "sku": lambda text: None if _ROUNDED_BY_A_SPREADSHEET.fullmatch(text) else text,
    "url": urls.absolute,
    "image_url": urls.absolute,
    "gtin": lambda text: gtin14(text.removesuffix(".0").removeprefix("'")),
    "condition": condition_in,
    "price_condition": price_condition_in,
}


class RowReader:
    """Making one reads the whole table, to learn how its numbers and dates are written."""

    def __init__(
        self,
        table: Table,
        columns: dict[str, int],
        currency: str | None,
        locale: str | None,
        at: datetime | None = None,
    ) -> None:
        """`at` is the time of rows that give none, and decides which sales are on."""
        self._at = at or datetime.now(UTC)
        self._table, self._columns, self._locale = table, columns, locale
        self._default_currency = currency
        self._header_signs = {
            field: headers.currency_sign(table.headers[at]) for field, at in columns.items()
        }
        self._unread = frozenset(OFFER_FIELDS) - set(columns)
        if {"price", "sale_price"} & set(columns):
            self._unread -= {"price", "currency"}
        if {"price", "sale_price"} <= set(columns):
            self._unread -= {"list_price"}
        self._conventions = self._learn_conventions()
        self._dropped: Counter[str] = Counter()
        self._first_dropped: dict[str, str] = {}
        self._first_conflict: str | None = None

    def _learn_conventions(self) -> dict[str, Convention[Any]]:
        conventions: dict[str, Convention[Any]] = {}
        for field, at in self._columns.items():
            if field in BY_CONVENTION:
                usual = dates.date_order if field in _DATES else amounts.decimal_mark
                of_locale = usual(self._locale) if self._locale else None
                conventions[field] = Convention(self._table.headers[at], of_locale)
        if conventions.keys() >= set(SALE_DATES):
            conventions["sale_ends"].shown = conventions["sale_starts"].shown
        for row in self._table.rows() if conventions else ():
            for field, convention in () if row.fault or row.skipped else conventions.items():
                cell = row.cells[self._columns[field]]
                if not (field == "quantity" and _measure(cell)):
                    convention.see(self._meanings(field, cell), row.line, cell)
        for field, convention in conventions.items():
            if field not in SALE_DATES:
                convention.settle()
        return conventions

    def _meanings(self, field: str, cell: object) -> dict[str, Any]:
        if field in _DATES:
            return dates.meanings(cell, self._locale)
        return amounts.meanings(cell)

    def read(self, row: Row) -> tuple[Reading, datetime | None]:
        """The row's reading, and its time if it gives one."""
        if row.fault:
            raw = _json(list(row.cells))
            garbled = Reading(offer=Offer(), kind="row", extractor="file", fault=row.fault, raw=raw)
            return garbled, None
        cells = {field: row.cells[at] for field, at in self._columns.items()}
        values, unreadable, conflicts = self.priced(self.values(cells))
        faults = [
            f"{self._quote(row, field)} {conflicts.get(field, 'cannot be read')}"
            for field in unreadable
            if field in _REQUIRED
        ]
        if conflicts.keys() & _REQUIRED:
            self._first_conflict = self._first_conflict or f"line {row.line}: {'; '.join(faults)}"
        dropped = [] if faults else unreadable
        for field in dropped:
            self._dropped[field] += 1
            self._first_dropped.setdefault(field, f"line {row.line}: {self._quote(row, field)}")
        if self.lacks_currency(values) and not faults:
            raise PricelakeError(
                f"line {row.line}: the price has no currency. Give --currency, add a `currency` "
                "column, or set `currency` in the site file."
            )
        at = values.pop("observed_at", None)
        whole = zip(self._table.headers, row.cells, strict=True)
        return Reading(
            offer=Offer(**values),
            kind="row",
            extractor=self._table.extractor,
            unread=self.unread(values, dropped),
            fault="; ".join(faults) or None,
            raw=_json(dict(whole)) if faults or dropped else None,
        ), at

    def notes(self) -> list[str]:
        conflict = f"Some prices are in another currency than their row's ({self._first_conflict})."
        return [conflict] * bool(self._first_conflict) + [
            f"Dropped {field} from {count:,} row{'s' * (count > 1)}, where it cannot be read "
            f"(first at {self._first_dropped[field]})."
            for field, count in self._dropped.items()
        ]

    def values(self, cells: Mapping[str, object]) -> dict[str, Any]:
        """The filled cells' values by field. One that makes no sense is None.

        Each depends only on its own cell, but for the two of `SIZE`.
        """
        values: dict[str, Any] = {}
        for field, cell in cells.items():
            if field in PROSE and isinstance(cell, str):
                cell = _ENTITY.sub(lambda entity: html.unescape(entity[0]), cell)
            text = cell_text(cell)
            if text is None:
                values[field] = None
            elif text and (field == "name" or text.lower() not in EMPTY):
                values[field] = self._value(field, cell, text)
        sized = cells.get("quantity" if "quantity" in values else "unit")
        if size := _measure(sized):
            values["quantity"], values["unit"] = size
        return values

    def priced(self, values: dict[str, Any]) -> tuple[dict[str, Any], list[str], dict[str, str]]:
        """The values with the price to pay, the unreadable fields, and those of another currency.

        column_reader.py asks once for all rows that differ only in their amounts above 0, and agree
        on whether the sale price is the lower. Any other comparison must be added there.
        """
        self._end_sale(values)
        conflicts = self._price_in_currency(values)
        unreadable = [field for field, value in values.items() if value is None]
        values = {field: value for field, value in values.items() if value is not None}
        if sale_price := values.pop("sale_price", None):
            if "price" in values and values["price"] > sale_price:
                values.setdefault("list_price", values["price"])
            values["price"] = sale_price
        return values, unreadable, conflicts

    def lacks_currency(self, values: Mapping[str, Any]) -> bool:
        """A blank in a column of currencies is only one bad row, which validation will catch."""
        return bool(values.get("price")) and "currency" not in {*values, *self._columns}

    def unread(self, values: Mapping[str, Any], dropped: Iterable[str] = ()) -> frozenset[str]:
        return self._unread.union(dropped).difference(values.keys() & SIZE)

    def _end_sale(self, values: dict[str, Any]) -> None:
        """Take out the sale's dates, and its price too unless they cover the row's time."""
        at = values.get("observed_at") or self._at
        for field in SALE_DATES:
            if "sale_price" not in values:
                values.pop(field, None)
            elif values.get(field):
                is_on = {
                    day <= at if field == "sale_starts" else at < _end_of(day)
                    for day in values.pop(field)
                }
                if len(is_on) > 1:  # Only now does the order of day and month matter.
                    self._conventions[field].settle()
                if not any(is_on):
                    del values["sale_price"]
        if "sale_price" not in values:
            values.pop("sale_starts", None)

    def _value(self, field: str, cell: object, text: str) -> object:
        if field == "currency":
            sign = unicodedata.normalize("NFKC", text)
            return currency_code(sign, locale=self._locale, currency=self._default_currency)
        if field == "availability":
            return _stock(text, self._locale) or availability_in(text)
        if field in SALE_DATES:
            return self._conventions[field].possible(self._meanings(field, cell)) or None
        if field not in self._conventions:
            return _FROM_TEXT.get(field, str)(text)
        if field == "shipping" and text.lower() == "free":
            return Amount(Decimal(0))
        value = self._conventions[field].read(self._meanings(field, cell))
        if value is None or field in (*MONEY, "observed_at"):
            return value
        if value.sign or not 0 <= value.number < 10**9:
            return None
        if field == "min_order":
            return int(value.number) if value.number % 1 == 0 else None
        return float(value.number) if field == "rating" else value.number

    def _price_in_currency(self, values: dict[str, Any]) -> dict[str, str]:
        """Take the signs off the amounts, and say which contradict the row's currency."""
        stated, conflicts = values.get("currency"), {}
        for field in MONEY:
            if (amount := values.get(field)) is None:
                continue
            values[field] = amount.number
            if sign := amount.sign or self._header_signs[field]:
                header = currency_code(self._header_signs[field])
                code = amounts.currency_of(
                    sign, header or stated or self._default_currency, self._locale
                )
                if code and not stated and field in ("price", "sale_price", "conditional_price"):
                    stated = values["currency"] = code
                currency = stated or self._default_currency
                if not code or code != currency:
                    values[field] = None
                    if currency and (code or is_sign(sign)):
                        conflicts[field] = f"has the sign {sign}, but the currency is {currency}"
        if self._default_currency and any(values.get(field) for field in MONEY):
            values.setdefault("currency", self._default_currency)
        return conflicts

    def _quote(self, row: Row, field: str) -> str:
        at = self._columns[field]
        return f"{self._table.headers[at]:.40} {str(row.cells[at])!r:.60}"


def is_empty(cell: object) -> bool:
    return (text := cell_text(cell)) is not None and text.lower() in EMPTY


def cell_text(cell: object) -> str | None:
    """None for what is not one value, such as a list."""
    if isinstance(cell, list | dict | bytes):
        return None
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return "" if cell is None else tidy(unicodedata.normalize("NFC", str(cell))) or ""


def _measure(cell: object) -> tuple[Decimal, str] | None:
    """A quantity that is written with its unit, as in "1 l" or "6 x 330 ml"."""
    quantity, unit = pack_size(cell) if isinstance(cell, str) else (None, None)
    return (quantity, unit) if quantity and unit else None


def _end_of(last: datetime) -> datetime:
    """A sale lasts through its last day, unless that has a time."""
    return last + timedelta(days=last.time() == time() and last.year < MAXYEAR)


def _stock(text: str, locale: str | None) -> Availability | None:
    """A count, a yes or a no, which under a header about stock needs no other word."""
    if count := re.fullmatch(r"(?:> ?)?(-?\d{1,12})(?:[.,]0+)?\+?", text):
        is_there: bool | None = int(count[1]) > 0 or text.startswith(">")
    else:
        is_there = words.yes_or_no(text, locale)
    return None if is_there is None else "in_stock" if is_there else "out_of_stock"


def _json(cells: object) -> str:
    try:
        return orjson.dumps(cells, default=str).decode()
    except orjson.JSONEncodeError:  # A number too long for it, or lists too deep.
        return orjson.dumps(reprlib.repr(cells)).decode()
