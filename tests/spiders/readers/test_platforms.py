from dataclasses import replace
from decimal import Decimal

import pytest

from pricelake.config.sites import Site
from pricelake.spiders.readers import Reply, all_readers
from pricelake.spiders.readers.shopify import Shopify
from pricelake.spiders.readers.woocommerce import WooCommerce
from tests.spiders.readers import miniatures as made
from tests.spiders.readers.miniatures import SHOPS, page, read

SHOP = "https://shop.example"


def bulk_urls(home, body):
    reply = Reply(body.encode(), f"{SHOP}/about")
    return [url for reader in all_readers(home) for url in reader.bulk_urls(reply)]


@pytest.mark.parametrize(
    ("body", "start"),
    [
        (made.SHOPIFY_ITEM, "/products.json?limit=250&page=1&currency=CAD"),
        ('Shopify.shop = "a"; Shopify.routes.root = "/fr/";', "/fr/products.json?limit=250"),
        (made.woo_item(), "/wp-json/wc/store/v1/products?per_page=100"),
        (
            '<link rel="https://api.w.org/" href="/?rest_route=/"><body class="woocommerce">',
            "/?rest_route=/wc/store/v1/products&per_page=100",
        ),
        (r"x-magento-init BASE_URL = '\u002Fde\u002F'", "/de/graphql?query="),
        ("x-magento-init BASE_URL = 'https://other.example/'", "/graphql?query="),
    ],
)
def test_a_page_tells_where_the_catalogue_begins(home, body, start):
    [url] = bulk_urls(home, body)
    assert url.startswith(SHOP + start)
    assert read({"nothing": 1}, url).cut_short


def test_writing_about_a_platform_is_not_running_on_it(home):
    assert not bulk_urls(home, page("<p>We left Shopify and WooCommerce for Magento.</p>"))


def test_shopify_pages_to_an_empty_page_or_its_limit():
    full = {"products": [made.shopify_product(number) for number in range(1, 251)]}
    url = f"{SHOP}/products.json?limit=250&page="
    assert read(full, f"{url}99").next_urls == [f"{url}100"]
    assert "25,000" in read(full, f"{url}100").cut_short
    assert read({"products": full["products"][:9]}, f"{url}1").next_urls == [f"{url}2"]
    last = read({"products": []}, f"{url}2")
    assert (last.kind, last.next_urls, last.cut_short) == ("listing", [], None)


def test_a_shopify_page_begins_with_the_variant_in_its_url():
    offer = read(made.SHOPIFY_ITEM, f"{SHOP}/products/kettle-1?variant=11").readings[0].offer
    assert (offer.variant, offer.price, offer.availability) == ("2 l", 30, "out_of_stock")


def test_shopifys_script_for_one_product_counts_in_cents():
    variant = {"id": 1, "title": "Default Title", "price": 2050, "barcode": "4006381333931"}
    body = {"title": "Tin kettle", "handle": "kettle", "variants": [variant]}
    offer = read(body, f"{SHOP}/products/kettle.js", currency="EUR").readings[0].offer
    assert (offer.price, offer.variant, offer.gtin) == (20.5, None, "04006381333931")


def test_woocommerce_goes_on_to_the_next_page_and_to_variations():
    url = f"{SHOP}/wp-json/wc/store/v1/products?per_page=1"
    found = read([made.woo_product(5, variations=[{"id": 6}])], f"{url}&page=3")
    assert found.next_urls == [f"{url}&page=4", f"{url}&parent=5&type=variation&page=1"]
    for last in ([], {"code": "rest_post_invalid_page_number"}):
        assert read(last, url).cut_short is None


@pytest.mark.parametrize(("decimals", "price"), [(0, "2000"), (3, "2")])
def test_woocommerce_says_how_many_decimals_it_counts(decimals, price):
    product = made.woo_product(5)
    product["prices"]["currency_minor_unit"] = decimals
    [reading] = read([product], SHOPS["woocommerce"].listing_url).readings
    assert reading.offer.price == Decimal(price)


def test_variations_do_not_take_a_converters_currency():
    [reading] = read(made.woo_item("86.00", "PLN"), SHOPS["woocommerce"].item_url).readings
    assert (reading.offer.price, reading.offer.currency) == (86, "PLN")


