"""Pages whose price is withheld. Each test has sites of its own, in one shared build."""

from pricelake.transforms.build import build
from tests.batches import ask, days_ago, doubtful, land_clean

SHOP = "https://shop.example"
PAGES = [{"name": f"Mug {n}", "sku": f"M{n}", "url": f"{SHOP}/{n}", "price": 10} for n in range(10)]
CARDS = [page | {"kind": "card", "sku": None, "unread": frozenset({"sku"})} for page in PAGES]
ONE_IN_TEN = [doubtful(PAGES[0]), *PAGES[1:]]
HEALTH = "SELECT state, doubtful_pages, product_pages, doubtful_url FROM site_health WHERE site = ?"


def given_pages_that_turn_doubtful(home):
    land_clean(home, "turned", PAGES[:2], at=days_ago(30))
    moved = PAGES[1] | {"url": f"{SHOP}/sale/1"}
    land_clean(home, "turned", [doubtful(PAGES[0]), doubtful(moved)], at=days_ago(1))


def test_the_offer_stays_listed_and_its_last_price_expires(query):
    offers = "SELECT status, price, price_seen, fresh FROM offers WHERE site = 'turned'"
    assert query(offers) == [("listed", 10, days_ago(30), False)] * 2
    rows = "SELECT candidates, command FROM quarantine WHERE site = 'turned' AND row_number = 0"
    assert query(rows) == [
        (
            "73.90 EUR (41%, page span.price); 7.39 (30%, json-ld)",
            f"pricelake teach turned {SHOP}/0 --price AMOUNT",
        )
    ]


def given_shops_with_a_doubtful_page(home):
    sites = ("refreshed", "read-again", "corrected", "gone", "unlinked")
    first = {site: land_clean(home, site, ONE_IN_TEN, at=days_ago(2)) for site in sites}
    variants = [doubtful(PAGES[0] | {"variant": size}) for size in "SML"]
    land_clean(home, "few", [*variants, *PAGES[1:], PAGES[1] | {"url": f"{SHOP}/x"}])
    build(home)
    land_clean(home, "refreshed", CARDS, complete=False)
    land_clean(home, "read-again", PAGES[:1], complete=False)
    land_clean(home, "corrected", PAGES, at=days_ago(2), supersedes=[first["corrected"]])
    land_clean(home, "gone", [], gone=[f"{SHOP}/0"], complete=False)
    land_clean(home, "unlinked", PAGES[1:])


def test_a_shop_needs_a_look_until_its_pages_are_settled(query):
    assert query(HEALTH, "refreshed") == [("needs a look", 1, 10, f"{SHOP}/0")]
    assert query(HEALTH, "few") == [("ok", 1, 11, f"{SHOP}/0")]
    assert query(HEALTH, "read-again") == query(HEALTH, "corrected") == [("ok", 0, 10, None)]
    assert query(HEALTH, "gone") == query(HEALTH, "unlinked") == [("ok", 0, 9, None)]


def test_a_card_prices_its_doubtful_page_and_stays_the_same_offer(home, cli):
    offers = "SELECT offer_id, sku, price FROM offers"
    page = PAGES[0] | {"variant": "Blue", "canonical_url": f"{SHOP}/mugs/0"}
    land_clean(home, "shop", [CARDS[0], doubtful(page)], at=days_ago(1))
    build(home)
    assert ask(home, offers) == [(1, None, 10)]
    status = cli("status").out
    assert "shop needs a look: the price is doubtful on 1 of 1 product pages" in status
    assert f"pricelake teach shop {SHOP}/0 --price AMOUNT" in status

    land_clean(home, "shop", [CARDS[0], page | {"price": 11}])
    build(home)
    assert ask(home, offers) == [(1, "M0", 11)]
    assert "needs a look" not in cli("status").out
