import gzip
from datetime import UTC, datetime
from decimal import Decimal

import duckdb
import pyarrow.parquet as pq
import pytest

from pricelake.config.site_files import load_site
from pricelake.config.sites import Site
from pricelake.core.errors import PricelakeError
from pricelake.importing.importer import import_file
from pricelake.lake import catalogue
from pricelake.spiders.readers import read
from tests.batches import days_ago
from tests.shop_server import publish, rows, write_site
from tests.spiders.readers.miniatures import rss

URL = "https://shop.example/feed"
DATES = "2024-03-01T00:00+0100/2024-03-10"
ATTRIBUTES = (
    "<g:shipping><g:price>4.00 EUR</g:price></g:shipping><g:price>20.00 EUR</g:price>"
    "<g:sale_price>15.00 EUR</g:sale_price><g:availability>out_of_stock</g:availability>"
    f"<g:sale_price_effective_date>{DATES}</g:sale_price_effective_date>"
)
RSS = rss(f"<link>https://shop.example/k</link>{ATTRIBUTES}").encode()
FEEDS = {
    "a.xml": RSS,
    "a.xml.gz": gzip.compress(RSS, mtime=0),
    "a.atom": (
        '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:g="http://base.google.com/ns/1.0"><entry>'
        '<id>tag:1</id><g:id>K</g:id><title>Tin kettle</title><link rel="self" href="/no"/>'
        f'<link href="https://shop.example/k"/>{ATTRIBUTES}</entry></feed>'
    ).encode(),
    "a.tsv": (
        "id\ttitle\tlink\tprice\tsale price\tsale price effective date\tavailability\n"
        f"K\tTin kettle\thttps://shop.example/k\t20.00 EUR\t15.00 EUR\t{DATES}\tout of stock\n"
    ).encode(),
}


@pytest.mark.parametrize("name", FEEDS)
@pytest.mark.parametrize(
    ("day", "prices"), [((2, 28), (20, None)), ((3, 10, 23), (15, 20)), ((3, 11), (20, None))]
)
def test_a_crawl_and_an_import_read_a_feed_alike(home, tmp_path, name, day, prices):
    at = datetime(2024, *day, tzinfo=UTC)
    (tmp_path / name).write_bytes(FEEDS[name])
    batch = catalogue.find(home.lake, import_file(home, tmp_path / name, "s", observed_at=at))
    [row] = pq.read_table(home.lake.open(batch.manifest.files("observations")[0])).to_pylist()
    [reading] = read(FEEDS[name], URL, at=at).readings
    fields = ("sku", "url", "price", "list_price", "currency", "availability")
    wanted = ["K", "https://shop.example/k", *prices, "EUR", "out_of_stock"]
    assert [row[field] for field in fields] == wanted
    assert [getattr(reading.offer, field) for field in fields] == wanted


def test_a_feed_without_sales_ends_them():
    [reading] = read(rss("<g:price>20.00 EUR</g:price>").encode(), URL).readings
    assert "list_price" not in reading.unread


def test_a_sale_with_unreadable_dates_gives_no_price():
    found = read(RSS.replace(DATES.encode(), b"spring"), URL)
    assert "sale's dates" in found.readings[0].fault
    assert found.cut_short


def with_entity(definition):
    feed = rss("<g:price>2&x;.00 EUR</g:price>")
    return feed.replace("<rss", f"<!DOCTYPE rss [<!ENTITY x {definition}>]><rss").encode()


@pytest.mark.parametrize("fault", ["cut off", "entity", "file entity", "no prices"])
def test_a_bad_feed_is_refused_whole(home, tmp_path, fault):
    (digit := tmp_path / "digit").write_text("7")
    body = {
        "cut off": RSS[:-10],
        "entity": with_entity('"7"'),
        "file entity": with_entity(f'SYSTEM "{digit.as_uri()}"'),
        "no prices": rss("").encode(),
    }[fault]
    found = read(body, URL)
    assert (found.readings, bool(found.cut_short)) == ([], True)
    (path := tmp_path / "a.xml").write_bytes(body)
    with pytest.raises(PricelakeError, match=r"a\.xml"):
        import_file(home, path, "shop")


