"""File formats. Each is a function from a path to Tables that stream their rows."""

import csv
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import orjson
import pyarrow as pa
import pyarrow.parquet as pq
from lxml import etree

from pricelake.core.errors import PricelakeError
from pricelake.core.tables.feeds import is_feed, tabbed_table, xml_table
from pricelake.core.tables.headers import MAX_COLUMNS
from pricelake.core.tables.table import Row, Table, below, find_header, header_rank
from pricelake.importing.options import Options
from pricelake.importing.text_files import encoding_of, lines, notes_on, unpacked

DELIMITERS = ",;\t|"
_UNREADABLE = b"?"
"""No field is read from bytes."""


def open_tables(path: Path, options: Options) -> list[Table]:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in _FORMATS:
        raise PricelakeError(f"unknown kind of file. Save it as one of: {', '.join(_FORMATS)}.")
    if options.sheets and suffix != ".xlsx":
        raise PricelakeError("only a workbook has sheets. Leave out --sheet.")
    tables = _FORMATS[suffix](path, options)
    if not any(table.headers for table in tables):
        raise PricelakeError("it is empty. Export it again.")
    return tables


@contextmanager
def file_errors(path: Path) -> Iterator[None]:
    """Turn what goes wrong in reading a file into an error that names it."""
    try:
        yield
    except PricelakeError as error:
        raise PricelakeError(f"{path}: {error}") from error
    except (
        OSError,
        EOFError,
        UnicodeError,
        zlib.error,
        BadZipFile,
        SyntaxError,
        pa.ArrowException,
    ) as error:
        cause = getattr(error, "strerror", None) or error
        raise PricelakeError(
            f"{path}: cannot be read ({cause}). Check the path, or export the file again."
        ) from error


def _csv_rows(text: Iterator[str], delimiter: str, *, strict: bool) -> Iterator[Row]:
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=strict)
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


def _csv(path: Path, options: Options) -> list[Table]:
    encoding = encoding_of(path, options)
    if is_feed(next(lines(path, encoding), "").split("\t")):
        feed = tabbed_table(lambda: lines(path, encoding))
        return [replace(feed, notes=[*feed.notes, *notes_on(path, encoding, options)])]
    headers = {
        each: find_header(_csv_rows(lines(path, encoding), each, strict=False), options.columns)
        for each in DELIMITERS
    }
    delimiter = max(headers, key=lambda each: header_rank(headers[each]))
    header = headers[delimiter]

    def rows() -> Iterator[Row]:
        return below(header, _csv_rows(lines(path, encoding), delimiter, strict=True))

    return [Table(header.names, rows, notes_on(path, encoding, options))]


def _json_objects(path: Path, encoding: str) -> Iterator[tuple[int, str, dict[str, Any] | None]]:
    for number, line in enumerate(lines(path, encoding), 1):
        if line.strip():
            try:
                value = orjson.loads(line)
            except orjson.JSONDecodeError:
                value = None
            yield number, line.strip(), value if isinstance(value, dict) else None


def _json_lines(path: Path, options: Options) -> list[Table]:
    encoding = encoding_of(path, options)
    keys: dict[str, None] = {}
    for _, _, record in _json_objects(path, encoding):
        keys |= dict.fromkeys(record or ())
        if len(keys) > MAX_COLUMNS:
            break
    if not keys:
        raise PricelakeError("no line is a JSON object. Write one object a line (JSON Lines).")

    def rows() -> Iterator[Row]:
        for number, line, record in _json_objects(path, encoding):
            if record is None:
                yield Row(number, [line], "the line is not a JSON object")
            else:
                yield Row(number, [record.get(key) for key in keys])

    return [Table(list(keys), rows, notes_on(path, encoding, options))]


def _parquet(path: Path, _options: Options) -> list[Table]:
    def rows() -> Iterator[Row]:
        with pq.ParquetFile(path) as file:
            pieces = file.iter_batches(batch_size=2000)
            columns = (map(_values, piece.columns) for piece in pieces)
            records = (record for values in columns for record in zip(*values, strict=True))
            yield from (Row(number, record) for number, record in enumerate(records, 1))

    return [Table(pq.read_schema(path).names, rows)]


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


def _xlsx(path: Path, options: Options) -> list[Table]:
    from pricelake.importing.workbooks import read_workbook

    return read_workbook(path, options)


def _feed(path: Path, _options: Options) -> list[Table]:
    table = xml_table(lambda: unpacked(path))
    if next(table.rows(), None) is None:
        with unpacked(path) as file:
            _, root = next(etree.iterparse(file, events=("start",), resolve_entities=False))
        if (kind := root.tag.rpartition("}")[2]) not in ("rss", "feed", "RDF"):
            raise PricelakeError(
                f"it is XML of the kind <{kind:.60}>, and not a Google Merchant feed. "
                "Export it as such a feed, or as CSV."
            )
    return [table]


_FORMATS: dict[str, Callable[[Path, Options], list[Table]]] = {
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
