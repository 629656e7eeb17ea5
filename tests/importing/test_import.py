import gzip
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import orjson
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pricelake.core.errors import PricelakeError
from pricelake.importing.importer import import_file
from pricelake.lake import batch_writer, catalogue

MARCH_14 = datetime(2024, 3, 14, tzinfo=UTC)


def column(rows, field):
    return [row[field] for row in rows]


def essentials(rows):
    return [tuple(row[f] for f in ("sku", "name", "price", "observed_at", "fault")) for row in rows]


MUG = [("007", "Mug, blå", Decimal("1299.99"), MARCH_14, None)]
PLAIN = 'sku,name,price,observed_at\n007,"Mug, blå",1299.99,2024-03-14\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", PLAIN),
        ("a.csv", PLAIN.replace("å", "a\u030a")),
        ("a.CSV.gz", gzip.compress(PLAIN.encode(), mtime=0)),
        ("a.csv", "\ufeff" + PLAIN.replace("\n", "\r")),
        (
            "a.csv",
            "sep=;\nProduct\n\nArt.-Nr.;Titel;Preis;Datum;\n007;Mug, blå;1.299,99 €;14.03.24;\n;;;",
        ),
        ("a.tsv", "Item No\tTitle\tPrice (EUR)\tDate\n\n007\tMug, blå\t1 299,99\t14 Mar 2024"),
        ("a.jsonl", '{"sku": "007", "title": "Mug, blå", "price": 1299.99, "date": "3/14/2024"}'),
    ],
)
def test_the_same_offer_however_it_is_saved(load, name, content):
    assert essentials(load(content, name)) == MUG


def test_parquet(load, tmp_path):
    price = pa.array([1299.99], pa.float32())
    columns = {"sku": ["007"], "name": ["Mug, blå"], "price": price, "date": [date(2024, 3, 14)]}
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    assert essentials(load(None, "a.parquet")) == MUG


