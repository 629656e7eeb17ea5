"""What a user's spider may put in an item."""

from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st
from scrapy.http import HtmlResponse

from pricelake.config.sites import Site
from pricelake.core.offer import NEGATIVE_PRICE, OFFER_FIELDS
from pricelake.spiders.own.offers import ItemReader
from pricelake.spiders.status import Coverage, CrawlStatus

URL = "https://shop.example/c/kettles"


def read(item, page="<p>", status=None, **keys):
    site = Site(name="shop", start_urls=[URL], spider="mine", **keys)
    response = HtmlResponse(URL, body=page, encoding="utf-8")
    return ItemReader(site, status or CrawlStatus(), response).read({"name": "Kettle"} | item)


@pytest.mark.parametrize(
    ("given", "price", "currency"),
    [
        ("1.299,00 €", "1299", "EUR"),
        ("\n £1,299.50 ", "1299.5", "GBP"),
        ("1.299 €", "1299", "EUR"),
        ("19,99 € inkl. 19% MwSt.", "19.99", "EUR"),
        ("19.99", "19.99", "CAD"),
        ("$5", "5", "CAD"),
        ("US$5", "5", "USD"),
        (["€", "19,99"], "19.99", "EUR"),
        (["", "€19.99", "€19.99"], "19.99", "EUR"),
        ('<span class="p2">19,99&nbsp;€</span>', "19.99", "EUR"),
        (0.1 + 0.2, "0.3", "CAD"),
        (1.299, "1.299", "CAD"),
        (100, "100", "CAD"),
        (Decimal("1E+2"), "100", "CAD"),
        ([Decimal("7.5")], "7.5", "CAD"),
    ],
)
def test_a_price_is_read_in_any_form(given, price, currency):
    found = read({"price": given}, currency="CAD")
    assert (found.offer.price, found.offer.currency) == (Decimal(price), currency)
    assert not found.fault


@pytest.mark.parametrize("given", [None, "", [], "Call us", 0, "0,00 €", float("nan")])
def test_no_price_is_no_fault(given):
    found = read({"price": given})
    assert (found.offer.price, found.fault) == (None, None)


@pytest.mark.parametrize(
    "given",
    [
        *("$120 $60", "2 for $5", "€19 99", "12<sup>99</sup>", "1.299", "1.2.3"),
        *(["19", "99"], ["19", "19"], [24.99, 19.99], {"amount": 5}, True, 1e30, float("inf")),
    ],
    ids=str,
)
def test_a_price_that_could_be_misread_is_a_fault(given):
    found = read({"price": given}, currency="USD")
    assert found.offer.price is None
    assert found.fault.startswith("the price cannot be read: ")
    assert "price" in found.raw


def test_what_settles_a_price():
    assert read({"price": "1.299"}, locale="de_DE").offer.price == 1299
    assert read({"price": "1.299"}, locale="en_US", currency="EUR").offer.price == Decimal("1.299")
    assert read({"price": 5, "currency": "€"}, currency="USD").offer.currency == "EUR"
    assert read({"price": "$5", "currency": "aud"}).offer.currency == "AUD"
    tagged = '<meta property="og:price:currency" content="NZD">'
    assert {read({"price": one}, tagged).offer.currency for one in ("$5", 5)} == {"NZD"}
    assert read({"price": 5}).offer.currency is None
    assert "it is in EUR" in read({"price": "5 €", "currency": "USD"}).fault
    assert {read({"price": one}).fault for one in (-5, "-5,00 €")} == {NEGATIVE_PRICE}
    ranged = read({"price": "26 - 50 €"}).offer
    assert (ranged.price, ranged.price_max, ranged.currency) == (26, 50, "EUR")


def test_the_other_fields_are_typed_and_what_is_left_out_is_told():
    item = {
        "name": ["Steel ", " kettle"],
        "url": "../p/1",
        "sku": 7,
        "price": "20 €",
        "list_price": "25,00 €",
        "shipping": "Free",
        "availability": "Sold out",
        "category": ["Home", "Kitchen"],
        "rating": "4,5 of 5",
        "min_order": "2",
        "quantity": "1.7",
        "unit": "l",
        "gtin": 4006381333931,
        "mpn": "N/A",
        "Brand": "A",
    }
    offer = read(item, status=(status := CrawlStatus())).offer
    assert (offer.name, offer.url, offer.sku) == ("Steel kettle", "https://shop.example/p/1", "7")
    assert (offer.list_price, offer.shipping, offer.availability) == (25, 0, "out_of_stock")
    assert (offer.category, offer.rating, offer.min_order) == ("Home > Kitchen", 4.5, 2)
    assert (offer.quantity, offer.unit, offer.gtin) == (Decimal("1.7"), "l", "04006381333931")
    status.conclude(Coverage())
    assert status.report.notes == [
        "`Brand` is no field of an offer, and was left out. Did you mean `brand`?",
        "`mpn` was left out: it is not a valid one",
    ]


@given(
    st.decimals(min_value="0.01", max_value=10**7, places=2),
    st.sampled_from(["de_DE", "en_US", "fr_FR", "de_CH", "pl_PL", "en_IN", "it_IT"]),
    st.sampled_from(["EUR", "GBP", "CHF"]),
)
def test_a_price_reads_as_any_shop_writes_it(amount, locale, currency):
    offer = read({"price": format_currency(amount, currency, locale=locale)}).offer
    assert (offer.price, offer.currency) == (amount, currency)


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()
VALUES = SCALARS | st.decimals() | st.text("0123456789.,-€$ <>;")


@given(st.dictionaries(st.sampled_from(OFFER_FIELDS), VALUES | st.lists(VALUES, max_size=3)))
def test_no_value_stops_a_crawl(item):
    offer = read(item).offer
    assert offer.price is None or offer.price > 0
    assert offer.url