PARTS = {
    "shipping": ("country", "region", "service", "price"),
    "installment": ("months", "amount", "downpayment"),
    "subscription_cost": ("period", "period_length", "amount"),
}
COLA = {"id": "K", "title": "Fizz Cola 330 ml", "price": "9.00 EUR", "gtin": "4006381333931"}


def as_xml(*items):
    def element(name, text):
        parts = zip(PARTS.get(name, ()), text.split(":"), strict=False)
        return f"<g:{name}>{''.join(element(*part) for part in parts) or text}</g:{name}>"

    def item(given):
        each = ((name, one) for name, text in given.items() for one in text.split(","))
        return f"<item>{''.join(element(*pair) for pair in each)}</item>"

    return rss().replace("</channel>", "".join(map(item, items)) + "</channel>").encode()


def as_text(*items):
    return "".join(
        "\t".join(cells) + "\n" for cells in [items[0], *map(dict.values, items)]
    ).encode()


@pytest.mark.parametrize(("suffix", "write"), [("xml", as_xml), ("tsv", as_text)])
@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ({"multipack": "6"}, {"name": "Fizz Cola 330 ml (6 pack)", "gtin": None}),
        ({"multipack": "1", "is_bundle": "no"}, {"name": COLA["title"], "gtin": "04006381333931"}),
        ({"is_bundle": "yes", "mpn": "F1"}, {"gtin": None, "mpn": None}),
        ({"unit_pricing_measure": "1.5kg"}, {"quantity": Decimal("1.5"), "unit": "kg"}),
        ({"unit_pricing_measure": "20ct"}, {"quantity": 20, "unit": "item"}),
        ({"unit_pricing_measure": "330ml", "multipack": "6"}, {"quantity": 1980, "unit": "ml"}),
        ({"unit_pricing_measure": "1980ml", "multipack": "6"}, {"quantity": 1980}),
        ({"subscription_cost": "month:24:30.00 EUR"}, {"price": None, "conditional_price": 9}),
        ({"installment": "24:30.00 EUR"}, {"price": None}),
        ({"installment": "3:3.00 EUR"}, {"price": 9}),
        ({"installment": "3:3.00 EUR:1.00 EUR"}, {"price": 9}),
        ({"color": "Red", "size": "XL"}, {"variant": "Red / XL"}),
        (
            {"shipping": "AT:::1.00 EUR,DE:BY::2.00 EUR,DE::Fast:9.00 EUR,DE:::4.00 EUR"},
            {"shipping": 4},
        ),
        ({"shipping": "AT:::1.00 EUR"}, {"shipping": None}),
        ({"price": "19.990 TND"}, {"price": Decimal("19.99"), "currency": "TND"}),
    ],
)
def test_attributes_are_read_alike_in_a_crawl_and_an_import(
    home, tmp_path, suffix, write, given, wanted
):
    site = write_site(home, URL, country="DE", locale="de_DE")
    (path := tmp_path / f"a.{suffix}").write_bytes(body := write(COLA | given))
    [row] = rows(home, import_file(home, path, site), "observations")
    [reading] = read(body, URL, site=load_site(home, site)).readings
    assert (row["fault"], reading.fault) == (None, None)
    assert {field: row[field] for field in wanted} == wanted
    assert {field: getattr(reading.offer, field) for field in wanted} == wanted


@pytest.mark.parametrize(
    "titles",
    [['"Big pan', "Pot", 'Wok 12"'], ['"Big" pan', "Pot", "Wok"], ['"Big pan', "Pot", "Wok"]],
)
def test_a_stray_quote_stays_in_its_cell(home, tmp_path, titles):
    items = [{"id": str(n), "title": one, "price": f"{n} EUR"} for n, one in enumerate(titles, 1)]
    (path := tmp_path / "a.tsv").write_bytes(body := as_text(*items))
    wanted = list(zip(titles, (1, 2, 3), strict=True))
    assert [(one.offer.name, one.offer.price) for one in read(body, URL).readings] == wanted
    imported = rows(home, import_file(home, path, "shop"), "observations")
    assert [(row["name"], row["price"]) for row in imported] == wanted


