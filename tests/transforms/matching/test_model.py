"""The model, on made-up shops in a language that it has never seen."""

from random import Random

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.special import expit, logit

from benchmarks import matching_train
from benchmarks.matching_data import Catalogues
from pricelake.transforms import build
from pricelake.transforms.matching import model
from pricelake.transforms.matching.calibration import calibrate
from tests.batches import days_ago, land_clean

GEORGIAN = [chr(code) for code in range(0x10D0, 0x10F1)]
GROUPS = "SELECT list(site || sku ORDER BY site, sku) FROM offers GROUP BY product_id ORDER BY 1"


def row(product, title, price):
    return {"id": product, "product": product, "title": title, "brand": "", "price": str(price)}


def grocers(seed, products=240, rate=1):
    """Families of flavours. One shop adds filler words, and the other inflects and reorders."""
    dice = Random(seed)

    def words(count):
        return ["".join(dice.choices(GEORGIAN, k=dice.randint(5, 8))) for _ in range(count)]

    brands, kinds, flavours, fillers = words(20), words(15), words(25), words(3)
    a, b = [], []
    for family in range(products // 4):
        brand, kind, price = dice.choice(brands), dice.choice(kinds), dice.uniform(1, 9)
        size = 100 + 25 * family
        for flavour in dice.sample(flavours, 4):
            name = f"{family}{flavour}"
            a.append(row(name, f"{brand} {dice.choice(fillers)} {kind} {flavour} {size} g", price))
            theirs = price * rate * dice.uniform(0.9, 1.1)
            b.append(row(name, f"{kind[:4]}. {flavour[:-1]}ის {brand} {size / 1000} kg", theirs))
    return Catalogues(a, b).thinned(dice, 0.7, 0.7)


def scores(catalogues):
    products = catalogues.products
    found = model.score_pairs(*catalogues.part()).to_pylist()
    return {(products[p["offer_id"]], products[p["other_id"]]): p["score"] for p in found}


@pytest.mark.parametrize(("seed", "rate"), [(1, 1), (2, 1), (3, 4.5)])
def test_it_tells_flavours_apart_whatever_the_wording_and_the_level_of_prices(seed, rate):
    both = grocers(seed, rate=rate)
    true = {r["product"] for r in both.a} & {r["product"] for r in both.b}
    matched = [pair for pair, score in scores(both).items() if score >= 0.5]
    right = [a for a, b in matched if a == b]
    assert len(right) >= 0.95 * len(true)
    assert len(right) >= 0.95 * len(matched)


def test_a_pair_that_is_far_apart_in_price_needs_more_evidence():
    def score(title, price):
        both = grocers(1)
        both.a.append(row("x", "Orla Ledger Suite Business", 100))
        both.b.append(row("x", title, price))
        return scores(both).get(("x", "x"), 0)

    assert score("Orla Ledger Suite", 100) > 0.5 > score("Orla Ledger Suite", 20)
    assert score("Orla Ledger Suite Business", 40) > 0.5


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_negative_price_counts_as_no_price(home):
    kettle = {"sku": "k", "name": "Arno KT-100 Steel Kettle"}
    land_clean(home, "a", [kettle | {"price": -20}])
    land_clean(home, "b", [kettle | {"price": 20}])
    build.run_step(home, build_id := build.start(home), "cluster")
    scores = pq.read_table(home.path / f"lake/builds/{build_id}/steps/match_outcomes.parquet")
    assert scores["decision"].to_pylist() == ["matched"]


def test_where_shops_share_their_titles_any_other_word_tells():
    rows = grocers(4).a
    pair = row("x", "Dale salted butter 250 g", 2.5), row("y", "Dale butter fudge bar 250 g", 2.9)
    found = scores(Catalogues([*rows[:130], pair[0]], [*rows[40:], pair[1]]))
    assert found.get(("x", "y"), 0) < 0.5


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Oak Hand Rail", "Nova 9 Handy mit Ladegerät", False),
        ("Lumo reading lamp", "Lumo ceiling rose", False),
        ("Steel kettle", "Steel garden spade", False),
        ("Pastella Spaghetti 500 g", "Pastella Penne 500g", False),
        ("Pastella Spaghetti 500 g", "Pastella Spaghetti n.5 500g", True),
        ("Linen duvet cover king", "King duvet cover, linen", True),
    ],
)
def test_a_lone_candidate_at_the_same_price_must_still_fit(one, other, same):
    found = model.score_pairs(*Catalogues([row("a", one, 10)], [row("b", other, 10)]).part())
    assert bool(found and max(found["score"].to_pylist(), default=0) >= 0.5) == same


