import gzip
import logging
import re

import pytest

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


def run(home, shop, **keys):
    batch_id = crawl(home, write_site(home, shop.url, **keys))
    publish(home, batch_id)
    names = sorted(row["name"] for row in rows(home, batch_id, "observations"))
    return catalogue.find(home.lake, batch_id).manifest, names


def test_a_walk_finds_every_offer_once_and_keeps_out_of_traps(home, caplog):
    caplog.set_level(logging.INFO)
    traps = ["/cart", "/login", "/?currency=USD", "/?sort=price", "/logo.png", "/blog/1", "/de/"]
    with ShopServer() as shop:
        shop.pages = {
            "/robots.txt": f"User-agent: *\nDisallow: /private\nSitemap: {shop.url}/index.xml",
            "/index.xml": sitemap(f"{shop.url}/items.xml.gz", index=True),
            "/items.xml.gz": gzip.compress(sitemap(f"{shop.url}/unlinked").encode()),
            "/sitemap.xml": sitemap(f"{shop.url}/water-filter"),
            "/": links("/?cat=3", "/golf-cart-cover?utm_source=x", "/old", "/private", *traps),
            "/?cat=3": links("/golf-cart-cover#top", "/?cat=3&sort=name&page=2"),
            "/?cat=3&page=2&sort=name": links("/?product_id=5", "/?cat=3&page=2&sort=price"),
            "/old": redirect("/moved?PHPSESSID=hunter2"),
            "/moved?PHPSESSID=hunter2": product("moved"),
            "/unlinked": Reply(product("unlinked"), headers={"ETag": '"v1"'}),
            "/water-filter": product("filter"),
            "/golf-cart-cover": product("cover"),
            "/?product_id=5": product("five"),
        }
        manifest, names = run(home, shop, exclude=["/blog/"])

    assert names == ["cover", "filter", "five", "moved", "unlinked"]
    assert sorted(shop.paths) == sorted(shop.pages)
    assert (manifest.complete, manifest.error, manifest.blocked) == (True, None, None)
    assert manifest.counts["requests"] == len(shop.paths)
    fetches = {
        row["url"].removeprefix(shop.url): row for row in rows(home, manifest.batch_id, "fetches")
    }
    assert fetches["/private"]["outcome"] == "forbidden"
    assert fetches["/old"]["outcome"] == "redirect"
    assert fetches["/unlinked"]["etag"] == '"v1"'
    assert fetches["/unlinked"]["referrer"] == f"{shop.url}/items.xml.gz"
    replies = rows(home, manifest.batch_id, "replies")
    assert len(replies) == 5
    assert "5 offers read" in caplog.text
    assert "hunter2" not in f"{caplog.text}{fetches}{replies}"


def test_after_an_incomplete_walk_known_offers_are_asked_for(home):
    pages = {f"/{name}": product(name) for name in "abc"}
    with ShopServer(pages | {"/": links("/list"), "/list": links("/a", "/b", "/c")}) as shop:
        assert run(home, shop)[0].complete
        shop.pages |= {"/list": Reply(status=500), "/b": Reply(status=410), "/c": redirect("/no")}
        manifest, names = run(home, shop)

    assert names == ["a"]
    assert (manifest.complete, manifest.error) == (False, None)
    assert "/list: HTTP 500" in manifest.notes[0]
    fetches = rows(home, manifest.batch_id, "fetches")
    gone = {row["url"] for row in fetches if row["outcome"] == "gone"}
    assert {f"{shop.url}/b", f"{shop.url}/c"} <= gone


@pytest.mark.slow
def test_endless_spaces_are_given_up_and_long_listings_are_not(home):
    def endless(path):
        number = int(found[0]) if (found := re.search(r"\d+", path)) else 0
        if path.startswith("/calendar/"):
            return links(f"/calendar/{number + 1}", f"/calendar/{number}/day")
        if path.startswith("/shoes?"):
            return links(f"/shoes?tint={number * 2}", f"/shoes?tint={number * 2 + 1}")
        if path.startswith("/category/"):
            return links(f"/category/{number + 100}" if number < 100 else "/p/99")
        if path.startswith("/all?"):
            return links(f"/all?page={number + 1}", *([f"/p/{number}"] if number <= 50 else []))
        is_product = path.startswith("/p/") and (0 < number <= 50 or number == 99)
        return product(path) if is_product else None

    tree = [f"/category/{n}" for n in range(35)]
    start = links("/calendar/1", "/shoes?tint=1", "/all?page=1", *tree)
    with ShopServer({"/": start}, endless) as shop:
        manifest, names = run(home, shop)

    assert len(names) == 51
    assert len(shop.paths) < 400
    assert manifest.complete
    assert "gave up" in manifest.notes[0]


def test_max_pages_counts_every_request(home):
    with ShopServer({"/": links(*(f"/p/{n}" for n in range(20)))}, product) as shop:
        manifest, names = run(home, shop, max_pages=6)
    assert len(shop.paths) == 6
    assert names
    assert not manifest.complete
    assert "max_pages" in manifest.notes[0]


def test_a_page_is_observed_no_later_than_its_fetches_are_logged(home):
    """Delisting compares the two: a product's URL may redirect to a listing that still shows it."""
    with ShopServer({"/": redirect("/a"), "/a": product("a")}) as shop:
        manifest, _ = run(home, shop)
    [seen] = rows(home, manifest.batch_id, "observations")
    fetches = rows(home, manifest.batch_id, "fetches")
    logged = [row["fetched_at"] for row in fetches if row["outcome"] in ("redirect", "product")]
    assert len(logged) == 2
    assert seen["observed_at"] <= min(logged)
