import random
from datetime import UTC, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

from pricelake.lake import batches, schema
from tests.batches import days_ago, land, land_clean

KETTLE = {"name": "Kettle", "url": "https://shop.example/k", "price": 10}
MUG = {"name": "Mug", "url": "https://shop.example/m", "price": 3}
SPELLS = "SELECT valid_from, valid_to, price, availability FROM price_history"
STATUSES = "SELECT site, name, status FROM offers ORDER BY ALL"


def test_a_spell_ends_when_price_or_stock_changes(home, built):
    states = [(10, "in_stock"), (10, "in_stock"), (8, "in_stock"), (8, "out_of_stock")]
    ids = [
        land_clean(home, "a", [KETTLE | {"price": p, "availability": a}], at=days_ago(4 - n))
        for n, (p, a) in enumerate(states)
    ]
    query = built()
    assert query(SPELLS) == [
        (days_ago(4), days_ago(2), 10, "in_stock"),
        (days_ago(2), days_ago(1), 8, "in_stock"),
        (days_ago(1), None, 8, "out_of_stock"),
    ]
    assert query("SELECT batch_id, url, extractor, last_seen FROM price_history")[0] == (
        ids[0],
        KETTLE["url"],
        "test",
        days_ago(3),
    )


def test_history_follows_the_time_of_observation_in_any_order_of_batches(home, built):
    dice = random.Random(1)
    prices = [dice.choice([5, 6]) for _ in range(12)]
    for site in "abc":
        for day in dice.sample(range(12), 12):
            land_clean(home, site, [KETTLE | {"price": prices[day]}], at=days_ago(12 - day))
    wanted = [(days_ago(12 - n), p) for n, p in enumerate(prices) if not n or p != prices[n - 1]]
    query = built()
    for site in "abc":
        sql = "SELECT valid_from, h.price FROM price_history h JOIN offers USING (offer_id)"
        assert query(f"{sql} WHERE site = ? ORDER BY 1", site) == wanted


def test_of_two_batches_about_one_instant_the_later_holds(home, built):
    for price in (10, 11):
        land_clean(home, "a", [KETTLE | {"price": price}], at=days_ago(1), kind="import")
    assert built()(SPELLS) == [(days_ago(1), None, 11, None)]


def test_only_a_404_or_a_complete_batch_of_the_same_scope_delists(home, built):
    later = {
        "complete": {},
        "partial": {"complete": False},
        "gone": {"complete": False, "gone": [MUG["url"] + "?utm_source=x"]},
        "other-scope": {"kind": "import", "scope": "import"},
    }
    for site, facts in later.items():
        land_clean(home, site, [KETTLE, MUG], at=days_ago(2))
        land_clean(home, site, [KETTLE], at=days_ago(1), **facts)
    delisted = built()("SELECT site, name FROM offers WHERE status = 'delisted' ORDER BY ALL")
    assert delisted == [("complete", "Mug"), ("gone", "Mug")]


def test_a_dead_address_spares_an_offer_that_moved_and_takes_the_variants_of_its_page(home, built):
    land_clean(home, "a", [MUG | {"sku": "M"}], at=days_ago(2))
    moved = MUG | {"sku": "M", "url": "https://shop.example/cup"}
    land_clean(home, "a", [moved], at=days_ago(1), gone=[MUG["url"]])
    land_clean(home, "b", [MUG | {"url": MUG["url"] + "?variant=1"}], at=days_ago(2))
    land_clean(home, "b", [], at=days_ago(1), gone=[MUG["url"]], complete=False)
    assert built()(STATUSES) == [("a", "Mug", "listed"), ("b", "Mug", "delisted")]


def test_an_offer_that_returns_opens_a_new_spell(home, built):
    for day, rows in ((4, [MUG]), (3, []), (2, []), (1, [MUG])):
        land_clean(home, "a", rows, at=days_ago(day))
    query = built()
    assert query(SPELLS) == [(days_ago(4), days_ago(3), 3, None), (days_ago(1), None, 3, None)]
    assert query("SELECT day FROM price_daily") == [(days_ago(n).date(),) for n in (4, 1, 0)]


def test_a_quarantined_row_neither_counts_nor_delists(home, built):
    land_clean(home, "a", [MUG], at=days_ago(2))
    batch_id = land(home, "a", [MUG | {"price": -3}], at=days_ago(1))
    rejected = [{"batch_id": batch_id, "row": 0, "reason": "negative price"}]
    path = home.path / "lake" / batches.key(batch_id, "quarantine.parquet")
    pq.write_table(pa.Table.from_pylist(rejected, schema.QUARANTINE), path)
    verdict = batches.Verdict(checked_at=datetime.now(UTC), reasons=[], quarantined=1)
    home.lake.put_json(batches.key(batch_id, "verdict.json"), verdict.model_dump())
    query = built()
    assert query("SELECT price, status FROM offers") == [(3, "listed")]
    assert query("SELECT name, price, reason FROM quarantine") == [("Mug", -3, "negative price")]


def test_a_price_carries_forward_for_a_time_and_is_then_unknown(home, built):
    land_clean(home, "a", [KETTLE], at=days_ago(20, hour=23))
    catalogue = {"name": "Kettle", "url": KETTLE["url"], "unread": frozenset({"price"})}
    land_clean(home, "a", [catalogue], at=days_ago(1), kind="import")
    query = built()
    assert query("SELECT day FROM price_daily") == [(days_ago(20 - n).date(),) for n in range(8)]
    assert query("SELECT price, currency, fresh FROM offers") == [(10, "USD", False)]
    assert query("SELECT best_price FROM products") == [(None,)]


def test_a_day_has_its_lowest_and_its_closing_price(home, built):
    for hour, price in ((1, 9), (2, 12)):
        land_clean(home, "a", [KETTLE | {"price": price}], at=days_ago(1, hour))
    assert built()("SELECT price, closing_price FROM price_daily") == [(9, 12), (12, 12)]


def test_trends_need_history_and_ignore_a_shop_that_joins(home, built):
    kettle = KETTLE | {"gtin": "00036000291452"}
    rows = [kettle | {"price": 100 - n, "observed_at": days_ago(40 - n)} for n in range(41)]
    land_clean(home, "a", rows, kind="import")
    land_clean(home, "b", [kettle | {"price": "19.99"}, MUG], at=days_ago(0))
    assert built()(
        "SELECT name, price, change_7d, change_30d, change_90d, low_30d, high_30d, all_time_high"
        " FROM product_trends ORDER BY name"
    ) == [
        ("Kettle", Decimal("19.99"), -0.104478, -0.333333, None, Decimal("19.99"), 89, 100),
        ("Mug", 3, None, None, None, 3, 3, 3),
    ]