def test_a_quoted_cell_may_hold_lines():
    body = as_text(COLA | {"title": '"A ""big""\ncola"'}, COLA | {"id": "L"})
    assert [one.offer.name for one in read(body, URL).readings] == ['A "big" cola', COLA["title"]]


@pytest.mark.parametrize("code", ["", " EUR"])
@pytest.mark.parametrize("write", [as_xml, as_text, lambda *two: gzip.compress(as_text(*two), 0)])
def test_a_feed_that_is_cut_within_a_price_says_so(write, code):
    body = write(*({"id": n, "title": "Desk", "price": f"{n}299.00{code}"} for n in "31"))
    start = body.index(b"1299.00")
    for end in range(start + 1, start + len(f"1299.00{code}")):
        found = read(body[:end], URL, currency="EUR")
        assert found.cut_short
        assert {one.offer.price for one in found.readings} <= {3299, None}
    assert not read(body.removesuffix(b"\n"), URL, currency="EUR").cut_short


@pytest.mark.parametrize(
    "prices", [("3299", "1299"), ("5", "7.5", "2.25", "1299.95"), ("5 EUR", "7", "1299 EUR")]
)
def test_no_cut_of_a_crawled_feed_gives_part_of_a_price(prices):
    body = as_text(*({"id": f"K{n}", "title": "Desk", "price": p} for n, p in enumerate(prices)))
    true = [Decimal(price.removesuffix(" EUR")) for price in prices]
    for end in range(body.index(b"1299") + 1, body.rindex(prices[-1][-1].encode()) + 1):
        found = read(body[:end], URL, currency="EUR")
        assert found.cut_short
        assert [one.offer.price for one in found.readings] == [*true[:-1], None]
    assert [one.offer.price for one in read(body, URL, currency="EUR").readings] == true


def test_an_imported_feed_needs_no_last_line_break(home, tmp_path):
    (path := tmp_path / "a.tsv").write_text("id\ttitle\tprice\nK\tDesk\t3299\nL\tLamp\t12")
    imported = rows(home, import_file(home, path, "shop", currency="EUR"), "observations")
    assert [row["price"] for row in imported] == [3299, 12]


@pytest.mark.slow
def test_variants_keep_their_ids_and_a_pack_or_bundle_is_another_product(home, cli, tmp_path):
    def offers_after(site, days, *items):
        (path := tmp_path / f"{site}{days}.xml").write_bytes(as_xml(*items))
        publish(home, import_file(home, path, site, observed_at=days_ago(days)))
        cli("build")
        with duckdb.connect(home.warehouse, read_only=True) as db:
            return db.sql(
                "SELECT offer_id, variant, product_id FROM offers ORDER BY sku"
            ).fetchall()

    two = [COLA | {"id": name, "link": URL} for name in "AB"]
    ids = [offer[0] for offer in offers_after("a", 4, *two)]
    for days, colour in ((3, "Red"), (2, "Ruby")):
        found = offers_after("a", days, *(item | {"color": colour} for item in two))
        assert [offer[:2] for offer in found] == [(one, colour) for one in ids]
    others = [COLA | {"id": "C", "multipack": "6"}, COLA | {"id": "D", "is_bundle": "yes"}]
    products = [offer[2] for offer in offers_after("b", 1, *others)]
    assert len({products[0], *products[2:]}) == 3


def test_a_header_may_name_the_parts_of_a_rate_and_be_repeated():
    rates = "\t".join(["shipping(price:country)"] * 2)
    body = f"id\ttitle\tprice\t{rates}\nK\tCola\t9 EUR\t1 EUR:AT\t4 EUR:DE\n".encode()
    site = Site(name="shop", start_urls=[], locale="de_DE")
    assert read(body, URL, site=site).readings[0].offer.shipping == 4
    assert read(body, URL).readings[0].offer.shipping is None