def test_magento_pages_by_rewriting_its_query(home):
    [url] = bulk_urls(home, "x-magento-init")
    found = read(made.magento_reply(1, 2), url)
    assert found.next_urls == [url.replace("currentPage%3A1", "currentPage%3A2")]
    offer = found.readings[0].offer
    assert (offer.url, offer.list_price) == (f"{SHOP}/kettle.html", 25.5)
    assert "10,000" in read(made.magento_reply(100, 100, 10_000), url).cut_short


@pytest.mark.parametrize(
    ("name", "body", "offers"),
    [
        ("shopify", {"errors": "Too far"}, 0),
        ("woocommerce", {"code": "Too far"}, 0),
        ("magento", {"errors": [{"message": "Too far"}], "data": {"products": None}}, 0),
        ("magento", {"errors": [{"message": "Too far"}], **made.magento_reply()}, 1),
    ],
)
def test_an_error_cuts_the_crawl_short(name, body, offers):
    found = read(body, SHOPS[name].listing_url)
    assert "Too far" in found.cut_short
    assert len(found.readings) == offers


def read_after(reader, body, url, *, fault=None, **changes):
    """What a platform's reader makes of a page of which the generic reader said this."""
    reply = Reply(body.encode(), url)
    [main] = reply.generic.readings
    main = replace(main, offer=replace(main.offer, **changes), fault=fault)
    vars(reply)["generic"] = replace(reply.generic, readings=[main])
    return [
        (one.offer.price, one.offer.confidence, one.fault) for one in reader.read(reply).readings
    ]


def test_a_platforms_own_data_settles_a_doubtful_page():
    doubt = {"price": None, "confidence": 0.4, "fault": "doubtful"}
    url, sure = "https://shop.example/products/kettle", [(20, 1, None), (30, 1, None)]
    assert read_after(Shopify(), made.SHOPIFY_ITEM, url, **doubt) == sure
    assert read_after(WooCommerce(), made.woo_item(), url, **doubt) == [sure[0], *sure]
    simple = made.woo_item().replace("variations_form", "cart")
    assert read_after(WooCommerce(), simple, url, **doubt) == [(None, 0.4, "doubtful")]
    assert read_after(WooCommerce(), simple, url, confidence=0.9) == [(20, 0.9, None)]


def test_an_interfaces_amounts_are_rounded():
    reply = made.shopify_product()
    reply["variants"][0]["price"] = "85.600000000000009"
    found = read({"products": [reply]}, "https://shop.example/products.json").readings[0].offer
    assert (str(found.price), found.confidence) == ("85.60", 1)
    feed = made.rss("<g:price>12.396694 EUR</g:price>")
    found = read(feed, "https://shop.example/feed.xml").readings[0].offer
    assert (str(found.price), found.confidence) == ("12.40", 1)


def test_shopifys_reply_outranks_the_currency_that_was_asked_for():
    product = made.shopify_product()
    product["variants"][0]["price_currency"] = "USD"
    found = read({"products": [product]}, SHOPS["shopify"].listing_url, currency="EUR")
    assert [reading.offer.currency for reading in found.readings] == ["USD", "CAD"]


def test_a_woocommerce_site_gives_no_parent_or_draft_and_no_stock_that_cannot_be_bought():
    shop, site = SHOPS["woocommerce"], Site(name="shop", start_urls=[])
    unsold = {"is_purchasable": False, "is_in_stock": True}
    listed = [
        made.woo_product(1, type="variable", variations=[{"id": 4}]),
        made.woo_product(2, type="grouped", **unsold),
        made.woo_product(3, "?post_type=product&p=8&attribute_size=s", type="variation", **unsold),
        made.woo_product(4, "?attribute_size=s", type="variation", **unsold),
        made.woo_product(5, type="external", **unsold),
    ]
    found = read(listed, shop.listing_url, site=site).readings
    stock = {reading.item_id: reading.offer.availability for reading in found}
    assert stock == {"4": "out_of_stock", "5": "in_stock"}
    assert [one.item_id for one in read(shop.item, shop.item_url, site=site).readings] == ["6", "7"]
    selected = Site(name="shop", start_urls=[], fields={"price": "#mine"})
    body = shop.item.replace("</body>", '<i id="mine">7.00</i></body>')
    assert [one.item_id for one in read(body, shop.item_url, site=selected).readings] == ["5"]
    grouped = shop.item.replace("variations_form", "grouped_form product-type-grouped")
    assert not read(grouped, shop.item_url, site=site).readings
