"""Cards, the crawler and discovery agree on what is a product's URL and what is a trap."""

import pytest

from pricelake.config.sites import Site
from pricelake.spiders.crawl import crawl
from pricelake.spiders.discovery.pages import is_shunned
from pricelake.spiders.extraction import read_reply
from pricelake.spiders.extraction.layout import OTHER_PRODUCT
from pricelake.spiders.urls.links import Links
from tests.shop_server import ShopServer, listing, product, rows, write_site
from tests.spiders.extraction.pages import BUY, offers, page

SHOP = "https://shop.example"
NAMES = ["basket", "cart", "account", "compare", "search", "login", "wishlist", "reviews"]
GOODS = [f"/products/{name}" for name in NAMES]
GOODS += ["/products/checkout"]
GOODS += ["/produkt/login", "/en/item/cart.html", "/p/basket/12", "/basket/p/12", "/garden/cart"]
GOODS += ["/collections/cart/products/set", "/products/add-to-cart-mug", "/products/basket?size=m"]
TRAPS = [f"/{name}" for name in NAMES]
TRAPS += ["/checkout", "/products/mug/reviews"]
TRAPS += ["/en/basket/", "/cart/12:1", "/account/login", "/warenkorb", "/products/mug/wishlist"]
TRAPS += ["/products/cart/add/3", "/products/add-to-cart/3", "/products/mug?add-to-cart=3"]
TRAPS += ["/garden/cart?add=3", "/ajax-add-to-cart.php", "/x?task=cart.addToCart", "/x?action=buy"]
TRAPS += ["/index.php?route=product/compare", "/products/mug.jpg"]


def is_read_from_a_card(path):
    cards = [(href, f"Mug {n}", "5.00") for n, href in enumerate(["/p/a", path, "/p/b", "/p/c"])]
    return SHOP + path in [found.url for found in offers(listing(*cards), f"{SHOP}/mugs")]


def is_another_products_tile(path):
    tile = f'<a href="{path}"><img src="a.jpg"><p class="price">$5.00</p></a>'
    found = read_reply(page(f"{tile}<p>$48.00</p>{BUY}").encode(), f"{SHOP}/p/mug")
    assert [one.offer.price for one in found.readings] == [48]
    return any(one.passed_over == OTHER_PRODUCT for one in found.evidence)


@pytest.mark.parametrize("path", GOODS + TRAPS)
def test_every_user_agrees(path):
    answers = {
        "cards": is_read_from_a_card(path),
        "product page": is_another_products_tile(path),
        "crawler": bool(Links(Site(name="shop", start_urls=[SHOP])).link(path, SHOP)),
        # Discovery looks for search forms.
        "discovery": not is_shunned(SHOP + path) and path != "/search",
    }
    assert answers == dict.fromkeys(answers, path in GOODS)


@pytest.mark.parametrize("path", ["/bag/tote", "/search/item-12", "/customer/catalog/12"])
def test_a_card_is_read_under_a_folder_that_may_be_a_department(path):
    assert is_read_from_a_card(path)


def test_a_crawl_opens_products_named_like_traps_and_no_trap(home):
    paths = [*GOODS, "/?p=1", "/?p=2", "/?p=48213"]
    cards = [(path, f"Mug {n}", "19.99") for n, path in enumerate(paths)]
    pages = {path: product(name) for path, name, _ in cards}
    pages["/"] = listing(*cards[:10], next_url="/?PAGEN_1=2", also=TRAPS)
    pages["/?PAGEN_1=2"] = listing(*cards[10:], also=["/?PAGEN_1=1", *TRAPS])
    with ShopServer(pages) as shop:
        batch_id = crawl(home, write_site(home, shop.url))

    assert set(shop.paths) == {*pages, "/robots.txt", "/sitemap.xml"}
    read = {(row["kind"], row["name"]) for row in rows(home, batch_id, "observations")}
    assert read == {(kind, name) for kind in ("card", "page") for _, name, _ in cards}
