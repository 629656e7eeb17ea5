"""Reading by columns gives what the parsers of single cells and rows give."""

import csv
import io
import random
import re
import sys
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pytest

from pricelake.core import urls
from pricelake.core.errors import PricelakeError
from pricelake.core.tables.rows import RowReader, cell_text
from pricelake.core.tables.table import Row, Table, below, find_header
from pricelake.importing import chunks, plain_cells
from pricelake.importing.cells import Cells
from pricelake.importing.formats import open_tables
from pricelake.importing.offer_tables import offer_tables
from pricelake.importing.options import Options
from pricelake.lake.batch_writer import observations
from tests.importing import dirty_tables

NOW = datetime(2024, 2, 10, tzinfo=UTC)


@pytest.fixture(autouse=True)
def _small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 20)
    monkeypatch.setattr(chunks, "LOOSE_ROWS", 20)


@pytest.mark.parametrize("field", ["name", "sku", "url", "gtin", "price", "observed_at"])
def test_a_plain_cell_is_read_as_its_parser_reads_it(field):
    rng, plain = random.Random(field), 0
    reader = RowReader(Table([field], lambda: iter(())), {field: 0}, "EUR", None)
    for _ in range(100):
        texts = [dirty_tables.cell(rng, field, 0.3, rng.choice(".,")) for _ in range(12)]
        cells = Cells(dirty_tables.typed(rng, field, texts))
        values = plain_cells.of_field(field, cells).values.to_pylist()
        for cell, value in zip(cells.at(np.arange(12)), values, strict=True):
            if value is not None:
                parsed = reader.values({field: cell})[field]
                assert value == getattr(parsed, "number", parsed), cell
                plain += 1
    assert plain > 200


def test_no_plain_character_is_changed_by_tidying():
    characters = [chr(n) for n in range(sys.maxunicode // 16) if not 0xD800 <= n <= 0xDFFF]
    texts = [f"{each}e{each}か{each}가{each}" for each in characters]
    plain = plain_cells.of_field("name", Cells(texts)).values.drop_null().to_pylist()
    assert len(plain) > 30_000
    assert [text for text in plain if cell_text(text) != text] == []


def test_a_plain_url_is_left_as_it_is():
    rng, plain = random.Random(1), 0
    for _ in range(4000):
        url = dirty_tables.garbled(rng, dirty_tables.url(rng), dirty_tables.URL_PIECES)
        if re.fullmatch(urls.PLAINLY_ABSOLUTE, url):
            assert urls.absolute(url) == url
        if re.fullmatch(urls.PLAINLY_NORMAL, url):
            assert urls.normalise(url) == url
            plain += 1
    assert plain > 200


@pytest.mark.parametrize("seed", range(40))
def test_csv_has_the_rows_and_lines_of_pythons_reader(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 3)
    rng = random.Random(seed)
    headers, rows = dirty_tables.table(rng, ["note"])
    headers = [header.replace("title", "name") for header in headers]
    (path := tmp_path / "a.csv").write_bytes(dirty_tables.as_csv(rng, headers, rows))
    text = path.read_bytes().decode()
    delimiter = re.search(r'price"?([,;\t|])|([,;\t|])"?price', text)
    lines = (line.removeprefix("\ufeff") for line in io.StringIO(text, newline=""))
    reader = csv.reader(lines, delimiter=delimiter[1] or delimiter[2], skipinitialspace=True)
    records, line = [], 1
    for cells in reader:
        records.append(Row(line, cells))
        line = reader.line_num + 1

    [table] = open_tables(path, Options())
    found = [row._replace(cells=list(row.cells)) for row in table.rows()]
    assert found == list(below(find_header(records, {}), records))


@pytest.mark.parametrize("seed", range(60))
def test_an_import_gives_what_each_row_gives_alone(load, tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    path = tmp_path / f"a.{rng.choice(['csv', 'csv', 'parquet', 'jsonl'])}"
    dirty_tables.write(rng, path, *dirty_tables.table(rng))
    currency, locale = rng.choice(["EUR", "EUR", "USD", None]), rng.choice(["en_GB", None])
    options = {"currency": currency, "locale": locale, "observed_at": NOW}
    try:
        found = load(None, path.name, **options)
    except PricelakeError as error:
        found = str(error).removeprefix(f"{path}: ")

    # No row is plainly data or a product now, so each is judged alone.
    monkeypatch.setattr(plain_cells, "filled", lambda cells, _: np.zeros(len(cells), bool))
    try:
        [offers] = offer_tables(path, Options(**options), NOW)
        reader = RowReader(offers.table, offers.columns, currency, locale, NOW)
        rows = [row for row in offers.table.rows() if not row.skipped]
        readings = [(reading, at or NOW) for reading, at in map(reader.read, rows)]
    except PricelakeError as error:
        readings = str(error)
    if isinstance(readings, str):
        assert found == readings
        return
    wanted = pa.Table.from_batches(observations(readings)).to_pylist()
    for number, (one, row) in enumerate(zip(wanted, rows, strict=True)):
        one |= {"batch_id": load.manifest.batch_id, "row": number}
        one |= {"source": f"{path.name}:{row.line}"}
    assert found == wanted
    assert all(note in load.notes for note in reader.notes())


def test_a_negative_sale_price_with_no_other_is_left_to_validation(load):
    assert load("name,price,sale_price\nKettle,,-5.00\n", fields="price list_price") == [(-5, None)]


@pytest.mark.parametrize("headers", ["sku,name,price", "id,title,price"])
def test_python_reads_only_a_few_cells_of_a_clean_file(load, monkeypatch, headers):
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 5000)
    asked, values = [], RowReader.values
    monkeypatch.setattr(RowReader, "values", lambda *given: asked.append(1) or values(*given))
    lines = [f"SKU-{n},Kettle {n},{n + 1}.50" for n in range(3000)]
    assert len(load("\n".join([headers, *lines]))) == 3000
    assert len(asked) < 20
