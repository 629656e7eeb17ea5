import pyarrow.parquet as pq
import pytest

from pricelake.importing.importer import import_file
from pricelake.lake import catalogue


@pytest.fixture
def rows_of(home):
    def rows_of(batch_id):
        keys = catalogue.find(home.lake, batch_id).manifest.files("observations")
        return [
            row for key in keys for row in pq.ParquetFile(home.lake.open(key)).read().to_pylist()
        ]

    return rows_of


@pytest.fixture
def load(home, tmp_path, rows_of):
    """Imports some content, and gives its rows, or with `fields` those cells of each."""

    def load(content, name="prices.csv", fields="", **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        batch_id = import_file(home, path, "shop", **({"currency": "EUR"} | options))
        load.manifest = catalogue.find(home.lake, batch_id).manifest
        load.notes = " ".join(load.manifest.notes)
        rows = rows_of(batch_id)
        return [tuple(row[field] for field in fields.split()) for row in rows] if fields else rows

    return load
