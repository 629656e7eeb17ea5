"""One small market, built once. Each offer is there for the rule that it is named after."""

import re
from decimal import Decimal
from functools import partial
from pathlib import Path

import pytest

from pricelake.lake.home import Home
from pricelake.transforms.build import build
from pricelake.transforms.data_dictionary import data_dictionary
from tests.batches import ask, days_ago, land_clean

DOCS = Path(__file__).parents[2] / "docs"
KETTLE = {"name": "Kettle", "brand": "Arno", "mpn": "KT-100"}
SETTINGS = "own_site: mine\ncategories: {Beans: Coffee}"


def history(name, prices, **fields):
    """One row a day, the last of them today. None is a day on which it was not seen."""
    return [
        {"name": name, "sku": name, "price": price, "observed_at": days_ago(len(prices) - 1 - n)}
        | fields
        for n, price in enumerate(prices)
        if price
    ]


def shared(numbers, category, price=10):
    return [
        {"name": f"Lamp {n}", "brand": "Lux", "mpn": f"LX-{n}00", "category": category}
        | {"price": price}
        for n in numbers
    ]


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("market")).make()
    (home.path / "settings.yaml").write_text(SETTINGS)
    imported = {
        "a": history(prices=[50] * 37 + [40] * 4, list_price=80, **KETTLE)
        + history("Glitch", [100] * 5 + [1] + [100] * 2)
        + history("Glitch today", [100] * 5 + [1], list_price=100)
        + history("Glitch twice", [100, 1, 100, 1, 100])
        + history("Glitch first", [1, 100, 101])
        + history("Clearance", [100] * 5 + [10] * 3)
        + history("Raised first", [80] * 9 + [120] * 2 + [90], list_price=120)
        + history("Always on sale", [30] * 40, list_price=60)
        + history("No history", [30], list_price=60)
        + history("Seen once", [7] + [None] * 7)
        + history("Long gone", [20] * 7 + [22] + [None] * 100)
        + history("Swings", [10, 20, 10, 10, 10]),
        "lone": history(prices=[2], **KETTLE),
        "bulk": history(prices=[20], min_order=100, **KETTLE),
        "mine": history(prices=[440] * 4 + [44], **KETTLE)
        + shared([1, 2], "Home > Lamps", price=8),
        "b": shared([1, 2, 3], "Lighting / lamp"),
        "de": shared([1, 2], "Leuchten")
        + shared([4], "Leuchten")
        + history("Espresso 2 x 250 g", [6], category="Food > Beans")
        + history("Router 6620L", [90])
        + history("Oil", [3], quantity=750, unit="ML")
        + history("Strap", [3], category="Cameras > Accessories")
        + history("Case", [3], category="Phones > Accessories"),
    }
    for site, rows in imported.items():
        land_clean(home, site, rows, kind="import", scope="import", complete=False)
    for day, stock in enumerate(["in_stock", "out_of_stock", "in_stock"]):
        rows = [{"name": "Mug", "price": 3, "availability": stock}]
        rows += [{"name": "Jug" if day == 1 else "Pan", "price": 5}]
        land_clean(home, "crawled", rows, at=days_ago(2 - day))
    build(home)
    return home


@pytest.fixture
def query(market):
    return partial(ask, market)


def test_outliers_are_flagged_and_a_lasting_change_is_not(query):
    flagged = """SELECT name, h.price, h.flag FROM price_history h JOIN offers USING (offer_id)
        WHERE h.flag IS NOT NULL ORDER BY ALL"""
    names = ["Glitch", "Glitch first", "Glitch today", "Glitch twice", "Glitch twice"]
    assert query(flagged) == [(name, 1, "outlier") for name in names] + [("Kettle", 2, "outlier")]
    lows = dict(query("SELECT name, all_time_low FROM product_trends"))
    assert [lows[name] for name in (*names, "Clearance")] == [100] * 5 + [10]


