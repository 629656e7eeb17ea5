"""What counts as one offer. Each case is a site of its own, so that one build serves them all."""

import pytest

from tests.batches import days_ago, land_clean

S = "https://shop.example"
GTIN = "04006381333931"
CARD = {"kind": "card", "unread": frozenset({"sku", "gtin", "variant", "seller", "condition"})}


def page(path, price, name="Kettle", **more):
    return {"name": name, "url": S + path, "price": price, **more}


# name: (the rows of each crawl, the path and price of each offer afterwards)
CASES = {
    "tracking": (
        [[page("/k?utm_source=x#top", 5), page("/k;jsessionid=A1?gclid=7", 5), page("/a/../k", 5)]],
        [("/k", 5)],
    ),
    "canonical": (
        [[page("/sale/k", 5, canonical_url=S + "/k"), page("/new/k", 5, canonical_url="/k")]],
        [("/k", 5)],
    ),
    "one-sku": ([[page("/k", 5, sku="K"), page("/sale/k", 5, sku="K")]], [("/k", 5)]),
    "variant-parameters": (
        [[page(f"/k?size={s}", 5, canonical_url=S + "/k") for s in "lm"]],
        [("/k?size=l", 5), ("/k?size=m", 5)],
    ),
    "variants-share-a-sku": (
        [[page("/k", 5, sku="K", variant="Red"), page("/k", 6, sku="K", variant="Blue")]],
        [("/k", 5), ("/k", 6)],
    ),
    "variants-share-a-sku-by-parameter": (
        [[page(f"/k?color={c}", 5, sku="K") for c in ("blue", "red")]],
        [("/k?color=blue", 5), ("/k?color=red", 5)],
    ),
    "variants-by-an-unknown-parameter": (
        [[page(f"/k?o={n}", n, canonical_url=S + "/k") for n in (1, 2)]],
        [("/k?o=1", 1), ("/k?o=2", 2)],
    ),
    "canonical-is-the-category": (
        [[page(f"/{n}", 5, name=n, canonical_url=S + "/all") for n in "ab"]],
        [("/a", 5), ("/b", 5)],
    ),
    "canonical-is-home-or-elsewhere": (
        [[page("/a", 5, canonical_url=S), page("/b", 5, canonical_url="https://other.example/b")]],
        [("/a", 5), ("/b", 5)],
    ),
    "one-sku-on-every-page": (
        [[page(f"/{n}", 5, name=n, sku="0") for n in "ab"]],
        [("/a", 5), ("/b", 5)],
    ),
    "items-share-a-name": ([[page("/a", 5), page("/b", 5)]], [("/a", 5), ("/b", 5)]),
    "sellers-and-conditions": (
        [[page("/k", 5), page("/k", 4, condition="used"), page("/k", 6, seller="Other")]],
        [("/k", 4), ("/k", 5), ("/k", 6)],
    ),
    "new-is-the-default": ([[page("/k", 5)], [page("/k", 6, condition="new")]], [("/k", 6)]),
    "a-sku-appears": ([[page("/k", 5)], [page("/k", 6, sku="K")]], [("/k", 6)]),
    "renamed-and-moved": (
        [[page("/k", 5, sku="K")], [page("/j", 6, name="Jug", sku="K")]],
        [("/j", 6)],
    ),
    "a-price-changes-in-mid-crawl": (
        [[page("/k", 5, sku="K"), page("/x/k", p, sku="K")] for p in (5, 6, 5)],
        [("/k", 5)],
    ),
    "a-card-finds-its-page": (
        [
            [page("/c/k", 5, sku="K", seller="Shop", canonical_url=S + "/k")],
            [page("/c/k", 4, name="Kett...", **CARD)],
        ],
        [("/k", 4)],
    ),
    "the-page-beats-its-card": ([[page("/k", 4, **CARD), page("/k", 5, sku="K")]], [("/k", 5)]),
    "a-card-for-several-variants": (
        [[page("/k", 5, variant="S"), page("/k", 6, variant="L")], [page("/k", 1, **CARD)]],
        [("/k", 5), ("/k", 6)],
    ),
}


def given_the_cases(home):
    for site, (crawls, _) in CASES.items():
        for n, rows in enumerate(crawls):
            land_clean(home, site, rows, at=days_ago(5 - n))


@pytest.mark.parametrize("site", CASES)
def test_offers(query, site):
    rows = query("SELECT url, price, status FROM offers WHERE site = ? ORDER BY ALL", site)
    assert [(url.removeprefix(S), price) for url, price, _ in rows] == CASES[site][1]
    assert {status for *_, status in rows} == {"listed"}


# name: (what differs on the second crawl's pages, how many offers there are then)
MOVES = {
    "same": ([{}], 1),
    "no-barcode": ([{"gtin": None}], 2),
    "other-name": ([{"name": "Urn"}], 2),
    "side-by-side": ([{}, {"url": S + "/old/k", "sku": "K"}], 2),
}


def given_a_new_sku_and_folder(home):
    for site, (changes, _) in MOVES.items():
        land_clean(home, site, [page("/old/k", 5, sku="K", gtin=GTIN)], at=days_ago(2))
        rows = [page("/new/k", 6, sku="N", gtin=GTIN) | change for change in changes]
        land_clean(home, site, rows, at=days_ago(1))


@pytest.mark.parametrize("site", MOVES)
def test_only_barcode_and_name_together_carry_an_offer_to_a_new_sku_and_folder(query, site):
    assert query("SELECT count(*) FROM offers WHERE site = ?", site) == [(MOVES[site][1],)]


def given_a_second_file_with_fewer_columns(home):
    first = {"name": "Kettle", "sku": "K", "price": 5, "list_price": 9, "brand": "Arno"}
    land_clean(
        home,
        "unread",
        [first | {"condition": "used", "price_max": "5.5"}],
        at=days_ago(2),
        kind="import",
    )
    unread = frozenset({"brand", "condition", "price_max"})
    later = {"name": "Kettle", "sku": "K", "price": 6, "unread": unread}
    land_clean(home, "unread", [later], at=days_ago(1), kind="import")


def test_what_was_not_read_stays_and_what_is_not_there_goes(query):
    columns = "price, price_max, list_price, brand, condition"
    rows = query(f"SELECT {columns} FROM offers WHERE site = 'unread'")
    assert rows == [(6, None, None, "Arno", "used")]


def given_bare_rows(home):
    rows = [
        {"name": "Cable", "mpn": "C1"},
        {"name": "Cable", "mpn": "C2"},
        {"name": "Plug"},
        {"name": "plug"},
    ]
    land_clean(home, "bare", rows, kind="import")


def test_rows_of_a_file_need_only_a_name(query):
    assert query("SELECT name, mpn FROM offers WHERE site = 'bare' ORDER BY ALL") == [
        ("Cable", "C1"),
        ("Cable", "C2"),
        ("Plug", None),
    ]
