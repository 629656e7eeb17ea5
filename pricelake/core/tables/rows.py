"""A table's rows as readings of offers."""

import html
import re
import reprlib
import unicodedata
from collections import Counter
from collections.abc import Callable
from datetime import datetime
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
from pricelake.core.tables import amounts, dates, headers
from pricelake.core.tables.amounts import Amount
from pricelake.core.tables.conventions import Convention
from pricelake.core.tables.table import Row, Table
from pricelake.core.text import tidy

_MONEY = ("price", "sale_price", "price_max", "list_price", "conditional_price", "shipping")
_NUMBERS = (*_MONEY, "quantity", "min_order", "rating")
_REQUIRED = frozenset({"name", "sku", "price", "sale_price", "currency", "observed_at"})
"""A row is no good without these. Any other cell that cannot be read is only dropped."""
_EMPTY = frozenset({"", "-", "–", "—", "n/a", "nan", "nat", "null", "none"})
_TOTALS = re.compile(r"(grand |sub-? ?)?totals?:?|(gesamt)?summe:?|gesamt:?", re.IGNORECASE)
_ROUNDED_BY_A_SPREADSHEET = re.compile(r"\d[.,]\d+E\+\d\d")
_PROSE = frozenset({"name", "brand", "category", "description", "variant", "seller"})
# Only with its semicolon: a browser would also read one into "Pen&notebook".
_ENTITY = re.compile(r"&(?:[a-zA-Z]\w{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_FROM_TEXT: dict[str, Callable[[str], object]] = {
    "sku": lambda text: None if _ROUNDED_BY_A_SPREADSHEET.fullmatch(text) else text,
    "url": urls.absolute,
    "image_url": urls.absolute,
    "gtin": lambda text: gtin14(text.removesuffix(".0").removeprefix("'")),
    "availability": lambda text: _stock(text) or availability_in(text),
    "condition": condition_in,
    "price_condition": price_condition_in,
}


