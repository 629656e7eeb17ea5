"""Matching in parts, and going on from the last build, give what one plain pass gives."""

from random import Random

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from scipy.sparse import coo_array, csgraph
from stdnum import ean

from benchmarks.matching_scale import NAMINGS, rows
from pricelake.lake.home import Home
from pricelake.transforms import build, matching
from pricelake.transforms.build_files import BuildFiles
from pricelake.transforms.matching import memo, products, scoring
from pricelake.transforms.matching.components import find_components
from pricelake.transforms.plan import read_plan
from pricelake.transforms.workspace import Workspace, open_workspace
from tests.batches import copy, days_ago, land_clean

SAVED = ("offer_products", "match_outcomes", "offer_brands", "offer_barcodes", "brand_spellings")
OUTCOMES = "SELECT [offer_id, other_id], method, decision, score FROM match_outcomes"


def goods(site, count=120):
    """Every third has a barcode, and one shop names a distributor as the brand."""
    found = []
    for row in rows(site, count):
        digits = str(400638133000 + int(row["id"]))
        gtin = f"0{digits}{ean.calc_check_digit(digits)}" if int(row["id"]) % 3 == 0 else None
        brand = "Nordic Trade" if site == "d" else None
        offer = {"sku": row["id"], "name": row["title"], "price": float(row["price"])}
        found.append(offer | {"gtin": gtin, "brand": brand})
    return found


def matched(home, *queries, full=False, part_offers=None):
    """Run a build as far as matching, and ask of its tables.

    The steps before it have one part, so that the offers' ids are always the same.
    """
    plan = read_plan(home.lake, build_id := build.start(home, full=full))
    plan.part_offers = part_offers or plan.part_offers
    home.lake.put_json(plan.key("plan.json"), plan.model_dump(mode="json"))
    build.run_step(home, build_id, "cluster")
    with open_workspace(home, BuildFiles(home.lake, read_plan(home.lake, build_id))) as work:
        work.load(*SAVED)
        return build_id, [work.db.sql(query).fetchall() for query in queries]


@pytest.fixture(scope="module")
def _landed(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("landed")).make()
    for site in NAMINGS:
        land_clean(home, site, goods(site), at=days_ago(9))
    return home


@pytest.fixture
def shops(home, _landed):
    return copy(_landed, home.path)


@pytest.fixture(scope="module")
def in_one(tmp_path_factory, _landed):
    return matched(copy(_landed, tmp_path_factory.mktemp("one")), OUTCOMES)[1][0]


def test_parts_that_take_whole_pairs_of_shops_give_the_scores_of_one(shops, in_one):
    build_id, (found,) = matched(shops, OUTCOMES, part_offers=150)
    assert build.parts(shops, build_id, "find_candidates") == 2
    assert build.parts(shops, build_id, "score_pairs") > 2
    assert len(in_one) > 100
    assert [row[:3] for row in found] == [row[:3] for row in in_one]
    assert [row[3] for row in found] == pytest.approx([row[3] for row in in_one], abs=1e-4)


def test_a_pair_of_shops_in_slices_has_the_same_matches(shops, in_one, monkeypatch):
    monkeypatch.setattr(scoring, "_FEWEST_SPLIT", 1)
    monkeypatch.setattr(scoring, "_PAIRS_AN_OFFER", 0.5)
    build_id, (found,) = matched(shops, OUTCOMES, part_offers=150)
    assert build.parts(shops, build_id, "score_pairs") > 6
    these, those = ([r[:2] for r in side if r[2] == "matched"] for side in (found, in_one))
    assert these == those


@pytest.mark.slow
def test_a_build_works_out_only_what_changed_and_equals_a_full_one(shops, tmp_path, monkeypatch):
    monkeypatch.setattr(memo, "_MOST_BUILDS", 2)
    build.build(shops)
    calls = {"tokens": [], "traits": []}
    for module, name in ((matching, "tokens"), (products, "traits")):
        real, seen = getattr(module, name), calls[name]
        monkeypatch.setattr(
            module, name, lambda *a, real=real, seen=seen: seen.append(a) or real(*a)
        )
    dice, offers = Random(1), goods("b")
    spare = goods("b", 200)[len(offers) :]
    queries = [f"FROM {table}" for table in SAVED]
    for day in (8, 7, 6):
        for offer in dice.sample(offers, 4):
            offer["price"] *= dice.choice((0.5, 9))
        # With a far price, an unlike title vetoes its barcode.
        dice.choice([one for one in offers if one["gtin"]]).update(name=f"Qq {day}", price=9000)
        offers = [*offers[1:], spare.pop()]
        land_clean(shops, "b", offers, at=days_ago(day))
        plain = matched(copy(shops, tmp_path / str(day)), *queries, full=True)[1]
        for seen in calls.values():
            seen.clear()
        build_id, quick = matched(shops, *queries)
        assert quick == plain
        assert (len(calls["tokens"]), 0 < len(calls["traits"]) < 40) == (2, True)
        build.run_step(shops, build_id, "build_marts")
        build.publish(shops, build_id)
    files = BuildFiles(shops.lake, read_plan(shops.lake, build_id)).own
    writers = {name.split("/")[2][:8] for name in files if name.startswith("steps/tokens/")}
    assert writers == {"00000003", "00000004"}


@pytest.mark.parametrize("seed", range(3))
def test_components_are_those_that_scipy_finds(seed):
    dice, work = np.random.default_rng(seed), Workspace.__new__(Workspace)
    chain = np.arange(400, 700)
    node, other = np.c_[dice.integers(0, 400, (2, 220)), [chain, chain + 1]]
    work.db = duckdb.connect(config={"threads": 1})
    work.db.register("edges", pa.table({"node": node, "other": other}))
    find_components(work, "edges")
    found = work.db.sql("SELECT list(node ORDER BY node) FROM components GROUP BY component")
    graph = coo_array((np.ones(len(node)), (node, other)), shape=(701, 701))
    labels, linked = csgraph.connected_components(graph, directed=False)[1], np.union1d(node, other)
    true = [linked[labels[linked] == label].tolist() for label in np.unique(labels[linked])]
    assert sorted(nodes for (nodes,) in found.fetchall()) == sorted(true)
