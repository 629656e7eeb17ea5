from decimal import Decimal
from pathlib import Path

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pricelake.config.site_files import read_site
from pricelake.config.sites import Site
from pricelake.core.offer import OFFER_FIELDS
from pricelake.spiders.readers import Reply
from pricelake.spiders.readers.registry import BUILT_IN
from tests.batches import days_ago, land_clean
from tests.spiders.readers.miniatures import SHOPS, page, read

EXAMPLES = Path(__file__).parents[3] / "examples/sites"
READERS = {reader.name: reader for reader in BUILT_IN}
MARKETPLACES = [name for name, reader in READERS.items() if reader.confined]


@pytest.mark.parametrize("name", READERS)
def test_a_listing_and_a_page_give_the_same_price(name):
    shop = SHOPS[name]
    listing, item = read(shop.listing, shop.listing_url), read(shop.item, shop.item_url)
    assert (listing.kind, item.kind, len(item.readings)) == ("listing", "product", shop.offers)
    for found in (listing, item):
        offer = found.readings[0].offer
        assert (offer.name, offer.price) == ("Tin kettle", Decimal(shop.price))
        assert offer.currency == shop.currency
        assert (found.notes, found.cut_short) == ([], None)
        assert bool(found.next_urls) == (name == "shopify" and found is listing)
    assert item.document is not None
    assert any(one.field == "price" and not one.passed_over for one in item.evidence)
    first = listing.readings[0]
    assert first.kind == ("card" if name in MARKETPLACES else "page")
    assert "gtin" in first.unread
    assert name not in MARKETPLACES or "?" not in first.offer.url


def test_a_listing_and_a_page_are_one_offer_in_the_warehouse(home, cli):
    for name, shop in SHOPS.items():
        listing, item = read(shop.listing, shop.listing_url), read(shop.item, shop.item_url)
        for days, found in ((3, listing), (2, item), (1, listing)):
            rows = [
                {field: getattr(one.offer, field) for field in OFFER_FIELDS}
                | {"kind": one.kind, "item_id": one.item_id, "unread": one.unread}
                for one in found.readings
            ]
            land_clean(home, name, rows, at=days_ago(days), complete=False)
    cli("build")
    with duckdb.connect(home.warehouse, read_only=True) as db:
        counts = dict(db.sql("SELECT site, count(*) FROM offers GROUP BY site").fetchall())
    assert counts == {name: shop.offers for name, shop in SHOPS.items()}


@given(st.sampled_from(list(SHOPS.values())), st.integers(0, 600), st.integers(1, 300))
def test_a_damaged_reply_gives_no_error_and_no_price_of_zero(shop, start, length):
    for body, url in ((shop.item, shop.item_url), (str(shop.listing), shop.listing_url)):
        found = read(body[:start] + body[start + length :], url)
        assert all(one.offer.price is None or one.offer.price > 0 for one in found.readings)


@pytest.mark.parametrize("name", [name for name in READERS if name != "merchant-feed"])
def test_a_listing_that_cannot_be_read_is_never_taken_as_empty(name):
    assert read(page("<p>Something else</p>"), SHOPS[name].listing_url).cut_short


@pytest.mark.parametrize("name", MARKETPLACES)
def test_an_unknown_layout_goes_to_the_generic_reader(name):
    body = page('<h1>Tin kettle</h1><p class="price">€12.00</p><button>Add to cart</button>')
    found = read(body, SHOPS[name].item_url)
    assert found.readings[0].offer.price == 12
    assert found.notes == [READERS[name].unknown_layout]


@pytest.mark.parametrize("name", MARKETPLACES)
def test_an_ordinary_page_causes_no_note(name):
    url = Reply(b"", SHOPS[name].item_url).link("/help/returns.html")
    found = read(page("<h1>Returns</h1>"), url)
    assert (found.kind, found.notes, found.cut_short) == ("other", [], None)
    assert found.document is not None


@pytest.mark.parametrize("name", MARKETPLACES)
def test_a_search_stays_on_the_shop_and_keeps_its_words_as_text(name):
    reader, shop = READERS[name], SHOPS[name]
    search = Reply(b"", reader.search_url(shop.item_url, "tea & #1/2"))
    assert search.url_parts.hostname == Reply(b"", shop.item_url).url_parts.hostname
    assert "%26" in search.url
    assert "%231%2F2" in search.url
    assert reader.search_url(f"https://www.{name}.com.shop.example/", "tea") is None


@pytest.mark.parametrize("name", [name for name in READERS if name != "merchant-feed"])
def test_a_site_files_selector_wins(name):
    shop = SHOPS[name]
    site = Site(name="shop", start_urls=[], fields={"price": "#mine"})
    body = shop.item.replace("</body>", '<i id="mine">7.00</i></body>')
    [reading] = read(body, shop.item_url, site=site).readings
    assert (reading.offer.price, reading.extractor) == (7, "selector")


def test_generic_turns_the_readers_off():
    assert not read(SHOPS["shopify"].listing, SHOPS["shopify"].listing_url, generic=True).readings


@pytest.mark.parametrize("name", [*MARKETPLACES, "merchant-feed"])
def test_the_example_site_file_is_valid(name):
    [url] = read_site(EXAMPLES / f"{name}.yaml").start_urls
    assert READERS[name].claims(Reply(SHOPS["merchant-feed"].listing.encode(), url))


@pytest.mark.parametrize(
    ("host", "name"),
    [
        *((f"www.amazon.{end}", "amazon") for end in ("com", "de", "co.uk", "com.be", "com.tr")),
        ("benl.ebay.be", "ebay"),
        ("sp.olx.com.br", "olx"),
        *((host, None) for host in ("amazon.jobs", "amazon.co.de", "ebay.github.io", "olx.a.pl")),
    ],
)
def test_a_marketplace_is_known_under_each_countrys_suffix(host, name):
    reply = Reply(b"", f"https://{host}/")
    assert next((one.name for one in READERS.values() if one.claims(reply)), None) == name
