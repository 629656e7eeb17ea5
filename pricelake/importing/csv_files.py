"""CSV. Python's reader says what a file means, and Arrow's reads the lines that are plain."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from pricelake.core.errors import PricelakeError
from pricelake.core.tables.feeds import is_feed, tabbed_table
from pricelake.core.tables.table import Header, Row, Table, below, find_header, header_rank
from pricelake.importing import chunks, plain_cells
from pricelake.importing.cells import Cells
from pricelake.importing.chunks import Chunk, ChunkedRows, chunked
from pricelake.importing.options import Options
from pricelake.importing.text_files import encoding_of, lines, notes_on

DELIMITERS = ",;\t|"


def read_csv(path: Path, options: Options) -> list[Table]:
    encoding = encoding_of(path, options)
    if is_feed(next(lines(path, encoding), "").split("\t")):
        feed = tabbed_table(lambda: lines(path, encoding))
        return [replace(feed, notes=[*feed.notes, *notes_on(path, encoding, options)])]
    headers = {
        each: find_header(_Records(lines(path, encoding), each, strict=False), options.columns)
        for each in DELIMITERS
    }
    delimiter = max(headers, key=lambda each: header_rank(headers[each]))
    header = headers[delimiter]
    rows = ChunkedRows(lambda: _chunks(lines(path, encoding), delimiter, header))
    return [Table(header.names, rows, notes_on(path, encoding, options))]


class _Records:
    """The rows that begin from `line` to `last`. Afterwards, `line` is where the next begins."""

    def __init__(
        self,
        text: Iterable[str],
        delimiter: str,
        line: int = 1,
        last: float = np.inf,
        *,
        strict: bool = True,
    ) -> None:
        self._reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=strict)
        self._first, self._last, self.line = line, last, line

    def __iter__(self) -> Iterator[Row]:
        try:
            for cells in self._reader:
                yield Row(self.line, cells)
                self.line = self._first + self._reader.line_num
                if self.line > self._last:
                    return
        except csv.Error as error:
            raise PricelakeError(
                f'line {self.line} is not valid CSV ({error}). Close its quotes, and write a " '
                'inside quotes as "".'
            ) from error


def _chunks(text: Iterator[str], delimiter: str, header: Header) -> Iterator[Chunk]:
    line, block = 1, list(islice(text, header.line))
    while block:
        if line > header.line and (cells := _plain(block, delimiter, len(header.names))):
            yield from _below(header, cells, line)
            line += len(block)
        else:
            records = _Records(chain(block, text), delimiter, line, line + len(block) - 1)
            yield from chunked(below(header, records), len(header.names))
            line = records.line
        block, size = [], 0
        while len(block) < chunks.CHUNK_ROWS and size < chunks.CHUNK_BYTES:
            if not (more := list(islice(text, min(20, chunks.CHUNK_ROWS)))):
                break
            block += more
            size += sum(map(len, more))


def _plain(block: list[str], delimiter: str, width: int) -> pa.RecordBatch | None:
    """The lines' cells, if each line is one whole row that any reader of CSV would read alike."""
    cell = rf'(?:"(?:[^"\r\n]|"")*"|[^ "\r\n\0{delimiter}][^\r\n\0{delimiter}]*)?'
    row = f"{cell}(?:[{delimiter}]{cell})*"
    text, names = "".join(block), list(map(str, range(width)))
    if max(map(len, block)) > csv.field_size_limit() or text.startswith("\ufeff"):
        return None
    try:
        data = text.encode()
        whole = pa.array([data]).view(pa.string())
        if not pc.match_substring_regex(whole, rf"^(?:{row}\r?\n)*{row}$")[0].as_py():
            return None
        cells = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            arrow_csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except (UnicodeEncodeError, pa.ArrowInvalid):  # A row is too short or too long.
        return None
    return pa.concat_batches(cells.to_batches())


def _below(header: Header, cells: pa.RecordBatch, line: int) -> Iterator[Chunk]:
    """`below` is asked about each row that may be blank, or the header again."""
    chunk = Chunk(np.arange(len(cells)) + line, [*map(Cells, cells.columns)])
    is_data = np.zeros(len(chunk), bool)
    for column, name in zip(chunk.columns, header.names, strict=True):
        if (is_data := is_data | plain_cells.filled(column, name)).all():
            yield chunk
            return
    for position, row in chunk.rows(~is_data):
        is_data[position] = any(below(header, [Row(row.line, list(row.cells))]))
    if is_data.any():
        yield Chunk(chunk.lines[is_data], [*map(Cells, cells.filter(is_data).columns)])
