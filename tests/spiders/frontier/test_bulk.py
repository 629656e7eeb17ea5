import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from pricelake.config.site_files import load_site
from pricelake.lake import catalogue
from pricelake.spiders.add_site import add_site
from pricelake.spiders.crawl import crawl
from tests.shop_server import Reply, ShopServer, links, product, rows, write_site
from tests.spiders.readers.miniatures import magento_reply, woo_product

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
            page = int(dict(parse_qsl(urlsplit(path).query)).get("page", 1))
            return bulk_pages[page - 1] if page <= len(bulk_pages) else products()
        return product(path, price, "CHF") if path.startswith("/products/") else None

    return ShopServer({"/": links("/products/n0", "/products/n900") + THEME}, answer)


def run(home, site):
    batch_id = crawl(home, site)
    return catalogue.find(home.lake, batch_id).manifest, rows(home, batch_id, "observations")


def test_add_finds_the_interface_and_the_currency_and_a_crawl_needs_no_page(home):
    with shopify(products(*range(248)), products(248, 249, 250)) as shop:
        site = add_site(home, shop.url, delay=0).name
        shop.visits.clear()
        manifest, offers = run(home, site)
    assert [path.partition("?")[0] for path in shop.paths] == ["/robots.txt"] + 3 * [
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


def magento(path="/kettle.html", price="20.00", currency="GBP", named=""):
    """Its default store view sells a kettle at 20 EUR, and the view `uk` at 20 GBP."""

    def answer(asked):
        if not asked.startswith("/graphql"):
            return None
        is_uk = shop.visits[-1].headers.get("Store") == "uk"
        reply = magento_reply(2 if "currentPage%3A2" in asked else 1, 2)
        reply["data"]["products"]["items"] *= "currentPage%3A2" not in asked
        return json.dumps(reply).replace("EUR", "GBP" if is_uk else "EUR")

    start = links(path) + f'<script type="text/x-magento-init">{named}</script>'
    shop = ShopServer({"/": start, path: product("K", price, currency)}, answer)
    return shop


@pytest.mark.parametrize(
    ("page", "price"),
    [
        ({}, (20, "GBP")),
        ({"price": "24", "currency": "EUR"}, (24, "EUR")),
        ({"path": "/k"}, (20, "GBP")),
    ],
    ids=["currency", "price", "url"],
)
def test_magentos_default_store_view_gives_way_to_the_pages(home, page, price):
    with magento(**page) as shop:
        assert load_site(home, add_site(home, shop.url, delay=0).name).bulk_url is None
        bulk_url = f"{shop.url}/graphql?query=products(currentPage:1)"
        manifest, offers = run(home, write_site(home, shop.url, bulk_url=bulk_url))
    assert [(offer["price"], offer["currency"]) for offer in offers] == [price]
    assert manifest.complete
    assert "pages instead of `bulk_url`" in manifest.notes[-1]


def test_magento_is_asked_for_the_store_view_that_the_page_names(home):
    with magento(named='{"storeViewCode":"uk"}') as shop:
        manifest, offers = run(home, add_site(home, shop.url, delay=0).name)
    assert [(offer["extractor"], offer["currency"]) for offer in offers] == [("magento", "GBP")]
    assert (manifest.complete, manifest.notes) == (True, [])
    assert {one.headers.get("Store") for one in shop.visits if "graphql" in one.path} == {"uk"}


def test_a_woocommerce_shop_of_variable_products_gives_their_variations(home):
    def answer(path):
        listed = [woo_product(5, variations=[{"id": 6}])]
        if "type=variation" in path:
            listed = [woo_product(6, "?attribute_size=s")]
            listed += [] if "parent=5" in path else [woo_product(9, "?attribute_size=draft")]
        return json.dumps(listed).replace("https://shop.example", shop.url)

    pages = {"/": links() + '<p class="woocommerce">', "/product/kettle/": product("K", "20")}
    with ShopServer(pages, lambda path: answer(path) if "/wc/" in path else None) as shop:
        added = add_site(home, shop.url, delay=0)
        manifest, offers = run(home, added.name)
    assert [offer.price for offer in added.offers] == [20]
    assert ([offer["item_id"] for offer in offers], manifest.complete) == (["6"], True)


@pytest.mark.parametrize(
    ("path", "body", "prices"),
    [
        ("/feed.tsv", "id\ttitle\tprice\n1\tMug\t4 EUR\n", [4]),
        ("/products.json", products(1, 2).body.rpartition("9.99")[0], []),
    ],
    ids=["feed", "json"],
)
def test_a_reply_of_no_stated_length_that_may_lack_its_end_is_not_complete(
    home, path, body, prices
):
    with ShopServer({"/": links(), path: Reply(body, headers={"Content-Length": None})}) as shop:
        manifest, offers = run(home, write_site(home, shop.url, bulk_url=shop.url + path))
    assert ([offer["price"] for offer in offers], manifest.complete) == (prices, False)
