"""The queue's figures, worked out by hand from links of known strength, and comparables."""

from decimal import Decimal
from functools import partial

import duckdb
import pytest

from pricelake import pipeline
from pricelake.lake import match_decisions
from pricelake.lake.home import Home
from pricelake.lake.match_decisions import Decision
from pricelake.transforms import build
from tests.batches import ask, days_ago, land_clean

PRICES = {
    "mine": {"drill": 100, "saw": 50, "lamp": 20, "tent": 80, "mug": 5, "pen": 2},
    "a": {"drill": 100, "saw": 40, "lamp": 20, "fan": 30, "cup": 4, "ink": 1, "rug": 10},
    "b": {"drill": 105, "saw": 40, "lamp": 20, "fan": 30, "cup": 4, "rug": 40},
    "c": {"drill": 25, "saw": 40, "tent": 80, "fan": 24},
    "d": {"fan": 24},
}
ACCEPTED = [
    # A barcode that a far cheaper offer carries too.
    ("mine:drill", "a:drill", "barcode", None),
    ("mine:drill", "b:drill", "barcode", None),
    ("mine:drill", "c:drill", "barcode", None),
    # Three rivals that surely agree, and a weak link from the own offer to each.
    ("a:saw", "b:saw", "barcode", None),
    ("a:saw", "c:saw", "barcode", None),
    ("mine:saw", "a:saw", "similarity", 0.55),
    ("mine:saw", "b:saw", "similarity", 0.6),
    ("mine:saw", "c:saw", "similarity", 0.55),
    # A confirmed rival, and a third offer that hangs on that one.
    ("mine:lamp", "a:lamp", "user", None),
    ("a:lamp", "b:lamp", "similarity", 0.7),
    ("mine:tent", "c:tent", "similarity", 0.95),
    # Each offer has a sure link, and still the product rests on a weak one.
    ("a:fan", "b:fan", "barcode", None),
    ("c:fan", "d:fan", "model number", None),
    ("b:fan", "c:fan", "similarity", 0.8),
    ("a:cup", "b:cup", "barcode", None),
    ("a:rug", "b:rug", "user", None),
]
OTHERS = [
    ("mine:mug", "a:cup", "similarity", 0.3, "doubtful"),
    ("mine:mug", "b:cup", "similarity", 0.4, "doubtful"),
    ("mine:pen", "a:ink", "barcode", None, "doubtful"),
    ("mine:pen", "a:ink", "user", None, "split"),
]
COMPARABLE = [
    ({"name": "Oats 500 g", "price": 1}, {"name": "Flakes 2 kg", "price": 5}),
    ({"name": "Milk 1 l", "price": 2}, {"name": "Lait 50 cl", "price": 0.4, "currency": "EUR"}),
    ({"name": "Rice 1 kg", "price": 2}, {"name": "Gohan 1 kg", "price": 300, "currency": "JPY"}),
    ({"name": "Honey 250 g", "price": 2}, {"name": "Syrup 250 ml", "price": 2}),
    ({"name": "Soap", "price": 2}, {"name": "Suds 100 g", "price": 2}),
    ({"name": "Tea 80 g", "price": 2}, {"name": "Cha 1 kg", "availability": "out_of_stock"}),
]