class RowReader:
    """Making one reads the whole table, to learn how its numbers and dates are written."""

    def __init__(
        self, table: Table, columns: dict[str, int], currency: str | None, locale: str | None
    ) -> None:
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

    def _learn_conventions(self) -> dict[str, Convention[Any]]:
        conventions: dict[str, Convention[Any]] = {}
        for field, at in self._columns.items():
            if field in (*_NUMBERS, "observed_at"):
                usual = dates.date_order if field == "observed_at" else amounts.decimal_mark
                of_locale = usual(self._locale) if self._locale else None
                conventions[field] = Convention(self._table.headers[at], of_locale)
        for row in self._table.rows() if conventions else ():
            for field, convention in () if row.fault else conventions.items():
                cell = row.cells[self._columns[field]]
                convention.see(self._meanings(field, cell), row.line, cell)
        for convention in conventions.values():
            convention.settle()
        return conventions

    def _meanings(self, field: str, cell: object) -> dict[str, Any]:
        if field == "observed_at":
            return dates.meanings(cell, self._locale)
        return amounts.meanings(cell)

    def read(self, row: Row) -> tuple[Reading, datetime | None]:
        """The row's reading, and its time if it gives one."""
        if row.fault:
            raw = _json(list(row.cells))
            garbled = Reading(offer=Offer(), kind="row", extractor="file", fault=row.fault, raw=raw)
            return garbled, None
        values, unreadable = self._values(row)
        faults = [self._quote(row, f) + " cannot be read" for f in unreadable if f in _REQUIRED]
        if _TOTALS.fullmatch(values.get("name", "")) and not values.keys() & {"sku", "url", "gtin"}:
            faults.append("a row of totals")
        dropped = [] if faults else unreadable
        for field in dropped:
            self._dropped[field] += 1
            self._first_dropped.setdefault(field, f"line {row.line}: {self._quote(row, field)}")
        if sale_price := values.pop("sale_price", None):
            if values.get("price", 0) > sale_price:
                values.setdefault("list_price", values["price"])
            values["price"] = sale_price
        # A blank in a column of currencies is one bad row, which validation will catch.
        has_currency = "currency" in values or "currency" in self._columns
        if values.get("price") and not has_currency and not faults:
            raise PricelakeError(
                f"line {row.line}: the price has no currency. Give --currency, add a `currency` "
                "column, or set `currency` in the site file."
            )
        at = values.pop("observed_at", None)
        cells = zip(self._table.headers, row.cells, strict=True)
        return Reading(
            offer=Offer(**values),
            kind="row",
            extractor="file",
            unread=self._unread.union(dropped),
            fault="; ".join(faults) or None,
            raw=_json(dict(cells)) if faults or dropped else None,
        ), at

    def notes(self) -> list[str]:
        return [
            f"Dropped {field} from {count:,} row{'s' * (count > 1)}, where it cannot be read "
            f"(first at {self._first_dropped[field]})."
            for field, count in self._dropped.items()
        ]

    def _values(self, row: Row) -> tuple[dict[str, Any], list[str]]:
        """The filled cells' values by field, and the fields whose cells make no sense."""
        values: dict[str, Any] = {}
        for field, at in self._columns.items():
            cell = row.cells[at]
            if field in _PROSE and isinstance(cell, str):
                cell = _ENTITY.sub(lambda entity: html.unescape(entity[0]), cell)
            text = _text(cell)
            if text is None:
                values[field] = None
            elif text and (field == "name" or text.lower() not in _EMPTY):
                values[field] = self._value(field, cell, text)
        self._price_in_currency(values)
        unreadable = [field for field, value in values.items() if value is None]
        return {field: value for field, value in values.items() if value is not None}, unreadable

    def _value(self, field: str, cell: object, text: str) -> object:
        if field == "currency":
            sign = unicodedata.normalize("NFKC", text)
            return currency_code(sign, locale=self._locale, currency=self._default_currency)
        if field not in self._conventions:
            return _FROM_TEXT.get(field, str)(text)
        if field == "shipping" and text.lower() == "free":
            return Amount(Decimal(0))
        value = self._conventions[field].read(self._meanings(field, cell))
        if value is None or field in (*_MONEY, "observed_at"):
            return value
        if value.sign or not 0 <= value.number < 10**9:
            return None
        if field == "min_order":
            return int(value.number) if value.number % 1 == 0 else None
        return float(value.number) if field == "rating" else value.number

    def _price_in_currency(self, values: dict[str, Any]) -> None:
        """Take the signs off the amounts. One in another currency than the row's is unreadable."""
        stated = values.get("currency")
        for field in _MONEY:
            if (amount := values.get(field)) is None:
                continue
            values[field] = amount.number
            if sign := amount.sign or self._header_signs[field]:
                header = currency_code(self._header_signs[field])
                code = self._currency_of(sign, header or stated or self._default_currency)
                if code and not stated and field in ("price", "sale_price"):
                    stated = values["currency"] = code
                if not code or code != (stated or self._default_currency):
                    values[field] = None
        if self._default_currency and any(values.get(field) for field in _MONEY):
            values.setdefault("currency", self._default_currency)

    def _currency_of(self, sign: str, hint: str | None) -> str | None:
        """What "€", "US $" or "$ CAD" stands for. Other words ("from", "/kg") stand for none."""
        symbol, _, code = sign.rpartition(" ")
        if is_sign(symbol) and is_sign(code):
            sign, hint = symbol, currency_code(code)
        if not is_sign(sign, locale=self._locale, currency=hint):
            sign = sign.upper() if sign.upper() == hint else ""
        found = currency_code(sign, locale=self._locale, currency=hint)
        if sign and not found and not hint:
            raise PricelakeError(f"{sign!r} stands for several currencies. Give --currency.")
        return found

    def _quote(self, row: Row, field: str) -> str:
        at = self._columns[field]
        return f"{self._table.headers[at]:.40} {str(row.cells[at])!r:.60}"


def _text(cell: object) -> str | None:
    """None for what is not one value, such as a list."""
    if isinstance(cell, list | dict | bytes):
        return None
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return "" if cell is None else tidy(unicodedata.normalize("NFC", str(cell))) or ""


def _stock(text: str) -> Availability | None:
    """A count, a yes or a no, which under a header about stock needs no other word."""
    if re.fullmatch(r"-\d+|0+|no?|false|nein|non", text, re.IGNORECASE):
        return "out_of_stock"
    if re.fullmatch(r"\d+\+?|y(es)?|true|ja|oui|s[ií]", text, re.IGNORECASE):
        return "in_stock"
    return None


def _json(cells: object) -> str:
    try:
        return orjson.dumps(cells, default=str).decode()
    except orjson.JSONEncodeError:  # A number too long for it, or lists too deep.
        return orjson.dumps(reprlib.repr(cells)).decode()
