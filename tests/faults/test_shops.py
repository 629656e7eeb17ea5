"""Shops that misbehave on the wire. Nothing is misread or delisted, and the cause is named."""

import gzip
import socket
import struct
import time
import zlib
from contextlib import suppress

import pytest

import pricelake
from pricelake import pipeline
from pricelake.lake import catalogue
from pricelake.spiders.crawl import crawl
from tests.shop_server import (
    Reply,
    ShopServer,
    links,
    product,
    publish,
    redirect,
    rows,
    sitemap,
    write_site,
)

IMPATIENT = "from pricelake.spiders import settings; settings.DOWNLOAD_TIMEOUT = 4"
ZEROS = b" " * (17 << 20)
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
HALF_A_PRICE = b"<html><head></head><body><h1>Kettle</h1><button>Add to cart</button><p>Price: $1"


class WireShop(ShopServer):
    """A path in `wires` is answered by a function of the bare socket."""

    wires = None

    def finish_request(self, request, client_address):
        path = request.recv(1024, socket.MSG_PEEK).split()[1].decode()
        if not (wire := (self.wires or {}).get(path)):
            return super().finish_request(request, client_address)
        request.recv(1 << 16)
        with suppress(OSError):
            wire(request)
        return None


def drip(wire):
    wire.sendall(HEAD + b"\r\n")
    while True:
        wire.sendall(b" ")
        time.sleep(0.2)


def flood(wire):
    wire.sendall(HEAD + b"\r\n")
    while True:
        wire.sendall(ZEROS)


def reset(wire):
    wire.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    wire.close()


def encoded(body, encoding):
    return Reply(body, headers={"Content-Encoding": encoding})


WIRES = {
    "stalls": (lambda wire: wire.recv(1), "took longer than"),
    "drips": (drip, "took longer than"),
    "floods": (flood, "larger than"),
    "resets": (reset, "connection"),
    "babbles": (lambda wire: wire.sendall(b"\x00\x01 not HTTP\r\n\r\n"), "connection"),
    "stops-short": (
        lambda wire: wire.sendall(HEAD + b"Content-Length: 999\r\n\r\n" + HALF_A_PRICE),
        "in the middle of the reply",
    ),
    "stops-unframed": (
        lambda wire: wire.sendall(HEAD + b"\r\n" + HALF_A_PRICE),
        "in the middle of the reply",
    ),
}
REPLIES = {
    "loops": (redirect("/loops"), "more than 10 redirects"),
    "gzip-bomb": (encoded(gzip.compress(ZEROS, 1), "gzip"), "larger than"),
    "deflate-bomb": (encoded(zlib.compress(ZEROS, 1), "deflate"), "larger than"),
    "double-bomb": (encoded(gzip.compress(gzip.compress(ZEROS, 1)), "gzip, gzip"), "larger than"),
    "not-gzip": (encoded(b"plain", "gzip"), "gzip"),
    "huge": (Reply(b"<html>" + ZEROS), "larger than"),
    "deep": (Reply("<html>" + "<div>" * 200_000), "tags open"),
    "deep-json": (Reply("[" * 200_000), "not HTML"),
    "empty": (Reply(""), "not HTML"),
}


@pytest.fixture(autouse=True)
def impatient(at_start_up):
    at_start_up(IMPATIENT)


def run(home, shop, **keys):
    site = write_site(home, shop.url, throttle={"delay": 0, "concurrency": 8}, **keys)
    publish(home, batch_id := crawl(home, site, full=True))
    failures = [row for row in rows(home, batch_id, "fetches") if row["outcome"] == "failed"]
    causes = {row["url"].removeprefix(shop.url): row["detail"] for row in failures}
    return catalogue.find(home.lake, batch_id).manifest, causes


def test_a_page_that_cannot_be_had_keeps_its_last_price_and_names_its_cause(home):
    faults = {f"/{name}": fault for name, fault in (WIRES | REPLIES).items()}
    pages = {path: product(path, "10.00") for path in (*faults, "/sound")}
    with WireShop(pages | {"/": links(*pages)}) as shop:
        assert run(home, shop)[0].complete
        shop.wires = {f"/{name}": wire for name, (wire, _) in WIRES.items()}
        shop.pages |= {f"/{name}": reply for name, (reply, _) in REPLIES.items()}
        shop.pages["/sound"] = product("/sound", "11.00")
        manifest, causes = run(home, shop)

    assert (manifest.complete, manifest.error) == (False, None)
    assert f"{len(faults)} such gaps" in manifest.notes[-1]
    unexplained = {
        p: causes.get(p) for p, (_, why) in faults.items() if why not in causes.get(p, "")
    }
    assert unexplained == {}
    pipeline.build(home)
    with pricelake.connect(home) as warehouse:
        offers = warehouse.sql("SELECT name, price, status FROM offers")
    assert {tuple(offer.values()) for offer in offers} == {
        (path, 11 if path == "/sound" else 10, "listed") for path in pages
    }


def test_a_broken_sitemap_leaves_the_crawl_incomplete(home):
    with ShopServer({"/": links(), "/a": product("a")}) as shop:
        whole = sitemap(*[f"{shop.url}/a"] * 500).encode()
        entity = b'<!DOCTYPE urlset [<!ENTITY a "aaaaaaaaaa">' + b"".join(
            b'<!ENTITY %c "%s">' % (98 + n, b"&%c;" % (97 + n) * 10) for n in range(9)
        )
        maps = {
            "/cut.xml": whole[:-100],
            "/cut.xml.gz": gzip.compress(whole, 0)[:-100],
            "/bomb.xml.gz": gzip.compress(ZEROS * 3, 1),
            "/huge.xml": ZEROS * 3,
            "/deep.xml": b"<urlset>" + b"<url>" * 100_000,
        }
        harmless = {"/laughs.xml": entity + b"]><urlset><url><loc>&j;</loc></url></urlset>"}
        harmless["/none.xml"] = '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"/>'
        shop.pages |= maps | harmless
        shop.pages["/sitemap.xml"] = sitemap(*(shop.url + p for p in maps | harmless), index=True)
        manifest, causes = run(home, shop)
    assert (manifest.complete, manifest.error, manifest.counts["observations"]) == (False, None, 1)
    assert causes.keys() == maps.keys()
    assert "cut off" in causes["/cut.xml.gz"]
    assert "larger than" in causes["/bomb.xml.gz"]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/products.json", '{"products": ' + "[" * 200_000 + "]" * 200_000 + "}"),
        ("/feed.xml", '<rss xmlns:g="http://base.google.com/ns/1.0">' + "<item>" * 200_000),
    ],
    ids=["deep-json", "deep-feed"],
)
def test_a_bulk_reply_that_cannot_be_read_gives_way_to_the_pages(home, path, body):
    with ShopServer({"/": links("/a"), "/a": product("a"), path: body}) as shop:
        manifest, _ = run(home, shop, bulk_url=shop.url + path)
    assert (manifest.error, manifest.counts["observations"]) == (None, 1)
    assert f"read the shop's pages instead of {shop.url}{path}: " in str(manifest.notes)
