"""A lake of a released format must open, whole, in every release. Never make the archives anew.

That of format 1 holds made-up crawls and their replays, imports that were accepted, held and
retracted, a quarantined row, learned URL rules, a frontier, rates, a user's decisions and a
discovery run. The second archive is the same lake with its batches in packs. That of format 2 has
an own catalogue with costs, and its published build. Beside each lake, expected.json maps queries
to the rows that they gave.
"""

import json
import tarfile
from pathlib import Path

import duckdb
import pytest

import pricelake
from pricelake.core.offer import PRICE_NOTES
from pricelake.lake import batch_packs, catalogue, installed, replies
from pricelake.web.product import HistoryParams, get_product
from tests.batches import ask, land_clean

ARCHIVES = ["format-1.tar.gz", "format-1-packed.tar.gz"]
HISTORY = "FROM price_history WHERE extractor <> 'test' ORDER BY ALL"
NEW = "SELECT conditional_price, confidence FROM offers WHERE name = 'New'"


def unpack(home, name):
    with tarfile.open(Path(__file__).with_name(name)) as archive:
        archive.extractall(home.path, filter="data")


def check_expected(home):
    with pricelake.connect(home) as warehouse:
        for query, expected in json.loads((home.path / "expected.json").read_text()).items():
            rows = warehouse.sql(f"{query} ORDER BY ALL")
            assert [[str(value) for value in row.values()] for row in rows] == expected
            assert expected


def test_a_build_of_format_2_is_served_until_the_next_which_gives_the_same(home, cli):
    unpack(home, "format-2.tar.gz")
    installed.install(home)
    check_expected(home)
    assert (home.marts / "offers.parquet").exists()
    cli("build")
    check_expected(home)
    assert home.lake.read_json("format.json") == {"format": 3}


@pytest.mark.parametrize("name", ARCHIVES)
def test_a_stored_lake_gives_the_same_ids_and_history(home, cli, name):
    unpack(home, name)
    cli("build")
    check_expected(home)
    assert "corner" in cli("rules").out


@pytest.mark.parametrize("name", ARCHIVES)
def test_old_and_new_batches_are_built_and_packed_together(home, cli, name):
    unpack(home, name)
    cli("status")
    assert home.lake.read_json("format.json") == {"format": 1}
    cli("build")
    before = ask(home, HISTORY)
    row = {"name": "New", "price": 9, "conditional_price": 8, "confidence": 0.9}
    for site in ("corner", "north", "south") * 3:
        land_clean(home, site, [row], complete=False)
    assert home.lake.read_json("format.json") == {"format": 3}

    for step in (["status"], ["maintain"]):
        cli(*step)
        cli("build", "--full")
        assert ask(home, HISTORY) == before
        assert ask(home, NEW) == [(8, 0.9)] * 3
    landed = catalogue.read(home.lake, "corner")
    assert len(batch_packs.locate(home.lake, [batch.id for batch in landed])) == 1
    rows = [row for b in landed for row in replies.rows(home.lake, b.manifest, "observations")]
    assert {row["confidence"] for row in rows} == {None, 0.9}


def test_a_warehouse_from_before_an_upgrade_is_read_until_the_next_build(home, cli):
    land_clean(home, "shop", [{"name": "Kettle", "price": 9}])
    cli("build")
    with duckdb.connect(home.warehouse) as db:
        older = f"SELECT * EXCLUDE ({', '.join(PRICE_NOTES)}) FROM offers"
        db.execute(f"CREATE OR REPLACE TABLE offers AS {older}")
    assert "9.00 USD" in cli("search", "kettle").out
    with pricelake.connect(home) as warehouse:
        [offer] = get_product(warehouse, 1, HistoryParams()).offers
    assert (offer.price, offer.confidence) == (9, None)
