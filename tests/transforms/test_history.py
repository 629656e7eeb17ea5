"""Spells, delistings and daily prices. Each test has sites of its own, in one shared build."""

import random
from decimal import Decimal

from tests.batches import days_ago, judge, land, land_clean

KETTLE = {"name": "Kettle", "url": "https://shop.example/k", "price": 10}
MUG = {"name": "Mug", "url": "https://shop.example/m", "price": 3}
AT_SITE = "SEMI JOIN (FROM offers WHERE site = ?) USING (offer_id)"
SPELLS = f"SELECT valid_from, valid_to, price, availability FROM price_history {AT_SITE} ORDER BY 1"
DAYS = "SELECT day FROM price_daily WHERE site = ? ORDER BY day"
STATUSES = "SELECT name, status FROM offers WHERE site = ?"


def given_changes_of_price_and_stock(home):
    states = [(10, "in_stock"), (10, "in_stock"), (8, "in_stock"), (8, "out_of_stock")]
    for n, (price, stock) in enumerate(states):
        offer = KETTLE | {"price": price, "availability": stock}
        land_clean(home, "changes", [offer], at=days_ago(4 - n))


def test_a_spell_ends_when_price_or_stock_changes(query):
    assert query(SPELLS, "changes") == [
        (days_ago(4), days_ago(2), 10, "in_stock"),
        (days_ago(2), days_ago(1), 8, "in_stock"),
        (days_ago(1), None, 8, "out_of_stock"),
    ]
    [(first,)] = query("SELECT min(batch_id) FROM batches WHERE site = 'changes'")
    lineage = f"SELECT batch_id, url, extractor, last_seen FROM price_history {AT_SITE}"
    assert query(f"{lineage} ORDER BY valid_from", "changes")[0] == (
        first,
        KETTLE["url"],
        "test",
        days_ago(3),
    )


PRICES = [5, 5, 6, 5, 6, 6, 6, 6, 5, 5, 6, 5]
SHUFFLED = ["shuffled-1", "shuffled-2", "shuffled-3"]


def given_batches_out_of_order(home):
    dice = random.Random(1)
    for site in SHUFFLED:
        for day in dice.sample(range(12), 12):
            land_clean(home, site, [KETTLE | {"price": PRICES[day]}], at=days_ago(12 - day))


def test_history_follows_the_time_of_observation_in_any_order_of_batches(query):
    wanted = [(days_ago(12 - n), p) for n, p in enumerate(PRICES) if not n or p != PRICES[n - 1]]
    for site in SHUFFLED:
        assert [(start, price) for start, _, price, _ in query(SPELLS, site)] == wanted


def given_two_prices_for_one_instant(home):
    for price in (10, 11):
        land_clean(home, "instant", [KETTLE | {"price": price}], at=days_ago(1), kind="import")


def test_of_two_batches_about_one_instant_the_later_holds(query):
    assert query(SPELLS, "instant") == [(days_ago(1), None, 11, None)]


LATER = {
    "complete": {},
    "partial": {"complete": False},
    "gone": {"complete": False, "gone": [MUG["url"] + "?utm_source=x"]},
    "other-scope": {"kind": "import", "scope": "import"},
}


def given_later_batches_that_lack_an_offer(home):
    for site, facts in LATER.items():
        land_clean(home, site, [KETTLE, MUG], at=days_ago(2))
        land_clean(home, site, [KETTLE], at=days_ago(1), **facts)


def test_only_a_404_or_a_complete_batch_of_the_same_scope_delists(query):
    delisted = query("SELECT site, name FROM offers WHERE status = 'delisted' ORDER BY ALL")
    assert [row for row in delisted if row[0] in LATER] == [("complete", "Mug"), ("gone", "Mug")]


def given_dead_urls(home):
    land_clean(home, "moved", [MUG | {"sku": "M"}], at=days_ago(2))
    moved = MUG | {"sku": "M", "url": "https://shop.example/cup"}
    land_clean(home, "moved", [moved], at=days_ago(1), gone=[MUG["url"]])
    land_clean(home, "variant", [MUG | {"url": MUG["url"] + "?variant=1"}], at=days_ago(2))
    land_clean(home, "variant", [], at=days_ago(1), gone=[MUG["url"]], complete=False)


def test_a_dead_url_spares_an_offer_that_moved_and_takes_the_variants_of_its_page(query):
    assert query(STATUSES, "moved") == [("Mug", "listed")]
    assert query(STATUSES, "variant") == [("Mug", "delisted")]


def given_an_offer_that_returns(home):
    for day, rows in ((4, [MUG]), (3, []), (2, []), (1, [MUG])):
        land_clean(home, "returns", rows, at=days_ago(day))


def test_an_offer_that_returns_opens_a_new_spell(query):
    spells = [(days_ago(4), days_ago(3), 3, None), (days_ago(1), None, 3, None)]
    assert query(SPELLS, "returns") == spells
    assert query(DAYS, "returns") == [(days_ago(n).date(),) for n in (4, 1, 0)]


def given_a_quarantined_row(home):
    land_clean(home, "rejected", [MUG], at=days_ago(2))
    batch_id = land(home, "rejected", [MUG | {"price": -3}], at=days_ago(1))
    judge(home, batch_id, rejected={0: "negative price"})


def test_a_quarantined_row_neither_counts_nor_delists(query):
    assert query("SELECT price, status FROM offers WHERE site = 'rejected'") == [(3, "listed")]
    assert query("SELECT name, price, reason FROM quarantine") == [("Mug", -3, "negative price")]


def given_an_old_price(home):
    lamp = {"name": "Lamp", "url": "https://shop.example/l"}
    land_clean(home, "old", [lamp | {"price": 10}], at=days_ago(20, hour=23))
    catalogue = lamp | {"unread": frozenset({"price"})}
    land_clean(home, "old", [catalogue], at=days_ago(1), kind="import")


def test_a_price_carries_forward_for_a_time_and_is_then_unknown(query):
    assert query(DAYS, "old") == [(days_ago(20 - n).date(),) for n in range(8)]
    offers = query("SELECT price, currency, fresh FROM offers WHERE site = 'old'")
    assert offers == [(10, "USD", False)]
    assert query("SELECT best_price FROM products WHERE name = 'Lamp'") == [(None,)]


def given_two_prices_in_a_day(home):
    for hour, price in ((1, 9), (2, 12)):
        land_clean(home, "twice", [KETTLE | {"price": price}], at=days_ago(1, hour))


def test_a_day_has_its_lowest_and_its_closing_price(query):
    daily = "SELECT price, closing_price FROM price_daily WHERE site = ? ORDER BY day"
    assert query(daily, "twice") == [(9, 12), (12, 12)]


def given_a_shop_that_joins(home):
    fan = {"name": "Fan", "url": "https://shop.example/f", "gtin": "00036000291452"}
    rows = [fan | {"price": 100 - n, "observed_at": days_ago(40 - n)} for n in range(41)]
    land_clean(home, "first", rows, kind="import")
    land_clean(home, "joins", [fan | {"price": "19.99"}, MUG | {"name": "Jug"}], at=days_ago(0))


def test_trends_need_history_and_ignore_a_shop_that_joins(query):
    assert query(
        "SELECT name, price, change_7d, change_30d, change_90d, low_30d, high_30d, all_time_high"
        " FROM product_trends WHERE name IN ('Fan', 'Jug') ORDER BY name"
    ) == [
        ("Fan", Decimal("19.99"), -0.104478, -0.333333, None, Decimal("19.99"), 89, 100),
        ("Jug", 3, None, None, None, 3, 3, 3),
    ]
