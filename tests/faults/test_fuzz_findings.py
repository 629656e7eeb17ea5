"""The right outcome for each kind of input that once broke a parser."""

import io
import json
import signal
import zipfile
from datetime import date

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scrapy.http import Response

from pricelake.config.site_files import read_site
from pricelake.core import urls
from pricelake.core.errors import PricelakeError
from pricelake.core.tables import headers
from pricelake.core.tables.rows import RowReader
from pricelake.importing import formats
from pricelake.importing.options import Options
from pricelake.spiders.extraction import limits
from pricelake.spiders.forms import search_forms
from pricelake.spiders.responses import sitemap_entries
from tests.faults.samples import FORM, PLAIN_PAGE, URL
from tests.spiders.extraction.pages import card, json_ld, page, stated_offer
from tests.spiders.readers import miniatures
from tests.spiders.readers.miniatures import OLX_AD, SHOPS, read, shopify_product, woo_product

TANGLES = {
    "closed again": ("<div>" * 50_000 + "</div>" * 50_000, "too many tags open"),
    "stray ends": ("<span>" * 25_000 + "</x>" * 40_000, "too many tags open"),
    "copied": ("".join(f"<b id={n}>" for n in range(1500)) + "<p>x" * 1500, "formatting tags"),
    "attributes": (f"<p {' '.join(f'a{n}' for n in range(40_000))}>", "5,000 attributes"),
    "many": ("<p>a" * 500_001, "500,000 tags"),
}


@pytest.mark.parametrize("name", TANGLES)
def test_a_tangled_page_is_refused_unparsed(name):
    tangle, reason = TANGLES[name]
    found = read(PLAIN_PAGE + tangle, URL)
    assert (found.kind, found.document) == ("other", None)
    assert reason in found.evidence[0].source
    assert search_forms(FORM + tangle, URL) == []


@pytest.mark.parametrize(
    "bulk",
    [
        "<ul>" + "<li><p>a<br><img src=a>" * 10_000,
        "".join(f'<i class="icon-{n}"></i>' for n in range(3000)),
        '<i class="star"/>' * 3000,
        f'<p data-state="{"a b " * 40_000}">',
        "<select>" + "<option>a</option>" * 30_000,
    ],
    ids=["ends left out", "icons", "unclosed icons", "long attribute", "options"],
)
def test_a_page_that_is_only_large_or_sloppy_is_read(bulk):
    assert read(PLAIN_PAGE + bulk, URL).readings[0].offer.price == 48


def test_an_endless_entity_costs_only_itself():
    markup = json_ld(brand=f"A &amp; B&#{'9' * 5000};", offers=stated_offer(48))
    offer = read(PLAIN_PAGE + markup, URL).readings[0].offer
    assert (offer.brand, offer.price) == ("A & B", 48)


def test_reading_gives_up_at_its_time_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", 0.01)
    handler = signal.getsignal(signal.SIGVTALRM)
    found = read(page("".join(map(card, range(3000)))), URL)
    assert (found.kind, found.readings) == ("other", [])
    assert found.evidence[0].source == "it took more than 0.01 s of CPU"
    assert signal.getsignal(signal.SIGVTALRM) == handler
    assert signal.getitimer(signal.ITIMER_VIRTUAL) == (0, 0)


@pytest.mark.parametrize("odd", [[1], {"a": 1}, True, 5, "\ud83d", float("nan")], ids=ascii)
def test_an_odd_value_costs_only_its_own_field(odd):
    product = shopify_product() | {"body_html": odd, "featured_image": odd, "vendor": odd}
    product["variants"][0] |= {"sku": odd, "available": odd}
    ad = OLX_AD | {"photos": [odd], "price": {"regularPrice": {"value": 45, "currencyCode": odd}}}
    daraz = miniatures.daraz_search()
    daraz["mods"]["listItems"][0] |= {"inStock": odd, "image": odd, "skuId": odd}
    magento = miniatures.magento_reply()
    magento["data"]["products"]["items"][0] |= {"stock_status": odd, "variants": [{"product": odd}]}
    for name, body in {
        "shopify": {"products": [product]},
        "woocommerce": [woo_product(5, sku=odd, availability_html=odd, is_in_stock=True)],
        "olx": miniatures.olx_page({"listing": {"listing": {"ads": [ad], "totalPages": 1}}}),
        "daraz": daraz,
        "magento": magento,
    }.items():
        found = read(body, SHOPS[name].listing_url)
        assert (found.notes, found.cut_short) == ([], None)
        assert found.readings[0].offer.price == int(SHOPS[name].price)
        assert "\ud83d" not in (found.readings[0].item_id or "")