@pytest.fixture(scope="module")
def query(tmp_path_factory):
    """Decisions make the products. Their links then get the strengths above, whatever the model."""
    home = Home(tmp_path_factory.mktemp("review"))
    (home.path / "settings.yaml").write_text("own_site: mine\nbase_currency: USD")
    (rates := home.path / "rates.csv").write_text(
        f"date,base,quote,rate\n{days_ago(0):%F},EUR,USD,2"
    )
    pipeline.load_rates(home.make(), str(rates))
    for site in sorted(PRICES):
        rows = [{"sku": sku, "name": f"{site}{sku}", "price": p} for sku, p in PRICES[site].items()]
        if site in ("mine", "a"):
            rows += [pair[site == "a"] | {"sku": str(n)} for n, pair in enumerate(COMPARABLE)]
        land_clean(home, site, rows)
    build.build(home)
    ids = dict(ask(home, "SELECT site || ':' || sku, offer_id FROM offers"))
    linked = [(f"mine:{n}", f"a:{n}", "user", None, "comparable") for n in range(len(COMPARABLE))]
    links = [(*link, "confirmed" if link[2] == "user" else "matched") for link in ACCEPTED]
    decisions = [
        Decision(action=action, offer_id=ids[a], other_ids=[ids[b]])
        for action, pairs in (("confirm", links), ("comparable", linked))
        for a, b, *_ in pairs
    ]
    match_decisions.record(home.lake, decisions)
    build_id = build.start(home)
    build.run_step(home, build_id, "cluster")
    path = home.path / f"lake/builds/{build_id}/steps/match_outcomes.parquet"
    with duckdb.connect() as db:
        db.execute(f"CREATE TABLE t AS FROM '{path}' LIMIT 0")
        db.executemany(
            "INSERT INTO t (offer_id, other_id, method, score, decision) VALUES (?, ?, ?, ?, ?)",
            [(*sorted((ids[a], ids[b])), *rest) for a, b, *rest in [*links, *OTHERS, *linked]],
        )
        db.execute(f"COPY t TO '{path}'")
    build.run_step(home, build_id, "build_marts")
    build.publish(home, build_id)
    return partial(ask, home)


def test_the_queue_asks_each_question_once_by_chance_times_effect(query):
    found = query(
        "SELECT site || ':' || sku, other_site || ':' || other_sku, decision, error_chance, effect,"
        " own FROM match_review ORDER BY rank"
    )
    assert found == [
        # Three of four offers get a best price that is 75% lower, and the own gap is 75%.
        ("mine:drill", "c:drill", "matched", 0.5, 0.75 * 3 / 4 + 0.75, True),
        ("mine:saw", "b:saw", "matched", 0.4, 0.2 / 4 + 0.2, True),
        ("mine:mug", "b:cup", "doubtful", 0.4, round((0.2 / 3 + 0.2) / 4, 4), True),
        ("b:fan", "c:fan", "matched", 0.2, 0.2 * 2 / 4, False),
        ("a:lamp", "b:lamp", "matched", 0.3, 0, True),
    ]
    assert query("SELECT reasons FROM match_review WHERE rank = 1") == [
        ("same barcode; one now costs 4.0 times the other",)
    ]


def test_a_rival_has_the_weakest_link_of_its_surest_chain_to_the_own_offer(query):
    found = query(
        "SELECT sku, list(match_probability ORDER BY rival) FROM rival_prices GROUP BY sku"
    )
    assert dict(found) == {"drill": [1, 1, 0.5], "saw": [0.6] * 3, "lamp": [1, 0.7], "tent": [0.95]}


def test_every_offer_has_a_match_probability(query):
    figures = "SELECT site || ':' || sku, match_probability FROM offers"
    found = dict(query(f"{figures} LEFT JOIN work.match_probabilities USING (offer_id)"))
    assert None not in found.values()
    assert [found[name] for name in ("mine:saw", "mine:lamp", "mine:pen", "b:rug")] == [
        0.6,
        1,
        1,
        1,
    ]
    assert [found[f"{site}:fan"] for site in "abcd"] == [1, 1, 0.8, 0.8]


def test_comparables_have_unit_prices_in_one_currency_or_a_reason(query):
    assert query("SELECT DISTINCT site, other_site FROM comparables") == [("mine", "a")]
    found = query(
        "SELECT unit_price, other_unit_price, currency, price_unit, gap, reason FROM comparables"
        " ORDER BY sku"
    )
    assert found[:2] == [
        (2, Decimal("2.5"), "USD", "kg", -0.2, None),
        (2, Decimal("1.6"), "USD", "l", 0.25, None),
    ]
    assert {row[:5] for row in found[2:]} == {(None,) * 5}
    assert [row[5] for row in found[2:]] == [
        "an exchange rate is missing",
        "one is priced per kg and the other per l",
        "mine gives no pack size",
        "a has no price that counts",
    ]
