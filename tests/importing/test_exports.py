import csv
import io
from datetime import UTC, datetime

import pytest

from pricelake.core.errors import PricelakeError

JUNE_15 = datetime(2024, 6, 15, 12, tzinfo=UTC)

SHOPIFY = """
mug,Mug,Fell,true,Small,,'001,shopify,0,deny,12.00,15.00,4.00,14.00,https://x.example/1.jpg,active
mug,,,,Large,Red,,shopify,-2,continue,16.00,,5.00,19.00,https://x.example/2.jpg,
mug,,,,,,,,,,,,,,https://x.example/3.jpg,
cup,Cup,Fell,true,Small,,C1,shopify,4,deny,3.00,,,,,draft
cup,,,,Large,,C2,shopify,4,deny,4.00,,,,,
jug,Jug,Fell,false,Default Title,,J,shopify,4,deny,4.00,,,,,active
pan,Pan,Tin,TRUE,Default Title,,P,,0,deny,9.50,0.00,,,,active
"""


@pytest.mark.parametrize(
    "header",
    [
        "Handle,Title,Vendor,Published,Option1 Value,Option2 Value,Variant SKU,"
        "Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price,"
        "Variant Compare At Price,Cost per item,Price / International,Image Src,Status",
        "URL handle,Title,Vendor,Published on online store,Option1 value,Option2 value,SKU,"
        "Inventory tracker,Inventory quantity,Continue selling when out of stock,Price,"
        "Compare-at price,Cost per item,Price / International,Product image URL,Status",
    ],
)
def test_shopify(load, header):
    assert load(
        header + SHOPIFY, fields="name brand variant sku price list_price availability"
    ) == [
        ("Mug", "Fell", "Small", "001", 12, 15, "out_of_stock"),
        ("Mug", "Fell", "Large / Red", None, 16, None, "in_stock"),
        ("Pan", "Tin", None, "P", 9.5, None, "in_stock"),
    ]
    assert "Skipped 3 rows of unpublished products (first at line 5)" in load.notes
    assert "'Price / International'" in load.notes
    abroad = {"price": "Price / International", "list_price": ""}
    assert load(None, fields="price", columns=abroad) == [(14,), (19,), (None,)]


WOO = (
    "ID,Type,SKU,Barcode,Name,Published,Featured,Visibility,Summary,Description,"
    "Date sale price starts,Date sale price ends,Tax status,Tax class,In stock?,Stock,Low stock,"
    "Backorders,Alone,Weight (kg),Length (cm),Width (cm),Height (cm),Reviews,Note,Sale price,"
    "Regular price,Categories,Tags,Shipping class,Images,Limit,Expiry,Parent,Grouped,Upsells,"
    "Cross-sells,External URL,Button text,Position,Attribute 1 name,Attribute 1 value(s)"
)
WOO_FILLED = (
    "ID,Type,SKU,Name,Published,Date sale price starts,Date sale price ends,In stock?,Sale price,"
    "Regular price,Categories,Parent,Attribute 1 name,Attribute 1 value(s)"
)
WOO_ROWS = """\
3,variation,,Tee,1,,,backorder,,21,,id:1,Size,L
1,variable,tee,Tee,1,,,1,,,Shirts,,Size,"S, L"
2,"variation, virtual",tee-s,Tee - S,1,2024-06-01 0:00:00,2024-06-15 23:59:59,1,15,20,,tee,Size,S
4,simple,past,Past,1,,2024-06-14 23:59:59,0,5,8,Mugs,,,
5,simple,soon,Soon,1,2024-07-01 0:00:00,,1,5,8,Mugs,,,
6,simple,dear,Dear,1,,,1,9,8,Mugs,,,
7,variable,hat,Hat,'-1,,,1,,,Hats,,Size,S
8,variation,hat-s,Hat - S,1,,,1,,7,,hat,Size,S
9,grouped,set,Set,1,,,1,,,Mugs,,,
"""