@pytest.mark.parametrize("places", [-2, 400, None, "two"])
def test_an_unknown_minor_unit_gives_no_price(places):
    products = [woo_product(5), woo_product(6)]
    products[0]["prices"]["currency_minor_unit"] = places
    bad, good = read(products, SHOPS["woocommerce"].listing_url).readings
    assert (bad.offer.price, bad.fault, good.offer.price) == (None, "its prices cannot be read", 20)


def test_garbled_paging_keeps_the_offers_and_delists_nothing():
    olx = miniatures.olx_page({"listing": {"listing": {"ads": [OLX_AD], "totalPages": "many"}}})
    for name, body in (("magento", miniatures.magento_reply(pages="many")), ("olx", olx)):
        found = read(body, SHOPS[name].listing_url)
        assert (len(found.readings), bool(found.cut_short)) == (1, True)


@pytest.mark.parametrize("path", ["a/..;jsessionid=1/b", "b;%6Asessionid=1", ".;sessid=1/b"])
def test_a_session_is_dropped_in_one_go(path):
    assert urls.normalise(f"https://shop.example/{path}") == "https://shop.example/b"


def test_a_sitemap_with_no_root_is_unreadable():
    with pytest.raises(ValueError, match="not XML"):
        list(sitemap_entries(Response(URL, body=b"<!-- <urlset>")))


def test_a_feed_with_an_undeclared_prefix_names_it():
    found = read(miniatures.rss("<g:price>5 EUR</g:price><h:size>L</h:size>"), URL)
    assert "prefix h" in found.cut_short
    assert found.notes == []


def _doubled(template):
    value = "&a0 {x: 1}"
    for n in range(1, 40):
        value = f"&a{n} " + template % f"{value}, *a{n - 1}"
    return value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"schedule: {{every: {_doubled('[%s]')}}}", "aliases"),
        (f"gate: {_doubled('{<<: [%s]}')}", "aliases"),
        ("? [[a]]\n: 1", "as YAML"),
        ("render: !!bool x", "as YAML"),
        ('queries: ["\\ud800"]', "as YAML"),
        ('exclude: ["a{99999999999999999999}"]', "too large"),
    ],
    ids=["aliases", "merges", "key", "tag", "half a character", "pattern"],
)
def test_an_odd_site_file_is_refused(tmp_path, text, cause):
    (path := tmp_path / "shop.yaml").write_text(f"start_urls: []\n{text}\n")
    with pytest.raises(PricelakeError, match=cause):
        read_site(path)


def readings_in(path):
    [table] = formats.open_tables(path, Options())
    rows = RowReader(table, headers.assign(table.headers, {}), "EUR", None)
    return [rows.read(row)[0] for row in table.rows()]


def test_a_date_beyond_the_calendar_costs_only_its_row(tmp_path):
    days = pa.array([2**31 - 1, date(2025, 1, 1)], pa.date32())
    pq.write_table(pa.table({"name": ["A", "B"], "date": days}), path := tmp_path / "a.parquet")
    assert [bool(one.fault) for one in readings_in(path)] == [True, False]


def test_a_deep_cell_costs_only_its_row(tmp_path):
    deep = json.loads("[" * 300 + "]" * 300)
    lines = [json.dumps({"name": "A", "price": price}) for price in (deep, 5)]
    (path := tmp_path / "a.jsonl").write_text("\n".join(lines))
    assert [(bool(one.fault), one.offer.price) for one in readings_in(path)] == [
        (True, None),
        (False, 5),
    ]


@pytest.mark.parametrize(
    ("sound", "damaged", "cause"),
    [("<v>5<", "<v>x<", "not an xlsx"), ('r="2"', 'r="4000000000"', "1,048,576 rows")],
)
def test_a_damaged_sheet_is_refused(tmp_path, sound, damaged, cause):
    book, packed, path = openpyxl.Workbook(), io.BytesIO(), tmp_path / "a.xlsx"
    book.active.append(["name", "price"])
    book.active.append(["A", 5])
    book.save(packed)
    with zipfile.ZipFile(packed) as whole, zipfile.ZipFile(path, "w") as copy:
        for name in whole.namelist():
            copy.writestr(name, whole.read(name).decode().replace(sound, damaged))
    with pytest.raises(PricelakeError, match=cause):
        readings_in(path)
