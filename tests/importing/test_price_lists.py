from decimal import Decimal

import openpyxl
import pytest

from pricelake.core.errors import PricelakeError
from pricelake.importing.importer import import_file, import_shops
from pricelake.lake import batch_writer, catalogue


@pytest.mark.parametrize(
    ("content", "header"),
    [
        ("name,Net price\nMug,5", "Net price"),
        ("name,Verð\nMug,5.50", "Verð"),
        ("name,Amount\nMug,5 €", "Amount"),
        ("name,price,Promo\nMug,5,\nCup,5,4", "Promo"),
        ("name,price,Endkundenpreis\nMug,5,6", "Endkundenpreis"),
    ],
)
def test_a_column_that_may_hold_the_price_is_read_or_ignored_by_choice(load, content, header):
    with pytest.raises(PricelakeError, match=f"'{header}' may hold.*--column.*--ignore-column"):
        load(content)
    assert load(content, ignored=[header])[-1]["fault"] is None
    assert load(content, columns={"price": header})[-1]["price"]


def test_costs_and_other_amounts_are_neither_prices_nor_errors(load):
    content = (
        "name,price,cost,MAP,Price per kg,Purchase price,On sale,Price note\nMug,9,4,8,18,4,1,new"
    )
    assert load(content, fields="price") == [(9,)]
    assert load("name,Cost price,map,weight\nMug,4.50,8.00,0.25", fields="price") == [(None,)]
    assert "No column holds the price" in load.notes


def test_headings_totals_and_footnotes_are_no_rows(load):
    content = (
        "Item no,Name,Price\nKITCHEN\n1,Mug,5\n,Garden tools,\n2,Total,6\n3,Rake,\n"
        "Paint,Name,Price\n,Subtotal:,1.234\nSumme,,11\n\nAll prices include tax\n"
    )
    assert load(content, fields="name price", complete=True) == [
        ("Mug", 5),
        ("Total", 6),
        ("Rake", None),
    ]
    assert load.manifest.complete
    assert "Skipped 4 rows of headings or notes (first at line 2)" in load.notes


def test_a_name_alone_in_a_bare_list_is_a_product_without_a_price(load):
    assert load("name,price\nMUGS,\nMug,\nCup,5", fields="name price") == [
        ("Mug", None),
        ("Cup", 5),
    ]


def test_sheets(load, tmp_path):
    workbook = openpyxl.Workbook()
    sheets = {
        "Tools": [["name", "price"], ["Saws"], ["Saw", 12]],
        "Staff": [["name", "date"], ["Ann", "2024-01-01"]],
        "Paint": [["Spring"], ["Preis", "Bezeichnung"], [7, "Primer"]],
        "Old": [["name", "price"], ["Saw", 10]],
    }
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook["Old"].sheet_state = "hidden"
    workbook.save(tmp_path / "a.xlsx")
    assert load(None, "a.xlsx", "name price source") == [
        ("Saw", 12, "a.xlsx[Tools]:3"),
        ("Primer", 7, "a.xlsx[Paint]:3"),
    ]
    assert "sheets 'Tools', 'Paint'. Left out 'Sheet', 'Staff', 'Old'" in load.notes
    assert load(None, "a.xlsx", "price", sheets=["Old"]) == [(10,)]
    with pytest.raises(PricelakeError, match="no sheet 'New'"):
        load(None, "a.xlsx", sheets=["New"])


def test_a_measure_is_a_quantity_and_nothing_else(load):
    content = "name;quantity;stock;price\na;1 l;1 l;2\nb;6 x 330 ml;12.0;1 l\nc;1,500 kg;0;2"
    rows = load(content)
    sizes = [(row["quantity"], row["unit"]) for row in rows]
    assert sizes == [(1, "l"), (1980, "ml"), (Decimal("1.5"), "kg")]
    assert [row["availability"] for row in rows] == [None, "in_stock", "out_of_stock"]
    assert rows[1]["price"] is None
    assert "unit" not in rows[0]["unread"]