def test_two_candidates_that_fit_equally_well_are_both_doubtful():
    both = grocers(5)
    both.a.append(row("x", "Vella hand cream 75 ml", 3))
    both.b += [row(name, f"Vella hand cream {name} 75 ml", 3) for name in ("nordic", "alpine")]
    found = scores(both)
    assert max(found.get(("x", name), 0) for name in ("nordic", "alpine")) < 0.5


def test_an_item_from_many_sellers_or_conditions_is_no_rival_to_itself(home, built):
    land_clean(home, "a", [{"sku": "k", "name": "Arno KT-100 Steel Kettle", "price": 20}])
    kettle = {"sku": "k", "name": "Arno Kettle KT100", "price": 21}
    sellers = [kettle | {"seller": f"Seller {n}"} for n in range(9)]
    used = kettle | {"sku": "u", "name": "Arno Kettle KT100, steel", "condition": "used"}
    land_clean(home, "b", [*sellers, used], at=days_ago(1))
    assert built()(GROUPS) == [(["ak", *["bk"] * 9, "bu"],)]


def test_training_gives_a_model_that_scores(monkeypatch):
    monkeypatch.setattr(matching_train, "TREES", {"alone": 25, "in_context": 25})
    trained = matching_train.train([matching_train.example(str(n), 1, grocers(n)) for n in (6, 7)])
    monkeypatch.setattr(model, "shipped", lambda: trained)
    matched = [a == b for (a, b), score in scores(grocers(8)).items() if score >= 0.5]
    assert len(matched) > 80
    assert np.mean(matched) > 0.9


def labelled(shift, *, barcoded=0.0, together=False, decide=lambda score, true: 0):
    """The scores of 4,000 pairs whose true log odds are `shift` higher, before and after."""
    dice, count = np.random.default_rng(1), 4000
    score = expit(dice.normal(0, 3, count))
    true = dice.random(count) < expit(logit(score) + shift)
    has = dice.random((2, count)) < barcoded
    if together:  # A product has its barcode at both shops or at neither.
        has[1] = np.where(true, has[0], has[1])
    columns = dict.fromkeys(("offer_id", "other_id", "shops", "odds"), np.zeros(count)) | {
        **dict.fromkeys(("score", "blind_score"), score),
        **dict.fromkeys(("likeness", "price_ratio"), np.full(count, 0.7)),
        "barcodes": has.sum(axis=0),
        "barcode": has.all(axis=0) * np.where(true, 1, -1),
        "decision": np.array(list(map(decide, score, true))),
    }
    after = calibrate(pa.table(columns))["score"].to_numpy()
    asked = ~has.all(axis=0) & (abs(score - 0.5) < 0.3)
    return score[asked].mean(), after[asked].mean(), true[asked].mean()


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("shift", [-1.2, 0, 1.2])
def test_barcodes_calibrate_the_pairs_that_have_none(shift, together):
    _, after, true = labelled(shift, barcoded=0.4, together=together)
    assert after == pytest.approx(true, abs=0.08)


def test_a_review_calibrates_the_pairs_that_were_not_reviewed():
    dice = Random(1)
    before, after, true = labelled(1.2, decide=lambda _, t: (dice.random() < 0.1) * (2 * t - 1))
    assert abs(after - true) < 0.08 < abs(before - true)


@pytest.mark.parametrize(
    "decide",
    [lambda score, true: -int(score > 0.5 and not true), lambda _, true: int(true)],
    ids=["only splits false matches", "only confirms"],
)
def test_decisions_all_one_way_move_no_other_score(decide):
    before, after, _ = labelled(0, decide=decide)
    assert after == pytest.approx(before, abs=1e-4)
