"""Each store gets its own prices, from a shop whose pages and sitemap lead to all of them."""

from urllib.parse import urlsplit

import pytest

from pricelake.lake import catalogue
from pricelake.spiders.crawl import crawl
from tests.shop_server import (
    ShopServer,
    links,
    listing,
    product,
    redirect,
    rows,
    sitemap,
    write_site,
)
from tests.spiders.frontier.test_bulk import products, shopify

SPIDER = """
import scrapy

class Mine(scrapy.Spider):
    name = "mine"

    async def start(self):
        yield scrapy.Request(%s + "p/1")

    def parse(self, response):
        yield {"name": "Kettle", "price": response.text, "currency": "EUR"}
"""


def read(home, site):
    manifest = catalogue.find(home.lake, batch_id := crawl(home, site)).manifest
    offers = [] if manifest.error else rows(home, batch_id, "observations")
    return manifest, {(float(row["price"]), row["currency"]) for row in offers}


def test_a_store_in_a_folder_and_one_at_the_top_keep_apart(home):
    """As in the how-to."""
    pages = {"/": links("/p/1", "/ch/"), "/ch/": links("/ch/p/1", "/")}
    pages |= {"/p/1": product("Kettle", "10"), "/ch/p/1": product("Kettle", "15", "CHF")}
    with ShopServer(pages) as shop:
        pages["/sitemap.xml"] = sitemap(f"{shop.url}/p/1", f"{shop.url}/ch/p/1")
        zurich = {"start_urls": [f"{shop.url}/ch/"], "currency": "CHF"}
        stores = {"berlin": {"cookies": {"store": "012"}}, "zurich": zurich}
        write_site(home, shop.url, currency="EUR", stores=stores)
        assert read(home, "shop-berlin")[1] == {(10, "EUR")}
        assert read(home, "shop-zurich")[1] == {(15, "CHF")}


def test_a_parameter_that_chooses_the_store_goes_with_every_link(home):
    def serve(path):
        parts = urlsplit(path)
        price = "12.00" if "store=2" in parts.query else "10.00"
        if parts.path.startswith("/p/"):
            return product(f"Kettle {parts.path[-1]}", price)
        if parts.path == "/":
            first = 4 if "page=2" in parts.query else 1
            cards = [(f"/p/{n}", f"Kettle {n}", price) for n in range(first, first + 3)]
            return listing(*cards, next_url=first == 1 and "/?page=2", also=["/?store=2", "/"])
        return None

    with ShopServer(otherwise=serve) as shop:
        write_site(home, shop.url, stores={"a": {}, "b": {"start_urls": [f"{shop.url}/?store=2"]}})
        assert read(home, "shop-a")[1] == {(10, "EUR")}
        manifest, prices = read(home, "shop-b")
    assert (prices, manifest.complete) == ({(12, "EUR")}, True)
    assert "/p/6?store=2" in shop.paths


@pytest.mark.parametrize("start", ["/munich/", "/?store=2"])
def test_a_start_that_only_sets_a_cookie_gives_no_price_of_the_default_store(home, start):
    with ShopServer({start: redirect("/"), "/": product("Kettle")}) as shop:
        write_site(home, shop.url, stores={"a": {}, "b": {"start_urls": [shop.url + start]}})
        assert "choose the store by `cookies`" in read(home, "shop-b")[0].error


@pytest.mark.parametrize(("shown", "by_pages"), [("17.5", True), ("19.99", False)])
def test_a_bulk_interface_that_ignores_the_stores_cookie_is_not_believed(home, shown, by_pages):
    with shopify(products(0, 1), price=shown) as shop:
        keys = {"bulk_url": f"{shop.url}/products.json", "currency": "CHF"}
        write_site(home, shop.url, stores={"a": {"cookies": {"store": "a"}}}, **keys)
        manifest, prices = read(home, "shop-a")
    assert prices == {(float(shown), "CHF")}
    assert any("instead of `bulk_url`" in note for note in manifest.notes) == by_pages


def test_a_spider_that_passes_over_its_stores_url_gives_no_price(home):
    home.spiders.mkdir(exist_ok=True)
    with ShopServer({"/p/1": "10", "/ch/p/1": "15"}) as shop:
        stores = {"de": {}, "ch": {"start_urls": [f"{shop.url}/ch/"]}}
        write_site(home, shop.url, spider="mine", stores=stores)
        (home.spiders / "mine.py").write_text(SPIDER % f"'{shop.url}/'")
        assert "so it read another store" in read(home, "shop-ch")[0].error
        (home.spiders / "mine.py").write_text(SPIDER % "self.start_urls[0]")
        assert read(home, "shop-ch")[1] == {(15, "EUR")}


def test_a_flow_that_passes_over_its_stores_url_gives_no_price(home):
    with ShopServer({"/p/1": product("Kettle", "10"), "/ch/p/1": product("Kettle", "15")}) as shop:
        stores = {"de": {}, "ch": {"start_urls": [f"{shop.url}/ch/"]}}
        write_site(home, shop.url, flow=[{"get": "/p/1"}, {"read": "page"}], stores=stores)
        assert "so it read another store" in read(home, "shop-ch")[0].error
        write_site(home, shop.url, flow=[{"get": "p/1"}, {"read": "page"}], stores=stores)
        assert read(home, "shop-ch")[1] == {(15, "EUR")}
