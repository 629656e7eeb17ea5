"""A listing or a sitemap that shows nothing for a while."""

import pytest

from pricelake.spiders.crawl import crawl
from tests.shop_server import ShopServer, listing, product, publish, rows, sitemap, write_site


@pytest.mark.parametrize("answer", [listing(), None], ids=["blank", "not found"])
def test_its_products_are_asked_for_but_not_one_that_left_a_listing_that_was_read(home, answer):
    cards = [(f"/p/{name}", f"Kettle {name}", "10.00") for name in "abcdefghijklm"]
    pages = {href: product(name, price) for href, name, price in cards} | {
        "/": listing(*cards[:4], also=["/more"]),
        "/more": listing(*cards[4:8], next_url="/more?page=2"),
        "/more?page=2": listing(*cards[8:12]),
    }
    with ShopServer(pages) as shop:
        site = write_site(home, shop.url)
        shop.pages["/sitemap.xml"] = sitemap(f"{shop.url}/p/m")
        publish(home, crawl(home, site))
        shop.pages["/sitemap.xml"] = answer
        shop.pages |= {"/": listing(*cards[1:4], also=["/more"]), "/more": answer}
        for _ in range(2):
            publish(home, walk := crawl(home, site, full=True))
            read = {row["name"] for row in rows(home, walk, "observations")}
            assert read == {name for _, name, _ in cards[1:]}
