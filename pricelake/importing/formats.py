"""File formats. Each is a function from a path to a Table that streams its rows."""

import csv
import gzip
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from pricelake.core.errors import PricelakeError
from pricelake.core.tables.feeds import xml_table
from pricelake.core.tables.headers import MAX_COLUMNS
from pricelake.core.tables.table import Row, Table, below, find_header, header_rank

MAX_LINE = 1 << 20
DELIMITERS = ",;\t|"
_UNREADABLE = b"?"
"""No field is read from bytes."""


def open_table(path: Path, columns: Mapping[str, str]) -> Table:
    """`columns` is the user's mapping, which helps to find the header row."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in _FORMATS:
        raise PricelakeError(f"unknown kind of file. Save it as one of: {', '.join(_FORMATS)}.")
    table = _FORMATS[suffix](path, columns)
    if not table.headers:
        raise PricelakeError("it is empty. Export it again.")
    return table


@contextmanager
def file_errors(path: Path) -> Iterator[None]:
    """Turn what goes wrong in reading a file into an error that names it."""
    try:
        yield
    except PricelakeError as error:
        raise PricelakeError(f"{path}: {error}") from error
    except UnicodeDecodeError as error:
        raise PricelakeError(
            f'{path}: it is not UTF-8 text. Save it as UTF-8 (in Excel, "CSV UTF-8") or as xlsx.'
        ) from error
    except (OSError, EOFError, zlib.error, BadZipFile, SyntaxError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or error
        raise PricelakeError(
            f"{path}: cannot be read ({cause}). Check the path, or export the file again."
        ) from error


def _lines(path: Path) -> Iterator[str]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", newline="") as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE), ""), 1):
            if len(line) == MAX_LINE:
                raise PricelakeError(
                    f"line {number} is longer than the limit of {MAX_LINE:,} characters. "
                    "Write one offer a line."
                )
            yield line


def _csv_rows(path: Path, delimiter: str, *, strict: bool) -> Iterator[Row]:
    reader = csv.reader(_lines(path), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise PricelakeError(
            f'line {line} is not valid CSV ({error}). Close its quotes, and write a " inside '
            'quotes as "".'
        ) from error


def _csv(path: Path, columns: Mapping[str, str]) -> Table:
    headers = {
        delimiter: find_header(_csv_rows(path, delimiter, strict=False), columns)
        for delimiter in DELIMITERS
    }
    delimiter = max(headers, key=lambda each: header_rank(headers[each]))
    header = headers[delimiter]
    return Table(header.names, lambda: below(header, _csv_rows(path, delimiter, strict=True)))


def _json_objects(path: Path) -> Iterator[tuple[int, str, dict[str, Any] | None]]:
    for number, line in enumerate(_lines(path), 1):
        if line.strip():
            try:
                value = orjson.loads(line)
            except orjson.JSONDecodeError:
                value = None
            yield number, line.strip(), value if isinstance(value, dict) else None


def _json_lines(path: Path, _columns: Mapping[str, str]) -> Table:
    keys: dict[str, None] = {}
    for _, _, record in _json_objects(path):
        keys |= dict.fromkeys(record or ())
        if len(keys) > MAX_COLUMNS:
            break
    if not keys:
        raise PricelakeError("no line is a JSON object. Write one object a line (JSON Lines).")

    def rows() -> Iterator[Row]:
        for number, line, record in _json_objects(path):
            if record is None:
                yield Row(number, [line], "the line is not a JSON object")
            else:
                yield Row(number, [record.get(key) for key in keys])

    return Table(list(keys), rows)


def _parquet(path: Path, _columns: Mapping[str, str]) -> Table:
    def rows() -> Iterator[Row]:
        with pq.ParquetFile(path) as file:
            pieces = file.iter_batches(batch_size=2000)
            columns = (map(_values, piece.columns) for piece in pieces)
            records = (record for values in columns for record in zip(*values, strict=True))
            yield from (Row(number, record) for number, record in enumerate(records, 1))

    return Table(pq.read_schema(path).names, rows)


def _values(column: pa.Array) -> list[object]:
    if pa.types.is_float32(column.type):  # Widened directly, 1299.99 would be 1299.98999.
        column = column.cast(pa.string()).cast(pa.float64())
    try:
        return list(column.to_pylist())
    except (OverflowError, ValueError, LookupError):
        return [_value(cell) for cell in column]


def _value(cell: pa.Scalar) -> object:
    """A date beyond the calendar, or text that is not UTF-8, costs only its own cell."""
    try:
        return cell.as_py()
    except (OverflowError, ValueError, LookupError):
        return _UNREADABLE


def _xlsx(path: Path, columns: Mapping[str, str]) -> Table:
    from pricelake.importing.workbooks import read_workbook

    return read_workbook(path, columns)


def _feed(path: Path, _columns: Mapping[str, str]) -> Table:
    is_packed = path.suffix.lower() == ".gz"
    return xml_table(lambda: gzip.open(path) if is_packed else path.open("rb"))


_FORMATS: dict[str, Callable[[Path, Mapping[str, str]], Table]] = {
    ".csv": _csv,
    ".tsv": _csv,
    ".txt": _csv,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".parquet": _parquet,
    ".xlsx": _xlsx,
    ".xml": _feed,
    ".rss": _feed,
    ".atom": _feed,
}
