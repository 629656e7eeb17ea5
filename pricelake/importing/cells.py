"""Columns of cells, and groups of rows that are alike, so that Python reads one row of each."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Positions = NDArray[np.intp]
Kind = Literal["text", "integer", "number", "time", "other"]

_UNREADABLE = b"?"
"""No field is read from bytes."""
_KINDS: dict[Callable[[pa.DataType], bool], Kind] = {
    pa.types.is_string: "text",
    pa.types.is_integer: "integer",
    pa.types.is_float64: "number",
    pa.types.is_decimal: "number",
    pa.types.is_date32: "time",
    pa.types.is_timestamp: "time",
    pa.types.is_boolean: "other",
}


class Groups(NamedTuple):
    numbers: Positions
    """Each row's group."""
    firsts: Positions
    """Each group's first row."""

    def spread(self, values: Sequence[object], of_type: pa.DataType) -> pa.Array:
        """A value for each row, from one for each group."""
        return pa.array(values, of_type).take(self.numbers)

    def where(self, answers: Sequence[object]) -> Mask:
        return np.array(answers, bool)[self.numbers]


def grouped(*keys: Any) -> Groups:
    """The rows that agree in all of these Arrow or NumPy arrays."""
    numbers, count = _numbered(keys[0])
    for key in keys[1:]:
        within, size = _numbered(key)
        if size > 1:
            numbers, count = _numbered(numbers * size + within)
    firsts = np.full(count, len(numbers), np.intp)
    np.minimum.at(firsts, numbers, np.arange(len(numbers)))
    return Groups(numbers, firsts)


def _numbered(key: Any) -> tuple[Positions, int]:
    encoded = pc.dictionary_encode(key, null_encoding="encode")
    return encoded.indices.to_numpy().astype(np.intp), len(encoded.dictionary)


def mask(answers: pa.Array) -> Mask:
    """NULL is no."""
    found: Mask = answers.fill_null(False).to_numpy(zero_copy_only=False)
    return found


class Cells:
    """Part of a column, as Arrow read it or as Python objects."""

    def __init__(self, cells: pa.Array | Sequence[object]) -> None:
        self._cells: Any = cells

    def __len__(self) -> int:
        return len(self._cells)

    @property
    def kind(self) -> Kind:
        return self._written[0]

    @property
    def text(self) -> pa.Array:
        """Each cell written out, so that only equal cells have the same text. Times are in UTC."""
        return self._written[1]

    def at(self, positions: Positions) -> list[object]:
        if not isinstance(self._cells, pa.Array):
            return [self._cells[position] for position in positions.tolist()]
        if any(is_of(self._cells.type) for is_of in _KINDS):
            with suppress(OverflowError, ValueError, LookupError):
                return list(self._cells.take(positions).to_pylist())
        return [_value(self._cells[position]) for position in positions.tolist()]

    def matches(self, pattern: str) -> Mask:
        """Whether each cell's whole text fits an RE2 pattern."""
        return mask(pc.match_substring_regex(self.text, f"^(?:{pattern})$"))

    def where(self, test: Callable[[object], object], among: Mask) -> Mask:
        """Those of some cells that pass a test, which is run once for each distinct one."""
        found, positions = np.zeros(len(self), bool), np.flatnonzero(among)
        if len(positions):
            groups = grouped(self.text.take(positions))
            cells = self.at(positions[groups.firsts])
            found[positions] = groups.where([bool(test(cell)) for cell in cells])
        return found

    @cached_property
    def _written(self) -> tuple[Kind, pa.Array]:
        cells = self._cells
        if isinstance(cells, pa.Array):
            if kind := next((kind for is_of, kind in _KINDS.items() if is_of(cells.type)), None):
                with suppress(pa.ArrowInvalid):  # Text that is not UTF-8, or a time too fine.
                    cells.validate(full=True)
                    is_time = pa.types.is_timestamp(cells.type)
                    return kind, (cells.cast("timestamp[us]") if is_time else cells).cast("string")
            cells = self.at(np.arange(len(cells)))
        types = set(map(type, cells)) - {type(None)}
        if types <= {str}:
            with suppress(UnicodeEncodeError):
                return "text", pa.array(cells, pa.string())
        texts = [
            None if cell is None else f"[{number}" if isinstance(cell, list | dict) else repr(cell)
            for number, cell in enumerate(cells)
        ]
        kind = "integer" if types == {int} else "number" if types <= {int, float} else "other"
        return kind, pa.array(texts, pa.string())


def _value(cell: pa.Scalar) -> object:
    """A date beyond the calendar, or text that is not UTF-8, costs only its own cell."""
    try:
        return cell.as_py()
    except (OverflowError, ValueError, LookupError):
        return _UNREADABLE
