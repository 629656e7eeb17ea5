from datetime import UTC, datetime

import pyarrow.parquet as pq

from pricelake.config.sites import Site
from pricelake.lake import batch_writer
from pricelake.lake.home import Home


def test_every_row_is_written_once_and_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr(batch_writer, "LOOSE_ROWS", 3)
    monkeypatch.setattr(batch_writer, "PART_ROWS", 7)
    lake = Home(tmp_path).lake
    writer = batch_writer.BatchWriter(lake, Site(name="shop", start_urls=[]))
    urls = [f"https://shop.example/{number}" for number in range(20)]
    for url in urls:
        writer.fetched(url, datetime.now(UTC), "other")
    parts = [pq.ParquetFile(lake.open(key)).read()["url"] for key in writer.flush("fetches")]
    assert [part.to_pylist() for part in parts] == [urls[:7], urls[7:14], urls[14:]]
