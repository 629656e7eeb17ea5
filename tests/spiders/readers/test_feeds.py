import gzip
from datetime import UTC, datetime

import pyarrow.parquet as pq
import pytest

from pricelake.core.errors import PricelakeError
from pricelake.importing.importer import import_file
from pricelake.lake import batches
from pricelake.spiders.readers import read
from tests.spiders.readers.miniatures import rss

URL = "https://shop.example/feed"
DATES = "2024-03-01T00:00+0100/2024-03-10"
ATTRIBUTES = (
    "<g:shipping><g:price>4.00 EUR</g:price></g:shipping><g:price>20.00 EUR</g:price>"
    "<g:sale_price>15.00 EUR</g:sale_price><g:availability>out_of_stock</g:availability>"
    f"<g:sale_price_effective_date>{DATES}</g:sale_price_effective_date>"
)
RSS = rss(f"<link>https://shop.example/k</link>{ATTRIBUTES}").encode()
FEEDS = {
    "a.xml": RSS,
    "a.xml.gz": gzip.compress(RSS, mtime=0),
    "a.atom": (
        '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:g="http://base.google.com/ns/1.0"><entry>'
        '<id>tag:1</id><g:id>K</g:id><title>Tin kettle</title><link rel="self" href="/no"/>'
        f'<link href="https://shop.example/k"/>{ATTRIBUTES}</entry></feed>'
    ).encode(),
    "a.tsv": (
        "id\ttitle\tlink\tprice\tsale price\tsale price effective date\tavailability\n"
        f"K\tTin kettle\thttps://shop.example/k\t20.00 EUR\t15.00 EUR\t{DATES}\tout of stock\n"
    ).encode(),
}


@pytest.mark.parametrize("name", FEEDS)
@pytest.mark.parametrize(
    ("day", "prices"), [((2, 28), (20, None)), ((3, 10, 23), (15, 20)), ((3, 11), (20, None))]
)
def test_a_crawl_and_an_import_read_a_feed_alike(home, tmp_path, name, day, prices):
    at = datetime(2024, *day, tzinfo=UTC)
    (tmp_path / name).write_bytes(FEEDS[name])
    batch = batches.find(home.lake, import_file(home, tmp_path / name, "s", observed_at=at))
    [row] = pq.read_table(home.lake.open(batch.manifest.files("observations")[0])).to_pylist()
    [reading] = read(FEEDS[name], URL, at=at).readings
    fields = ("sku", "url", "price", "list_price", "currency", "availability")
    wanted = ["K", "https://shop.example/k", *prices, "EUR", "out_of_stock"]
    assert [row[field] for field in fields] == wanted
    assert [getattr(reading.offer, field) for field in fields] == wanted


def test_a_feed_without_sales_ends_them():
    [reading] = read(rss("<g:price>20.00 EUR</g:price>").encode(), URL).readings
    assert "list_price" not in reading.unread


def test_a_sale_with_unreadable_dates_gives_no_price():
    found = read(RSS.replace(DATES.encode(), b"spring"), URL)
    assert "sale's dates" in found.readings[0].fault
    assert found.cut_short


def with_entity(definition):
    feed = rss("<g:price>2&x;.00 EUR</g:price>")
    return feed.replace("<rss", f"<!DOCTYPE rss [<!ENTITY x {definition}>]><rss").encode()


@pytest.mark.parametrize("fault", ["cut off", "entity", "file entity", "no prices"])
def test_a_bad_feed_is_refused_whole(home, tmp_path, fault):
    (digit := tmp_path / "digit").write_text("7")
    body = {
        "cut off": RSS[:-10],
        "entity": with_entity('"7"'),
        "file entity": with_entity(f'SYSTEM "{digit.as_uri()}"'),
        "no prices": rss("").encode(),
    }[fault]
    found = read(body, URL)
    assert (found.readings, bool(found.cut_short)) == ([], True)
    (path := tmp_path / "a.xml").write_bytes(body)
    with pytest.raises(PricelakeError, match=r"a\.xml"):
        import_file(home, path, "shop")
