"""Narrow tests, of a whole column at once, for the cells that need no parser.

They hold no rule of their own. A cell that passes is one that core.tables would read just as it is
written, and any other is left to it. tests/importing/test_columns.py holds the two equal.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pricelake.core.check_digits import are_gtins
from pricelake.core.tables import rows
from pricelake.core.tables.headers import OWN_FIELDS
from pricelake.core.urls import PLAINLY_ABSOLUTE
from pricelake.importing.cells import Cells, Mask, mask
from pricelake.lake.schema import MONEY, TIME

# Printable characters that no neighbour among them can change: ASCII, Latin, Greek, Cyrillic,
# Hebrew, Arabic, dashes and quotes, kana, Han and Hangul.
_LETTER = "[!-~¡-¬®-˿Α-ΡΣ-ώЀ-ҁא-תء-ي‐-‧€™ぁ-ゖァ-ー一-鿿가-힣]"
_SIGNS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ$€£ "
_AS_ONES = bytes.maketrans(b"0123456789", b"1" * 10)
_DAY = r"(?:19|20)\d\d-\d\d-\d\d"
_CLOCK = r"[T ](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,6})?)?"
_UTC = r"(?:Z|\+00(?::00)?)"


class Plain(NamedTuple):
    values: pa.Array
    """NULL where the cell is not plain."""
    shapes: pa.Array | None = None
    """What else a parser would see in a plain cell: its sign and its decimal mark."""

    def keys(self, cells: Cells) -> tuple[pa.Array, pa.Array]:
        """By which cells are grouped: plain ones by their shape, and the others by their text."""
        is_plain = self.values.is_valid()
        return is_plain, pc.if_else(is_plain, self.shapes or "", cells.text)

    def only(self, where: Mask) -> "Plain":
        return self._replace(values=_only(self.values, where))


def of_field(field: str, cells: Cells) -> Plain:
    return _OF_FIELD.get(field, _none)(cells)


def filled(cells: Cells, header: str) -> Mask:
    """Cells that are surely neither blank nor their header again."""
    if cells.kind not in ("text", "integer"):
        return np.zeros(len(cells), bool)
    found = mask(pc.match_substring_regex(cells.text, f"^{_LETTER}"))
    return found & ~mask(pc.starts_with(cells.text, header)) if header else found


def amounts(cells: Cells) -> Plain:
    """Those above 0. Three decimals are left out, as in text they may be thousands."""
    if cells.kind == "text":
        sign = f"[{_SIGNS}]{{0,4}}"
        is_plain = cells.matches(rf"{sign}\d{{1,9}}(?:[.,](?:\d\d?|\d{{4}}))?{sign}")
    elif cells.kind in ("integer", "number"):
        is_plain = cells.matches(r"\d{1,9}(?:\.\d{1,4})?")
    else:
        return Plain(pa.nulls(len(cells), MONEY))
    text = _only(cells.text, is_plain)
    numbers = pc.replace_substring(pc.utf8_trim(text, _SIGNS), ",", ".").cast(MONEY)
    shapes = _shapes(text) if cells.kind == "text" else None
    return Plain(numbers, shapes).only(mask(pc.greater(numbers, pa.scalar(0, MONEY))))


def _shapes(text: pa.Array) -> pa.Array:
    """With each digit as a 1, which is several times as quick on the bytes as with a pattern."""
    valid, offsets, data = text.buffers()
    ones = pa.py_buffer(data.to_pybytes().translate(_AS_ONES))
    return pa.Array.from_buffers(text.type, len(text), [valid, offsets, ones], offset=text.offset)


def _texts(cells: Cells) -> Plain:
    """On one line with single spaces, and with nothing like an entity or a rounded number."""
    if cells.kind not in ("text", "integer"):
        return _none(cells)
    is_plain = cells.matches(f"{_LETTER}+(?: {_LETTER}+)*")
    is_plain &= mask(pc.greater(pc.utf8_length(cells.text), max(map(len, rows.EMPTY))))
    is_plain &= ~mask(pc.match_substring_regex(cells.text, r"&\S*;|E\+"))
    return Plain(_only(cells.text, is_plain))


def _urls(cells: Cells) -> Plain:
    return Plain(_only(cells.text, cells.matches(PLAINLY_ABSOLUTE)))


def _barcodes(cells: Cells) -> Plain:
    digits = _only(cells.text, cells.matches(r"\d{8}|\d{11,14}"))
    is_valid = are_gtins(digits.cast(pa.int64()).fill_null(0).to_numpy())
    return Plain(_only(pc.ascii_lpad(digits, 14, "0"), is_valid))


def _times(cells: Cells) -> Plain:
    """ISO 8601 in UTC."""
    text = _only(cells.text, cells.matches(f"{_DAY}(?:{_CLOCK}{_UTC}?)?"))
    try:
        naive = pc.replace_substring_regex(text, f"{_UTC}$", "").cast(pa.timestamp("us"))
    except pa.ArrowInvalid:  # There is no such day.
        return _none(cells)
    return Plain(naive.cast(TIME))


def _none(cells: Cells) -> Plain:
    return Plain(pa.nulls(len(cells)))


def _only(values: pa.Array, where: Mask) -> pa.Array:
    return values if where.all() else pc.if_else(where, values, pa.scalar(None, values.type))


_OF_FIELD: dict[str, Callable[[Cells], Plain]] = {
    **dict.fromkeys((*rows.PROSE, "sku", "mpn"), _texts),
    **dict.fromkeys((*rows.MONEY, *OWN_FIELDS), amounts),
    "url": _urls,
    "image_url": _urls,
    "gtin": _barcodes,
    "observed_at": _times,
}
