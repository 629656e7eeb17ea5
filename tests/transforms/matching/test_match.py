import json
import logging
import shutil

import pytest

from pricelake.demo.catalogue import PRODUCTS
from pricelake.lake import catalogue, match_decisions
from pricelake.lake.match_decisions import Decision
from tests.batches import days_ago, land_clean

GROUPS = "SELECT list(site || sku ORDER BY site, sku) FROM offers GROUP BY product_id ORDER BY 1"
NAMINGS = {
    "a": "{brand} {model} {title}",
    "b": "{title} by {brand} ({model})",
    "c": "{brand} {title}, new",
}


def shop(home, site, names, price=20, **options):
    rows = [{"sku": str(n), "name": name, "price": price} for n, name in enumerate(names)]
    return land_clean(home, site, rows, **options)


def test_three_small_shops_match_on_titles_alone(home, built):
    for gap, (site, naming) in enumerate(NAMINGS.items()):
        rows = [
            {"sku": str(p.number), "name": naming.format(**vars(p)), "price": p.price + gap}
            for p in PRODUCTS
            if p.number % 5 != gap
        ]
        land_clean(home, site, rows)
    query = built()
    assert query("SELECT count(*) FROM products") == [(len(PRODUCTS),)]
    assert query("SELECT DISTINCT count(DISTINCT sku) FROM offers GROUP BY product_id") == [(1,)]
    reasons = query("SELECT reasons FROM matches WHERE site = 'a' AND other_site = 'b'")
    assert {"a model number is in both" in text for (text,) in reasons} == {True}


@pytest.mark.slow
def test_only_what_changed_is_scored_and_a_full_build_agrees(home, built, caplog):
    caplog.set_level(logging.INFO, "pricelake.transforms")

    def build(**options):
        query = built(**options)
        new = [r.args[2] for r in caplog.records if "new to matching" in r.message][-1]
        return new, [group for (group,) in query(GROUPS)], query("FROM matches")

    kettle, lamp = "Arno KT-100 Steel Kettle", "Belt DL-220 Desk Lamp"
    shop(home, "a", [kettle, lamp], at=days_ago(3))
    assert build()[0] == 0
    shop(home, "b", ["Arno Kettle KT100", "Cole Tent"], at=days_ago(3))
    assert build()[:2] == (4, [["a0", "b0"], ["a1"], ["b1"]])

    changed = shop(home, "b", ["Arno Kettle KT100", "Belt Lamp DL220"], price=22, at=days_ago(2))
    new, *incremental = build()
    assert (new, incremental[0]) == (1, [["a0", "b0"], ["a1", "b1"]])
    assert build(full=True) == (0, *incremental)

    catalogue.decide(home.lake, changed, "retract")
    assert build()[:2] == (1, [["a0", "b0"], ["a1"], ["b1"]])


def test_a_user_overrules_the_model_for_good(home, built, cli):
    shop(home, "a", ["Arno KT-100 Steel Kettle", "Belt DL-220 Desk Lamp, red"])
    shop(home, "b", ["Arno KT-100 Steel Kettle", "Belt DL-220 Desk Lamp, blue"])
    ids = dict(built()("SELECT site || sku, offer_id FROM offers"))
    (vetoed,) = json.loads(cli("match", "review", "--product", 2, "--json").out)
    assert vetoed["reasons"].endswith("but the colours differ")
    assert "No pair to review" in cli("match").err

    cli("match", "split", ids["a0"], "--no-build")
    cli("match", "confirm", ids["a1"], ids["b1"])
    assert "confirmed: a user decided" in cli("match", "review", "--product", 2).out
    shutil.rmtree(home.path / "lake/builds")
    query = built(full=True)
    assert query(GROUPS) == [(["a0"],), (["a1", "b1"],), (["b0"],)]
    assert query("SELECT decision FROM matches") == [("split",), ("confirmed",)]

    assert "no offer 99" in cli("match", "confirm", 1, 99, code=1).err
    assert "named twice" in cli("match", "confirm", 1, 1, code=1).err
    assert "alone in its product" in cli("match", "split", ids["a0"], code=1).err
    assert len(match_decisions.keys(home.lake)) == 2


@pytest.mark.slow
def test_a_decision_follows_an_offer_that_merges(home, built):
    pages = [{"name": "Mug", "url": f"https://shop.example/{p}", "price": 3} for p in "mn"]
    first = land_clean(home, "a", pages, at=days_ago(2))
    shop(home, "b", ["Beaker"])
    assert len(built()(GROUPS)) == 3
    match_decisions.record(home.lake, [Decision(action="confirm", offer_id=2, other_ids=[3])])
    land_clean(home, "a", [p | {"sku": "M"} for p in pages], at=days_ago(2), supersedes=[first])
    assert built()("SELECT offer_id, other_offer_id, decision FROM matches") == [
        (1, 3, "confirmed")
    ]


def test_titles_with_nothing_to_compare(home, built):
    shop(home, "a", ["!!!", "水壶", "x" * 5000])
    shop(home, "b", ["???", "水壶"], price=None)
    assert (["a0"],) in built()(GROUPS)


@pytest.mark.slow
def test_an_item_relisted_under_a_new_sku_rejoins_its_product(home, built):
    def listing(site, day, **names):
        rows = [{"sku": sku, "name": name, "price": 20} for sku, name in names.items()]
        land_clean(home, site, rows, at=days_ago(day))

    kettle, lamp = "Arno KT-100 Steel Kettle", "Belt DL-220 Desk Lamp"
    listing("a", 3, k=kettle, t="Cole Tent", l=lamp, m="Mug", n="Mug")
    listing("b", 3, k="Arno Kettle KT100", l="Belt Lamp DL220")
    kettle_id = built()("SELECT offer_id FROM offers WHERE site = 'a' AND sku = 'k'")
    listing("a", 2, k2="Arno KT-100 Kettle", t2="Cole Tent", l=lamp, l2=lamp + " kit", o="Mug")
    listing("a", 1, k2="Arno KT-100 Kettle", t2="Cole Tent", l2=lamp + " kit", o="Mug")
    query = built()
    groups = [group for (group,) in query(GROUPS)]
    assert ["ak2", "bk"] in groups
    assert query("SELECT offer_id FROM offers WHERE sku = 'k2'") == kettle_id
    assert ["at", "at2"] in groups
    assert ["ao"] in groups
    assert not any({"al", "al2"} <= set(group) for group in groups)


def test_a_vetoed_look_alike_does_not_take_the_lead_from_the_true_match(home, built):
    shop(home, "a", ["Nimbo Phone 9 128GB Black", "Fizzo Cola 6 x 330ml"])
    shop(
        home,
        "b",
        [
            "Nimbo Phone 9 (128 GB) - Black smartphone",
            "Fizzo Cola 330ml 6-pack cans",
            "Nimbo Phone 9 Pro 128GB Black",
            "Fizzo Cola 330ml",
        ],
    )
    assert built()(GROUPS) == [(["a0", "b0"],), (["a1", "b1"],), (["b2"],), (["b3"],)]
