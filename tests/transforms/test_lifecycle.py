"""How an offer outlasts a change of its page, or ends. Each case is a site in one shared build."""

from datetime import timedelta

import pytest

from pricelake.lake.schema import GUESSED
from pricelake.pricing import watches
from tests.batches import days_ago, doubtful, land_clean

S = "https://shop.example"
OLD, NEW = "00036000291452", "04006381333931"
UNREAD = frozenset({"sku", "gtin", "variant", "seller", "condition", "quantity", "unit"})


def page(price, name="Kettle", path="/k", **more):
    return {"name": name, "url": S + path, "price": price, **more}


def card(price, name="Kettle", path="/k"):
    return page(price, name, path, kind="card", unread=UNREAD | {"availability"}, source=S)


def size(label, price):
    return page(price, variant=label)


def crawls(home, site, steps):
    """A step is a row, or a row of the fetch log. Each crawl is a refresh, a day after the last."""
    for day, crawl in enumerate(steps):
        at = days_ago(len(steps) - day)
        rows = [
            row | {"observed_at": at + timedelta(minutes=n)}
            for n, row in enumerate(crawl)
            if isinstance(row, dict)
        ]
        read = {row["url"] for row in rows if "source" not in row}
        fetches = [(url, "product", None) for url in read]
        fetches += [step for step in crawl if isinstance(step, tuple)]
        land_clean(home, site, rows, at=at + timedelta(hours=1), fetches=fetches, complete=False)


GONE = (f"{S}/k", "gone", None)
HOSE = page(2, "Garden hose", sku="H")
ARNO = page(5, "Arno Kettle 1 l", sku="A")
SIZES = [size("S", 5), size("L", 6)]
# site: (its crawls, the prices that each offer has had, with "end" if it is delisted)
CASES = {
    "size-removed": ([SIZES, [size("L", 6)]], [[5, "end"], [6]]),
    "doubtful-page": ([SIZES, [doubtful(size("S", 5)), size("L", 6)]], [[5], [6]]),
    "bulk-record": ([SIZES, [size("L", 6) | {"source": f"{S}/feed"}]], [[5], [6]]),
    "size-only-in-bulk": ([[size("S", 5) | {"source": f"{S}/feed"}], [size("L", 6)]], [[5], [6]]),
    "card-first": ([[page(5, sku="K")], [card(2, "Garden hose"), HOSE]], [[5, "end"], [2]]),
    "card-alone": ([[page(5, sku="K")], [card(2, "Garden hose")]], [[5]]),
    "stale-card": ([[page(5, sku="K"), card(5)], [HOSE], [card(5)]], [[5, "end"], [2]]),
    "card-words-it-otherwise": ([[page(5), card(5, "Boiler")], [card(4, "Boiler")]], [[5, 4]]),
    "sku-there-and-back": ([[page(n, sku=sku)] for n, sku in enumerate("ABAC", 5)], [[5, 6, 7, 8]]),
    "skus-side-by-side": (
        [[page(5, sku="A")], [page(6, sku="B")], [page(5, sku="A"), page(6, sku="B")]],
        [[5, 5], [6]],
    ),
    "one-name-two-barcodes": (
        [[page(5, sku="A", gtin=OLD)], [page(2, sku="B", gtin=NEW)]],
        [[5, "end"], [2]],
    ),
    "barcode-corrected": ([[page(5, sku="A", gtin=OLD)], [page(4, sku="A", gtin=NEW)]], [[5, 4]]),
    "title-edited": ([[page(5, "Arno Ketle")], [page(4, "Arno Kettle")]], [[5, 4]]),
    "moved-unasked": ([[page(5, path="/p/k")], [page(4, path="/shop/item/k")]], [[5, 4]]),
    "card-moves-first": ([[page(5, path="/p/k")], [card(4, path="/item/k")]], [[5, 4]]),
    "card-follows-a-redirect": (
        [[page(5, sku="K")], [card(4, path="/new"), (f"{S}/k", "redirect", f"{S}/new")]],
        [[5, 4]],
    ),
    "page-follows-its-card": (
        [[page(5, path="/p/k")], [card(4, path="/item/k")], [page(3, path="/item/k")]],
        [[5, 4, 3]],
    ),
    "card-of-a-namesake": (
        [[page(5, path="/a/k")], [card(5, path="/a/k"), card(2, path="/b/k")]],
        [[5], [2]],
    ),
    "card-only-ends-alike": ([[page(5, path="/a/k")], [card(2, "Hose", "/b/k")]], [[5], [2]]),
    "reworded-at-one-price": ([[ARNO], [page(5, "Arno Steel Kettle 1 l", sku="B")]], [[5]]),
    "reworded-with-a-prefix": ([[ARNO], [page(4, "Arno Steel Kettle 1 l", sku="N-A")]], [[5, 4]]),
    "all-is-new": ([[ARNO], [page(9, "Arno Smart Kettle 1 l", sku="B")]], [[5, "end"], [9]]),
    **{
        f"sibling-{n}": ([[ARNO], [page(5, f"Arno Kettle {end}", sku="N-A")]], [[5, "end"], [5]])
        for n, end in enumerate(["2 l", "Pro 1 l", "II 1 l", "1 l Large", "1 l 2-pack", "+ 1 l"])
    },
    "card-outlives-page": ([[page(5)], [card(4), GONE], [card(3)]], [[5, "end"]]),
    "page-returns": ([[page(5)], [GONE], [card(4)], [page(3)], [card(2)]], [[5, 3, 2]]),
    "redirect-to-a-login": ([[page(5)], [(f"{S}/k", "redirect", f"{S}/login")]], [[5]]),
}
HALF_A_KILO = page(10, "Beans 500 g", quantity=500, unit="g")
PACKS = {
    "pack-by-card": [[HALF_A_KILO, card(10, "Beans 500 g")], [card(10, "Beans 400 g")]],
    "pack-by-page": [
        [HALF_A_KILO, card(10, "Beans 500 g")],
        [page(10, "Beans 400 g", quantity=400, unit="g")],
        [card(10, "Beans 500 g")],
    ],
}