def test_xlsx_with_a_cover_sheet_and_formatted_cells(load, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Spring prices"])
    sheet = workbook.create_sheet("Prices")
    for row in (["Spring"], [], ["SKU", "Title", "Price", "Date", "EAN"]):
        sheet.append(row)
    sheet.append([7, "Mug, blå", 1299.99, date(2024, 3, 14), 4006381333931, "a note"])
    sheet["A4"].number_format, sheet["C4"].number_format = "000", "[$£-809]#,##0.00"
    workbook.save(tmp_path / "a.xlsx")
    [row] = load(None, "a.xlsx")
    assert essentials([row]) == MUG
    assert (row["currency"], row["gtin"], row["source"]) == ("GBP", "04006381333931", "a.xlsx:4")


def test_an_absent_column_is_unread_and_a_blank_cell_is_not(load):
    [row] = load("name,price,brand,colour\nMug,0,,blue")
    assert (row["price"], row["brand"], row["kind"]) == (None, None, "row")
    assert {"sku", "url", "list_price"} <= set(row["unread"])
    assert not {"price", "currency", "brand"} & set(row["unread"])
    assert "Ignored the columns 'colour'" in load.manifest.notes[0]
    assert (load.manifest.whole, load.manifest.complete) == (False, False)


def test_the_same_file_and_options_twice_change_nothing(home, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("name,price\nMug,5")
    first = import_file(home, path, "shop", currency="usd")
    keys = home.lake.keys("batches")
    again = import_file(home, path.rename(tmp_path / "b.csv"), "shop", currency="USD")
    assert [again] == [first] == [batch.id for batch in catalogue.read(home.lake)]
    assert home.lake.keys("batches") == keys
    assert import_file(home, tmp_path / "b.csv", "shop", currency="EUR") != first


@pytest.mark.parametrize(
    "line",
    [
        "Mug,call us,",
        "Mug,from 5,",
        "Mug,5-9,",
        "Mug,5/kg,",
        "Mug,12,5,",
        "Mug",
        "Mug,£5,USD",
    ],
)
def test_a_row_that_cannot_be_read_is_kept_with_its_fault(load, line):
    good, bad = load(f"name,price,currency\nCup,5,\n{line}".replace("12,5,", "12,5,EUR"))
    assert good["fault"] is None
    assert bad["fault"]
    assert bad["source"] == "prices.csv:3"
    assert line.split(",")[0] in bad["raw"]


def test_a_broken_json_line_is_one_bad_row(load):
    rows = load('{"name": "Mug"}\n{"name": \n{"name": ["Cup"]}', "a.jsonl")
    assert [bool(fault) for fault in column(rows, "fault")] == [False, True, True]


def test_a_garbled_row_keeps_a_complete_file_from_delisting(load):
    load("name,price\nMug,5", complete=True)
    assert (load.manifest.whole, load.manifest.complete) == (True, True)
    load("name,price\nMug,5\nCup, large,6", complete=True)
    assert (load.manifest.whole, load.manifest.complete) == (True, False)


def test_a_bad_minor_field_is_dropped_and_noted(load):
    [row] = load("name,price,EAN,url\nMug,5,4.00638E+12,/mug")
    assert (row["price"], row["gtin"], row["url"], row["fault"]) == (5, None, None, None)
    assert orjson.loads(row["raw"])["EAN"] == "4.00638E+12"
    assert {"gtin", "url"} <= set(row["unread"])
    assert "line 2: EAN '4.00638E+12'" in " ".join(load.manifest.notes)


def test_an_undated_row_among_dated_ones_is_not_taken_for_today(load):
    content = "name,date\nMug,2020-01-01\nCup,"
    assert "no date" in load(content)[1]["fault"]
    assert load(content, observed_at=MARCH_14)[1]["observed_at"] == MARCH_14


def test_where_the_currency_comes_from(home, load):
    (home.sites / "shop.yaml").write_text("start_urls: []\ncurrency: CAD")
    content = "name;price;currency\na;£5;\nb;5;usd\nc;$5;AUD\nd;$5 USD;\ne;5;"
    assert column(load(content), "currency") == ["GBP", "USD", "AUD", "USD", "EUR"]
    assert column(load("name,price\na,$5", currency=None), "currency") == ["CAD"]
    assert column(load("name,price_usd\na,5"), "currency") == ["USD"]


def test_a_header_in_another_currency_is_not_read_as_the_rows(load):
    [row] = load("name,Price (EUR),MSRP (USD),Shipping (EUR)\na,5,9,2")
    assert (row["price"], row["list_price"], row["shipping"]) == (5, None, 2)


def test_a_sale_price_is_what_the_buyer_pays(load):
    rows = load("Name,Sale price,Regular price\na,4,5\nb,,5")
    assert [(row["price"], row["list_price"]) for row in rows] == [(4, 5), (5, None)]


def test_a_header_of_several_words_may_end_in_a_currency(load):
    content = "Name,Regular price (GBP),Sale price in GBP\na,5,4"
    assert load(content, fields="price list_price currency") == [(4, 5, "GBP")]


def test_stock_and_condition_words(load):
    rows = load(
        "name,stock,condition\na,Sold out,Pre-owned\nb,12,New\nc,0,Seller refurbished\nd,yes,"
    )
    assert column(rows, "availability") == ["out_of_stock", "in_stock"] * 2
    assert column(rows, "condition") == ["used", "new", "refurbished", None]


def test_a_stated_mapping(load):
    columns = {"name": "id", "price": "net", "quantity": ""}
    [row] = load("id,price,Net,quantity\n01,6,5,40", columns=columns)
    assert (row["name"], row["sku"], row["price"], row["quantity"]) == ("01", "01", 5, None)


@pytest.mark.parametrize(
    ("cells", "locale", "first"),
    [
        (["1.234", "5,5"], None, "1234"),
        (["1.234", "5.5"], "de_DE", "1.234"),
        (["1.234"], "de_DE", "1234"),
        (["1,234"], "en-US", "1234"),
        (["-5"], None, "-5"),
    ],
)
def test_the_column_decides_its_decimal_mark_and_then_the_locale(load, cells, locale, first):
    rows = load("name;price\n" + "\n".join(f"Mug;{cell}" for cell in cells), locale=locale)
    assert rows[0]["price"] == Decimal(first)


@pytest.mark.parametrize(
    ("other", "locale", "month"),
    [("13/02/2024", None, 2), ("02/13/2024", None, 1), ("", "en_GB", 2), ("", "en_US", 1)],
)
def test_the_column_decides_its_date_order_and_then_the_locale(load, other, locale, month):
    rows = load(f"name,date\na,01/02/2024\nb,{other}", locale=locale)
    assert rows[0]["observed_at"].month == month


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "name,price\na,5\nb,1.234", {}, r"line 3: '1.234'.*1.234 or 1234.*--locale"),
        ("a.csv", "name;price\na;1,5\nb;1.5\nc;1.234", {}, "line 4"),
        ("a.csv", "name,date\na,01/02/2024", {}, r"line 2: '01/02/2024'.*--locale"),
        ("a.csv", "name,price\na,\nb,\nc,5", {"currency": None}, "line 4: .*--currency"),
        ("a.csv", "name,price\na,$5", {"currency": None}, "several currencies"),
        ("a.csv", "name,price\na,5", {"currency": "euro"}, "not an ISO 4217 code"),
        ("a.csv", "what,price\na,5", {}, "no column holds the name.*'what', 'price'"),
        ("a.csv", "name,price,Price\na,5,6", {}, "could each be the price"),
        ("a.csv", "name\na", {"columns": {"prize": "name"}}, "Use price"),
        ("a.csv", "name\na", {"columns": {"price": "Net"}}, "no column is headed 'Net'"),
        ("a.csv", 'name\na\nb\n"c\nd', {}, "line 4 is not valid CSV"),
        ("a.csv", "name\nblå".encode("cp1252"), {"encoding": "utf-8"}, "as utf-8 text.*--encoding"),
        ("a.csv", "", {}, "empty"),
        ("a.csv", "name\n", {}, "no rows"),
        ("a.csv", None, {}, "No such file"),
        ("a.csv.gz", gzip.compress(PLAIN.encode(), mtime=0)[:-9], {}, "cannot be read"),
        ("a.jsonl", "[1]", {}, "one object a line"),
        ("a.xlsx", PLAIN, {}, "cannot be read"),
        ("a.parquet", PLAIN, {}, "cannot be read"),
        ("a.pdf", PLAIN, {}, "unknown kind of file"),
    ],
)
def test_a_bad_file_leaves_no_batch(home, load, monkeypatch, name, content, options, message):
    monkeypatch.setattr(batch_writer, "PART_ROWS", 1)
    with pytest.raises(PricelakeError, match=message):
        load(content, name, **options)
    assert home.lake.keys("batches") == []


def test_entities_are_decoded_in_prose_alone(load):
    (row,) = load("sku,name,brand,price\nA&amp;1,Pen&notebook&nbsp;5&#34;&#27;,B&amp;Q,3\n")
    assert (row["sku"], row["name"], row["brand"]) == ("A&amp;1", 'Pen&notebook 5"', "B&Q")


def test_a_file_gives_a_conditional_price_but_no_confidence(load):
    header = "name,price,Conditional price,Price condition,confidence\n"
    rows = load(header + "Mug,9.50,8.50 €,Members only,0.9\nCup,3,0,,high")
    notes = [(row["conditional_price"], row["price_condition"], row["confidence"]) for row in rows]
    assert notes == [(Decimal("8.5"), "member", None), (None, None, None)]
