from decimal import Decimal

import pytest

from pricelake.spiders.readers import Reply, all_readers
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


def test_shopify_pages_to_a_short_page_or_its_limit():
    full = {"products": [made.shopify_product(number) for number in range(1, 251)]}
    url = f"{SHOP}/products.json?limit=250&page="
    assert read(full, f"{url}99").next_urls == [f"{url}100"]
    assert "25,000" in read(full, f"{url}100").cut_short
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
    assert found.next_urls == [f"{url}&page=4", f"{url}&type=variation&page=1"]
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
