"""File formats. Each is a function from a path to Tables that stream their rows."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.parquet as pq
from lxml import etree

from pricelake.core.errors import PricelakeError
from pricelake.core.tables.feeds import xml_table
from pricelake.core.tables.headers import MAX_COLUMNS
from pricelake.core.tables.table import Row, Table
from pricelake.importing import chunks
from pricelake.importing.cells import Cells
from pricelake.importing.chunks import Chunk, ChunkedRows
from pricelake.importing.csv_files import read_csv
from pricelake.importing.options import Options
from pricelake.importing.text_files import encoding_of, lines, notes_on, unpacked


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
    def read() -> Iterator[Chunk]:
        line = 1
        for rows in _parquet_batches(path):
            yield Chunk(np.arange(len(rows)) + line, [*map(Cells, rows.columns)])
            line += len(rows)

    return [Table(pq.read_schema(path).names, ChunkedRows(read))]


def _parquet_batches(path: Path) -> Iterator[pa.RecordBatch]:
    """They are read in small pieces, since a file does not tell how large its rows unpack."""
    pieces, rows, size = [], 0, 0
    with pq.ParquetFile(path) as file:
        for piece in file.iter_batches(batch_size=chunks.LOOSE_ROWS, use_threads=False):
            pieces.append(pa.record_batch([*map(_simple, piece.columns)], piece.schema.names))
            rows, size = rows + len(piece), size + pieces[-1].nbytes
            if rows >= chunks.CHUNK_ROWS or size >= chunks.CHUNK_BYTES:
                yield pa.concat_batches(pieces)
                pieces, rows, size = [], 0, 0
    if rows:
        yield pa.concat_batches(pieces)


def _simple(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_float32(column.type):  # Widened directly, 1299.99 would be 1299.98999.
        return column.cast(pa.string()).cast(pa.float64())
    is_text = column.type in (pa.large_string(), pa.string_view())
    return column.cast(pa.string()) if is_text else column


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
    ".csv": read_csv,
    ".tsv": read_csv,
    ".txt": read_csv,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".parquet": _parquet,
    ".xlsx": _xlsx,
    ".xml": _feed,
    ".rss": _feed,
    ".atom": _feed,
}
