import json

import pytest

from pricelake.config.sites import load_site
from pricelake.lake import batches
from pricelake.spiders.add_site import add_site
from pricelake.spiders.crawl import crawl
from tests.shop_server import Reply, ShopServer, links, product, rows, write_site

THEME = '<script src="/cdn/shop/theme.js"></script>'


def products(*numbers):
    found = [
        {"handle": f"n{n}", "title": f"Mug {n}", "variants": [{"id": n + 1, "price": "19.99"}]}
        for n in numbers
    ]
    return Reply(json.dumps({"products": found}), headers={"Content-Type": "application/json"})


def shopify(*bulk_pages, price="19.99"):
    def answer(path):
        if path.startswith("/products.json"):
            return bulk_pages["page=2" in path]
        return product(path, price, "CHF") if path.startswith("/products/") else None

    return ShopServer({"/": links("/products/n0", "/products/n900") + THEME}, answer)


def run(home, site):
    batch_id = crawl(home, site)
    return batches.find(home.lake, batch_id).manifest, rows(home, batch_id, "observations")


def test_add_finds_the_interface_and_the_currency_and_a_crawl_needs_no_page(home):
    with shopify(products(*range(250)), products(250)) as shop:
        site = add_site(home, shop.url, delay=0).name
        shop.visits.clear()
        manifest, offers = run(home, site)
    assert [path.partition("?")[0] for path in shop.paths] == ["/robots.txt"] + 2 * [
        "/products.json"
    ]
    assert (len(offers), {offer["currency"] for offer in offers}) == (251, {"CHF"})
    assert manifest.complete


@pytest.mark.parametrize(("robots", "price"), [("/products.json", "19.99"), ("/cart", "17.50")])
def test_add_passes_over_an_interface_that_is_forbidden_or_has_other_prices(home, robots, price):
    with shopify(products(0, 1), price=price) as shop:
        shop.pages["/robots.txt"] = f"User-agent: *\nDisallow: {robots}"
        assert load_site(home, add_site(home, shop.url, delay=0).name).bulk_url is None


@pytest.mark.parametrize(
    ("replies", "count", "complete"),
    [([None], 2, True), ([products(0, 1), Reply(status=400)], 3, False)],
    ids=["off", "cut short"],
)
def test_a_crawl_falls_back_to_pages_and_says_so(home, replies, count, complete):
    with shopify(*replies) as shop:
        site = write_site(home, shop.url, bulk_url=f"{shop.url}/products.json?limit=2")
        manifest, offers = run(home, site)
    assert (len(offers), manifest.complete) == (count, complete)
    assert "read the shop's pages instead" in manifest.notes[-1]


def test_a_430_is_a_block_and_no_reason_to_try_the_pages(home):
    with shopify(Reply(status=430)) as shop:
        manifest, _ = run(home, write_site(home, shop.url, bulk_url=f"{shop.url}/products.json"))
    assert "430" in manifest.blocked
    assert shop.paths == ["/robots.txt", "/products.json"]


def test_a_feed_is_a_site_by_itself(home):
    with ShopServer() as shop:
        feed = (
            '<rss xmlns:g="http://base.google.com/ns/1.0"><channel><item><g:id>7</g:id>'
            f"<title>Mug</title><link>{shop.url}/mug</link><g:price>4.50 EUR</g:price>"
            "</item></channel></rss>"
        )
        shop.pages["/feed.xml"] = Reply(feed, headers={"Content-Type": "application/octet-stream"})
        site = add_site(home, f"{shop.url}/feed.xml", delay=0).name
        shop.visits.clear()
        manifest, offers = run(home, site)
    assert shop.paths == ["/robots.txt", "/feed.xml"]
    assert ([offer["name"] for offer in offers], manifest.complete) == (["Mug"], True)
