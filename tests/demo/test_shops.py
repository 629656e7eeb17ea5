import socket
from datetime import date, timedelta

import httpx
import pytest

import pricelake
from pricelake.config.site_files import load_site, site_files
from pricelake.core.barcodes import gtin14
from pricelake.demo.catalogue import PRODUCTS, SHOPS
from pricelake.demo.own_shop import import_own_shop, own_catalogue
from pricelake.demo.shops import page
from pricelake.demo.sites import demo_home, opened_shops, reopened_shops
from tests.batches import land

DAY = date(2027, 1, 15)


def test_barcodes_are_valid():
    barcodes = [product.barcode for product in PRODUCTS if product.barcode]
    assert len({gtin14(barcode) for barcode in barcodes} - {None}) == len(barcodes) == 24


def test_every_product_is_sold_somewhere():
    sold = {offer.mpn for shop in SHOPS for offer in shop.offers(DAY)}
    assert sold == {product.model for product in PRODUCTS}


def test_every_day_has_sales_and_sold_out_offers():
    for days in range(45):
        offers = [offer for shop in SHOPS for offer in shop.offers(DAY + timedelta(days))]
        assert any(offer.list_price for offer in offers)
        assert any(offer.availability == "out_of_stock" for offer in offers)


@pytest.mark.parametrize("shop", SHOPS, ids=lambda shop: shop.markup)
def test_every_page_reads_as_the_catalogue_has_it(shop):
    for offer in shop.offers(DAY):
        body = page(shop, offer.url, DAY).encode()
        [read] = pricelake.extract(body, f"http://shop.example{offer.url}", currency="USD")
        for field in ("name", "price", "list_price", "availability"):
            assert getattr(read, field) == getattr(offer, field)


def test_a_rival_is_always_under_map_and_the_own_shop_never_is():
    own = [row for row in own_catalogue() if row["map"]]
    assert all(row["price"] >= row["map"] for row in own)
    floors = {row["mpn"]: row["map"] for row in own}
    for days in range(0, 1100, 3):
        offers = (offer for shop in SHOPS for offer in shop.offers(DAY + timedelta(days)))
        assert any(offer.price < floors.get(offer.mpn, 0) for offer in offers)


def test_a_demo_home_is_used_again_and_keeps_changed_rules(home):
    with opened_shops(home):
        land(home, SHOPS[0].site, [{"name": "Kettle"}])
        import_own_shop(home)
    changed = home.pricing_rules.read_text().replace("-1%", "-2%")
    home.pricing_rules.write_text(changed)
    assert demo_home(home) is home
    import_own_shop(home)
    assert home.pricing_rules.read_text() == changed


@pytest.mark.parametrize(
    ("name", "text"), [("pricing.yaml", "rules: []"), ("settings.yaml", "own_site: mine")]
)
def test_the_demo_keeps_away_from_a_users_rules_and_settings(home, name, text):
    (home.path / name).write_text(text)
    assert demo_home(home).path == home.path / "demo"


@pytest.mark.parametrize("name", ["mine", SHOPS[0].site])
def test_the_demo_keeps_away_from_a_users_site(home, name):
    (home.sites / f"{name}.yaml").write_text("start_urls: []")
    assert demo_home(home).path == home.path / "demo"
    with reopened_shops(home):
        assert [path.read_text() for path in site_files(home).values()] == ["start_urls: []"]


def test_the_demo_keeps_away_from_a_users_imports(home):
    land(home, "mine", [{"name": "Kettle"}], kind="import")
    assert demo_home(home).path == home.path / "demo"


def test_a_shop_whose_port_is_taken_moves_and_keeps_the_users_edits(home):
    with opened_shops(home) as origins:
        port = httpx.URL(origins[SHOPS[0]]).port
    with site_files(home)[SHOPS[0].site].open("a") as file:
        file.write("max_pages: 7\n")
    with socket.create_server(("127.0.0.1", port)), reopened_shops(home):
        site = load_site(home, SHOPS[0].site)
        assert httpx.URL(site.start_urls[0]).port != port
        assert "made-up shop" in httpx.get(site.start_urls[0], trust_env=False).text
    assert site.max_pages == 7