def test_the_best_price_leaves_out_outliers_and_wholesale(query):
    assert query(
        "SELECT best_price, best_site, wholesale_price, wholesale_min_order FROM products"
        " WHERE name = 'Kettle'"
    ) == [(40, "a", 20, 100)]


def test_a_trend_ends_on_the_last_observation(query):
    trend = "SELECT stale, as_of, price, change_7d, days_priced FROM product_trends WHERE name = ?"
    assert query(trend, "Long gone") == [(True, days_ago(100).date(), 22, 0.1, 8)]
    assert query(trend, "Seen once") == [(False, days_ago(7).date(), 7, None, 1)]
    assert query(trend, "Kettle") == [(False, days_ago(0).date(), 40, -0.2, 41)]


def test_volatility_counts_the_days_without_a_change(query):
    volatility = dict(query("SELECT name, volatility_30d FROM product_trends"))
    assert volatility["Swings"] == pytest.approx(0.565952)  # Of ln 2, -ln 2, 0 and 0.
    assert (volatility["Always on sale"], volatility["Seen once"]) == (0, None)


def test_deals_set_the_claim_against_the_prior_low(query):
    assert query(
        "SELECT name, claimed_discount, prior_low, real_discount FROM deals ORDER BY ALL"
    ) == [
        ("Always on sale", 0.5, 30, 0),
        ("Clearance", None, 100, 0.9),
        ("Kettle", 0.5, 50, 0.2),
        ("Kettle", None, 440, 0.9),
        ("No history", 0.5, None, None),
        ("Raised first", 0.25, 80, -0.125),
    ]


def test_movers_rank_by_size_and_leave_out_the_stale(query):
    assert query("SELECT rank, name, change FROM movers WHERE days = 7") == [
        (1, "Clearance", -0.9),
        (2, "Kettle", -0.2),
        (3, "Raised first", 0.125),
    ]


def test_events_begin_after_the_first_crawl(query):
    assert query(
        "SELECT name, event FROM offer_events WHERE site IN ('crawled', 'b')"
        " ORDER BY name, observed_at"
    ) == [
        ("Jug", "new"),
        ("Jug", "delisted"),
        ("Mug", "out_of_stock"),
        ("Mug", "back_in_stock"),
        ("Pan", "delisted"),
        ("Pan", "relisted"),
    ]


def test_categories_meet_by_spelling_shared_products_and_settings(query):
    assert dict(query("SELECT name, category FROM products WHERE category IS NOT NULL")) == {
        **{f"Lamp {n}": "Lamps" for n in (1, 2, 3, 4)},
        "Espresso 2 x 250 g": "Coffee",
        "Strap": "Cameras > Accessories",
        "Case": "Phones > Accessories",
    }


def test_unit_prices_come_from_the_quantity_or_the_name(query):
    assert query(
        "SELECT unit_price, price_unit FROM products WHERE unit_price IS NOT NULL ORDER BY name"
    ) == [(12, "kg"), (4, "l")]


def test_a_seller_sees_each_rival(query):
    assert query("FROM rivals") == [
        ("a", 1, 0, 0, 1, 0.1),
        ("b", 2, 2, 0, 0, -0.2),
        ("de", 2, 2, 0, 0, -0.2),
    ]
    assert query("SELECT own_price, rival_price, own_rank FROM rival_prices WHERE gap > 0") == [
        (Decimal(44), Decimal(40), 2)
    ]


@pytest.mark.parametrize(
    "sql",
    re.findall(
        r"```sql\n(.*?)```", (DOCS / "how-to/query-the-warehouse.md").read_text(), re.DOTALL
    ),
)
def test_each_worked_query_finds_something(query, sql):
    assert query(sql)


def test_the_data_dictionary_is_up_to_date(market):
    """If not: python -m pricelake.transforms.data_dictionary > docs/data-dictionary.md"""
    assert data_dictionary(market) == (DOCS / "data-dictionary.md").read_text(encoding="utf-8")