def given_the_cases(home):
    for site, steps in ({site: case[0] for site, case in CASES.items()} | PACKS).items():
        crawls(home, site, steps)


@pytest.mark.parametrize("site", CASES)
def test_histories(query, site):
    found = query(
        """SELECT list(h.price::INTEGER ORDER BY valid_from), status
        FROM offers JOIN price_history h USING (offer_id) WHERE site = ?
        GROUP BY offer_id, status ORDER BY offer_id""",
        site,
    )
    assert [prices + ["end"] * (status == "delisted") for prices, status in found] == CASES[site][1]


@pytest.mark.parametrize("site", PACKS)
def test_name_and_unit_price_change_together(query, site):
    found = query("SELECT name, unit_price FROM offers WHERE site = ?", site)
    assert found == [("Beans 400 g", 25)]


def given_cards_with_no_stock(home):
    crawls(home, "stock", [[page(5, availability="in_stock")], [card(4)]])


def test_stock_is_as_old_as_its_last_reading(query):
    found = query("SELECT stock_seen, price_seen FROM offers WHERE site = 'stock'")
    assert found == [(days_ago(2), days_ago(1))]


def given_a_guessed_page(home):
    row = page(5, "Lamp", list_price=9, availability="preorder")
    crawls(home, "guessed", [[row, (row["url"], "product", GUESSED)]])


def test_a_guessed_page_that_is_not_in_stock_does_not_count(query):
    assert query("SELECT site FROM offers WHERE unlinked") == [("guessed",)]
    assert query("SELECT best_price FROM products WHERE name = 'Lamp'") == [(None,)]
    assert query("FROM deals WHERE site = 'guessed'") == []


def given_a_watched_offer_that_was_hidden(home):
    watches.add(home, "toaster", None, None, 5)
    toaster = page(5, "Toaster", availability="in_stock")
    for day, rows in ((3, [toaster]), (2, []), (1, [toaster])):
        land_clean(home, "hides", rows, at=days_ago(day))


def test_a_return_to_the_shop_is_a_return_to_stock(query):
    assert query("SELECT kind, site FROM work.alerts") == [("restock", "hides")]
