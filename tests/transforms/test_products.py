import shutil

import pytest

from pricelake.lake import catalogue
from tests.batches import days_ago, land_clean

RED, BLUE, GREEN, GREY = "00036000291452", "04006381333931", "05901234123457", "05000112637922"
GROUPS = "SELECT list(site ORDER BY site) FROM offers GROUP BY product_id ORDER BY 1"
IDS = "SELECT site, offer_id, product_id FROM offers ORDER BY ALL"


def shops(home, at=None, **offers):
    return [
        land_clean(home, site, [{"name": f"Kettle {site}", "sku": "1", "price": 10} | offer], at=at)
        for site, offer in offers.items()
    ]


def groups_of(query, *sites):
    return [group for (group,) in query(GROUPS) if set(group) & set(sites)]


def given_barcodes_and_models(home):
    shops(
        home,
        a={"gtin": RED, "brand": "Arno", "mpn": "KT-100"},
        b={"gtin": RED},
        c={"brand": "ARNO", "mpn": "kt 100"},
        d={"brand": "Belt", "mpn": "KT-100"},
        e={"brand": "Cole", "mpn": "N/A"},
        f={"brand": "Cole", "mpn": "N/A"},
    )


def test_offers_group_by_barcode_or_by_brand_and_model(query):
    assert groups_of(query, *"abcdef") == [["a", "b", "c"], ["d"], ["e"], ["f"]]


def given_one_model_with_two_barcodes(home):
    model = {"brand": "Dune", "mpn": "DN-200"}
    shops(home, g=model | {"gtin": BLUE}, h=model | {"gtin": GREEN})


def test_two_barcodes_are_two_products_whatever_the_model(query):
    assert groups_of(query, "g", "h") == [["g"], ["h"]]


def given_lower_prices_that_do_not_count(home):
    for site, included in {"dear": "true", "best": "true", "net": "false"}.items():
        (home.sites / f"{site}.yaml").write_text(f"start_urls: []\ntax_included: {included}")
    same = {"gtin": GREY}
    shops(home, at=days_ago(30), old=same | {"price": 1})
    shops(
        home,
        dear=same | {"price": 10},
        best=same | {"price": 9},
        net=same | {"price": 8},
        euro=same | {"price": 7, "currency": "EUR"},
        used=same | {"price": 6, "condition": "used"},
        out=same | {"price": 5, "availability": "out_of_stock"},
    )


def test_the_best_price_is_fresh_buyable_and_comparable(query):
    best = "SELECT best_price, currency, best_site, site_count FROM products WHERE gtin = ?"
    assert query(best, GREY) == [(9, "USD", "best", 7)]


def test_ids_last_through_merges_splits_and_full_builds(home, built):
    shops(home, b={"gtin": RED}, c={})
    assert built()(IDS) == [("b", 1, 1), ("c", 2, 2)]

    shops(home, a={"gtin": RED}, c={"gtin": RED})
    query = built()
    assert query(IDS) == [("a", 3, 1), ("b", 1, 1), ("c", 2, 1)]
    assert query("FROM id_aliases") == [("product", 2, 1)]

    shops(home, b={"gtin": BLUE})
    after_split = [("a", 3, 1), ("b", 1, 3), ("c", 2, 1)]
    assert built()(IDS) == after_split

    home.warehouse.unlink()
    shutil.rmtree(home.path / "lake/builds")
    query = built(full=True)
    assert query(IDS) == after_split
    assert query("FROM id_aliases") == [("product", 2, 1)]


@pytest.mark.slow
def test_an_offer_keeps_its_id_when_its_key_changes_or_it_returns(home, built):
    pages = [{"name": "Mug", "url": f"https://shop.example/{p}", "price": 3} for p in "mn"]
    first = land_clean(home, "a", pages, at=days_ago(2))
    assert built()(IDS) == [("a", 1, 1), ("a", 2, 2)]

    corrected = [page | {"sku": "M", "seller": "Shop"} for page in pages]
    second = land_clean(home, "a", corrected, at=days_ago(2), supersedes=[first])
    query = built()
    assert query(IDS) == [("a", 1, 1)]
    assert query("FROM id_aliases") == [("offer", 2, 1), ("product", 2, 1)]
    assert query("SELECT status FROM batches") == [("superseded",), ("published",)]

    catalogue.decide(home.lake, second, "retract")
    assert built()("SELECT count(*), min(offer_id), max(sku) FROM offers") == [(2, 1, None)]
