import random
from datetime import UTC, datetime

import pyarrow.parquet as pq
import pytest

from pricelake.config.sites import Site
from pricelake.core.offer import Offer, Reading
from pricelake.lake import batch_writer, batches, replacement, replies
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


AT = datetime(2025, 3, 1, tzinfo=UTC)
CRAWL = {"kind": "crawl", "scope": "site", "whole": True, "complete": True}


def readings(names):
    return [Reading(offer=Offer(name=name), kind="page", extractor="test") for name in names]


@pytest.fixture
def writer(home, monkeypatch):
    monkeypatch.setattr(batch_writer, "PART_ROWS", 4)
    monkeypatch.setattr(replacement, "ROWS_AT_ONCE", 2)
    return batch_writer.BatchWriter(home.lake, Site(name="shop", start_urls=[]))


def crawl(writer, pages):
    """`pages` are the names read, by URL. Gives the replies' ids."""
    ids = {url: writer.store_reply(url, AT, "text/html", url.encode()) for url in pages}
    for url, names in pages.items():
        for reading in readings(names):
            writer.observe(reading, AT, url, ids[url])
    return ids


def check(home, writer, pages, ids):
    manifest = writer.commit(**CRAWL)
    rows = list(replies.rows(home.lake, manifest, "observations"))
    assert [(row["source"], row["reply_id"], row["name"], row["observed_at"]) for row in rows] == [
        (url, ids[url], name, AT) for url, names in pages.items() for name in names
    ]
    assert [row["row"] for row in rows] == list(range(manifest.counts["observations"]))
    files = {key.rpartition("/")[2] for key in home.lake.keys(batches.folder(writer.batch_id))}
    assert files == {"manifest.json", *(part.file for part in manifest.parts)}


@pytest.mark.parametrize("seed", range(6))
def test_a_batch_that_is_read_again_is_as_if_read_so_at_first(home, writer, seed):
    dice, pages, ids = random.Random(seed), {}, {}

    def names():
        return [str(dice.random()) for _ in range(dice.randrange(4))]

    def read(url, at, content_type, body):
        assert (at, content_type, body) == (AT, "text/html", url.encode())
        pages[url] = names()
        asked.append(ids[url])
        return readings(pages[url])

    for turn in range(3):
        more = {f"https://shop.example/{turn}/{n}": names() for n in range(dice.randrange(9))}
        pages |= more
        ids |= crawl(writer, more)
        chosen, asked = [one for one in ids.values() if dice.random() < 0.5], []
        writer.reread(chosen, read)
        assert asked == chosen
    check(home, writer, pages, ids)


def test_a_reader_that_fails_leaves_the_first_readings(home, writer):
    pages = {f"https://shop.example/{n}": ["old"] for n in range(9)}
    ids = crawl(writer, pages)
    with pytest.raises(ZeroDivisionError):
        writer.reread(ids.values(), lambda url, *_: readings([str(1 / (8 - int(url[-1])))]))
    check(home, writer, pages, ids)


def test_a_replay_replaces_the_readings_of_another_batchs_replies(home, writer):
    ids = crawl(writer, {"a": ["old"], "b": ["old"]})
    stored = list(replies.rows(home.lake, writer.commit(**CRAWL), "replies"))
    replay = batch_writer.BatchWriter(home.lake, Site(name="shop", start_urls=[]))
    for url, reply_id in ids.items():
        replay.observe(*readings(["first"]), AT, url, reply_id)
    replay.replace_observations([(stored[0], readings(["one", "two"]))])
    check(home, replay, {"a": ["one", "two"], "b": ["first"]}, ids)
