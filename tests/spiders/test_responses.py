import gzip
import zlib

import pytest
from scrapy.http import Response

from pricelake.lake import catalogue
from pricelake.spiders.crawl import crawl
from pricelake.spiders.responses import sitemap_entries
from tests.shop_server import Reply, ShopServer, links, rows, write_site

PAGE = (
    b"<!doctype html><html><title>Oak desk</title><body><h1>Oak desk</h1>"
    b'<button>Add to cart</button><p class="price">EUR 1299.00</p></body></html>'
)
CUT = PAGE[: PAGE.index(b"99.00")]
A, B = "https://shop.example/a", "https://shop.example/b"
SITEMAPS = {
    "text": f"\ufeff{A}\r\n{B}\r\n".encode(),
    "utf-16": f"{A}\n{B}\n".encode("utf-16"),
    "xml": f"\ufeff\n<urlset><url><loc>{A}</loc></url><url><loc>{B}</loc></url></urlset>".encode(),
    "rss": (
        f"<rss><channel><link>/</link><item><link> {A} </link></item>"
        f"<item><link>{B}</link></item></channel></rss>"
    ).encode(),
    "atom": (
        f'<feed xmlns="http://www.w3.org/2005/Atom"><link href="/"/><entry><link href="{A}"/>'
        f'</entry><entry><link rel="edit" href="/no"/><link href="{B}"/></entry></feed>'
    ).encode(),
}


def packed(body, encoding, wbits, end=zlib.Z_FINISH):
    stream = zlib.compressobj(wbits=wbits)
    return Reply(stream.compress(body) + stream.flush(end), headers={"Content-Encoding": encoding})


def test_a_page_that_stops_short_gives_no_price_however_it_was_sent(home):
    ways = [("gzip", 31), ("deflate", 15), ("deflate", -15)]
    cut = [packed(CUT + b"<b>", *way, zlib.Z_SYNC_FLUSH) for way in ways] + [Reply(CUT)]
    cut.append(
        Reply(b"ff\r\n" + CUT, headers={"Transfer-Encoding": "chunked", "Content-Length": None})
    )
    cut.append(Reply(CUT + b"9 ", headers={"Content-Length": None}))
    whole = [packed(PAGE, *way) for way in ways] + [packed(PAGE, *ways[0], zlib.Z_SYNC_FLUSH)]
    members = gzip.compress(CUT) + gzip.compress(PAGE.removeprefix(CUT)) + b"\n"
    whole.append(Reply(members, headers={"Content-Encoding": "gzip"}))
    pages = {
        f"/p/desk-{name}": reply for name, reply in zip("abcdefghijk", whole + cut, strict=True)
    }
    with ShopServer(pages | {"/": links(*pages)}) as shop:
        site = write_site(home, shop.url, throttle={"delay": 0, "concurrency": 8})
        batch_id = crawl(home, site)
    assert [row["price"] for row in rows(home, batch_id, "observations")] == [1299] * len(whole)
    assert not catalogue.find(home.lake, batch_id).manifest.complete


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("kind", SITEMAPS)
def test_every_kind_of_sitemap_is_read(kind, pack):
    entries = sitemap_entries(Response(A, body=pack(SITEMAPS[kind])))
    assert [entry.url for entry in entries] == [A, B]


@pytest.mark.parametrize("kind", SITEMAPS)
def test_a_sitemap_that_stops_short_says_so(kind):
    body = SITEMAPS[kind]
    for cut, flags in ((body[:-6], ["partial"]), (gzip.compress(body, 0)[:-14], [])):
        with pytest.raises(ValueError, match="cut off"):
            list(sitemap_entries(Response(A, body=cut, flags=flags)))