def woo_export(without):
    """With every column, under headers that no word list has."""
    names, out = [name for name in WOO.split(",") if name not in without], io.StringIO()
    foreign = {"ID": "ID", "Name": "Nimi", "SKU": "SKU"}
    out.write(",".join(foreign.get(name, f"xx{name}") for name in names) + "\n")
    rows = csv.DictReader(io.StringIO(WOO_ROWS), WOO_FILLED.split(","))
    always = {"Tax status": "taxable", "Position": 0}
    csv.DictWriter(out, names).writerows(row | always for row in rows)
    return out.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        f"{WOO_FILLED}\n{WOO_ROWS}",
        "ID,Type,UGS,Nom,Publié,Date de début de promo,Date de fin de promo,En stock ?,Tarif promo,"
        "Tarif régulier,Catégories,Parent,Nom de l’attribut 1,Valeur(s) de l’attribut 1\n"
        + WOO_ROWS,
        woo_export(()),
        woo_export(("Barcode", "Low stock")),
    ],
    ids=["English", "French", "by place", "by place in an old version"],
)
def test_woocommerce(load, content):
    fields = "name variant price list_price availability category"
    assert load(content, fields=fields, observed_at=JUNE_15) == [
        ("Tee", "L", 21, None, "preorder", "Shirts"),
        ("Tee - S", None, 15, 20, "in_stock", "Shirts"),
        ("Past", None, 8, None, "out_of_stock", "Mugs"),
        ("Soon", None, 8, None, "in_stock", "Mugs"),
        ("Dear", None, 8, None, "in_stock", "Mugs"),
    ]


MAGENTO = """\
sku,store_view_code,product_type,categories,name,product_online,visibility,price,special_price,\
special_price_from_date,special_price_to_date,map_price,is_in_stock,configurable_variations
a,,simple,Gear,Strap,1,Catalog,14.000000,10.000000,6/1/24,6/15/24,9,1,
a,de,simple,,Gurt,,,16.000000,,,,,,
b,,simple,Gear,Ball,1,Catalog,20.000000,10.000000,1/2/23,3/4/23,,0,
c,,simple,Gear,Off,2,Catalog,5.000000,,,,,1,
d-s,,simple,Gear,Top S,1,Not Visible Individually,30.000000,,,,,1,
d,,configurable,Gear,Top,1,Catalog,25.000000,,,,,1,"sku=d-s,size=S"
e-s,,simple,Gear,Cap S,1,Not Visible Individually,30.000000,,,,,1,
e,,configurable,Gear,Cap,2,Catalog,,,,,,1,"sku=e-s,size=S"
f,,bundle,Gear,Kit,1,Catalog,14.000000,80,,,,1,
"""


def test_magento(load):
    assert load(MAGENTO, fields="name price category availability", observed_at=JUNE_15) == [
        ("Strap", 10, "Gear", "in_stock"),
        ("Ball", 20, "Gear", "out_of_stock"),
        ("Top S", 30, "Gear", "in_stock"),
    ]
    assert "1 row of store views" in load.notes


def test_a_sales_dates_must_be_clear_only_where_they_decide(load):
    content = "name,price,sale price,sale ends\nMug,9,5,{}\n"
    assert load(content.format("1/2/23"), fields="price", observed_at=JUNE_15) == [(9,)]
    assert "cannot be read" in load(content.format("soon"))[0]["fault"]
    with pytest.raises(PricelakeError, match="--locale"):
        load(content.format("1/12/24"), observed_at=JUNE_15)
    assert load(None, fields="price", observed_at=JUNE_15, locale="en_GB") == [(5,)]


def test_an_export_with_nothing_on_sale_says_so(load):
    with pytest.raises(PricelakeError, match="1 row of unpublished products"):
        load("Handle,Title,Variant Price,Status\nmug,Mug,5,draft")