@pytest.mark.parametrize(
    ("locale", "yes", "no"),
    [("hr_HR", "DA", "NE"), ("pl", "Tak", "N"), ("id_ID", "ya", "tak"), (None, "WAHR", "нет")],
)
def test_yes_and_no(load, locale, yes, no):
    rows = load(f"name,stock\na,{yes}\nb,{no}", fields="availability", locale=locale)
    assert rows == [("in_stock",), ("out_of_stock",)]


def test_a_sign_that_contradicts_the_currency_is_named(load):
    [row] = load("name,price,currency\nMug,$5,EUR")
    assert row["fault"] == "price '$5' has the sign $, but the currency is EUR"
    assert row["fault"] in load.notes


def test_xml_of_another_kind_is_named(load):
    with pytest.raises(PricelakeError, match="<catalog>, and not a Google Merchant feed"):
        load("<catalog><offer><price>5</price></offer></catalog>", "a.xml")


@pytest.mark.parametrize(("saved", "stated"), [("utf-16", None), ("cp850", "cp850")])
def test_an_encoding_that_is_marked_or_stated(load, saved, stated):
    content = "name\tprice\r\nMüsli\t5\r\n".encode(saved)
    assert load(content, "a.txt", "name price", encoding=stated) == [("Müsli", 5)]


@pytest.mark.parametrize(
    ("name", "encoding", "options"),
    [
        *((name, "cp1252", {}) for name in ("blå", "Piña", "Mug £5", "Ø 20 cm", "Caffè", "Größe")),
        ("Чайник стальной", "cp1251", {}),
        ("Καφές ελληνικός", "cp1253", {}),
        ("ステンレスのやかん", "cp932", {}),
        ("不锈钢水壶", "gbk", {"currency": "CNY"}),
        ("กาต้มน้ำ", "cp874", {"currency": "THB"}),
        ("Čokolada", "cp1250", {"locale": "hr"}),
        ("Żółty ser", "cp1250", {"currency": "PLN"}),
        ("Yoğurt", "cp1254", {"locale": "tr_TR"}),
    ],
)
def test_a_code_page_is_detected_and_shown(load, name, encoding, options):
    content = "name;price\r\n" + "Mug;5\r\n" * 60 + f"{name};5"
    assert load(content.encode(encoding), **options)[-1]["name"] == name
    assert f"which gives '{name}'" in load.notes
    assert load(content, **options)[-1]["name"] == name
    assert not load.notes


def test_a_longer_file_needs_no_hint_of_its_code_page(load):
    names = ["Żółty ser łagodny", "Mąka pszenna", "Pierś z kurczaka"] * 10
    content = "name;price\n" + "".join(f"{name};5\n" for name in names)
    assert [row["name"] for row in load(content.encode("cp1250"))] == names


def test_a_file_is_split_into_its_shops_once(home, tmp_path, rows_of):
    (home.sites / "Acme.yaml").write_text("start_urls: []\ncurrency: CAD")
    path = tmp_path / "a.csv"
    path.write_text("shop,name,price\nACME,Mug,5\nCafé Nord.de,Mug,6 €\nACME,Cup,7\n,Total,18\n")
    batch_ids = import_shops(home, path, "shop")
    assert [catalogue.find(home.lake, one).manifest.site for one in batch_ids] == [
        "Acme",
        "cafe-nord.de",
    ]
    offers = [[(r["price"], r["currency"], r["seller"]) for r in rows_of(one)] for one in batch_ids]
    assert offers == [[(5, "CAD", None), (7, "CAD", None)], [(6, "EUR", None)]]
    assert import_shops(home, path, "shop") == batch_ids
    assert import_file(home, path, "Acme") not in batch_ids


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a b,Cup,5 €", "'A-B' and 'a b' would both be the site a-b"),
        (",Cup,5 €", "line 3 names no shop"),
        ("../,Cup,5 €", "no site name"),
        ("c,Cup,5,50", "its shop is unknown"),
        ("c,Cup,5", "no currency"),
    ],
)
def test_a_split_lands_all_shops_or_none(home, tmp_path, monkeypatch, line, message):
    monkeypatch.setattr(batch_writer, "PART_ROWS", 1)
    (path := tmp_path / "a.csv").write_text(f"shop,name,price\nA-B,Mug,5 €\n{line}")
    with pytest.raises(PricelakeError, match=message):
        import_shops(home, path, "shop")
    assert home.lake.keys("batches") == []
