"""Packing changes no table, whatever is done before, after or in the middle of it."""

import logging
import random
import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import count

import duckdb
import pytest

import pricelake
from pricelake import pipeline
from pricelake.config.site_files import load_site
from pricelake.core.errors import PricelakeError
from pricelake.lake import batch_packs, batch_rows, batches, catalogue, compaction
from pricelake.lake.home import Home
from pricelake.lake.schema import PACKED
from pricelake.lake.storage import Lake
from pricelake.maintenance import maintain
from pricelake.spiders.urls.rules import clusters
from pricelake.transforms import build
from pricelake.transforms.mart_files import MARTS
from tests.batches import days_ago, judge, land, land_clean
from tests.cli import test_replay
from tests.shop_server import publish, rows, write_site
from tests.spiders.frontier.test_history import remembered

SHOP = "https://shop.example"


def later(days=1):
    return datetime.now(UTC) + timedelta(days=days)


def pack_and_sweep(home):
    maintain(home).check()
    maintain(home, later()).check()


def land_any(home, dice, site, day):
    """A batch that is published, held, failed or a correction, with some rows in quarantine."""
    offers = [
        {"name": f"Thing {n}", "url": f"{SHOP}/{n}", "price": dice.choice([5, 5, 6, None])}
        for n in range(5)
        if dice.random() < 0.7
    ]
    facts = {"complete": dice.random() < 0.5, "gone": [f"{SHOP}/{dice.randrange(5)}"]}
    if dice.random() < 0.1:
        return land(home, site, offers, at=days_ago(day), error="no answer", **facts)
    if (before := catalogue.read(home.lake, site)) and dice.random() < 0.15:
        facts["supersedes"] = [dice.choice(before).id]
    batch_id = land(home, site, offers, at=days_ago(day), **facts)
    bad = {n: f"bad {n}" for n in range(len(offers)) if dice.random() < 0.15}
    judge(home, batch_id, *["too small"] * (dice.random() < 0.2), rejected=bad)
    return batch_id


def fill(home, site="a", days=range(20, 14, -1), seed=0):
    dice = random.Random(seed)
    return [land_any(home, dice, site, day) for day in days]


def contents(lake):
    landed = catalogue.read(lake)
    with duckdb.connect() as db:
        scans = [batch_rows.scan(lake, db, landed, table) for table in PACKED]
        return landed, [scan.order("ALL").to_arrow_table().to_pylist() for scan in scans]


def tables(home):
    with pricelake.connect(home) as warehouse:
        marts = (mart for mart in MARTS if mart != "site_health")
        return {mart: warehouse.sql(f"FROM {mart} ORDER BY ALL") for mart in marts}


@pytest.mark.slow
def test_tables_equal_those_of_a_lake_that_was_never_packed(home, tmp_path, monkeypatch):
    monkeypatch.setattr(compaction, "MAX_ROWS", 60)
    monkeypatch.setattr(compaction, "_GROUP_ROWS", 7)
    dice, plain = random.Random(3), Home(tmp_path / "plain").make()
    for turn in range(8):
        before = set(plain.lake.keys("batches"))
        for site in "abcdef":
            for _ in range(dice.choice([0, 1, 2, 5])):
                land_any(plain, dice, site, dice.randrange(40 - 4 * turn, 46 - 4 * turn))
        for key in set(plain.lake.keys("batches")) - before:
            home.lake.put(key, plain.lake.read(key))
        for batch in dice.choices(catalogue.read(plain.lake), k=4):
            action = dice.choice(["accept", "retract"])
            for each in (home, plain):
                with suppress(PricelakeError):
                    catalogue.decide(each.lake, batch.id, action)
        maintain(home, dice.choice([None, later()])).check()
        assert contents(home.lake) == contents(plain.lake)
        if turn == 3:
            build.build(home)
            build.build(plain)
            assert tables(home) == tables(plain)

    pack_and_sweep(home)
    assert sum(key.endswith("manifest.json") for key in home.lake.keys("batches")) < 6
    for batch in dice.sample(catalogue.read(plain.lake), 20):
        for table in ("observations", "fetches"):
            assert rows(home, batch.id, table) == rows(plain, batch.id, table)
    build.build(home, full=True)
    build.build(plain)
    assert (found := tables(home)) == tables(plain)
    assert found["quarantine"]
    assert len({row["status"] for row in found["batches"]}) == 5
    assert {row["status"] for row in found["offers"]} == {"listed", "delisted"}


def test_daily_runs_leave_few_packs_and_few_reads(home, monkeypatch):
    for _ in range(30):
        land_clean(home, "a", [{"name": "Mug", "price": 3}])
        maintain(home, later()).check()
    maintain(home, later())
    assert len(home.lake.keys("batches")) + len(home.lake.keys("packs")) <= 8
    opened, open_ = [], Lake.open
    monkeypatch.setattr(Lake, "open", lambda lake, key: opened.append(key) or open_(lake, key))
    assert len(catalogue.read(home.lake)) == 30
    assert len(opened) <= 4


def test_a_build_goes_on_through_packing_and_the_next_is_not_full(home, caplog):
    caplog.set_level(logging.INFO, "pricelake.transforms")
    for day in (5, 4, 3):
        land_clean(home, "a", [{"name": "Mug", "price": day}], at=days_ago(day))
    build_id = build.start(home)
    pack_and_sweep(home)
    assert not home.lake.keys("batches")
    for step in build.STEPS:
        build.run_step(home, build_id, step)
    build.publish(home, build_id)

    land_clean(home, "a", [{"name": "Mug", "price": 2}], at=days_ago(2))
    land_clean(home, "a", [{"name": "Mug", "price": 1}], at=days_ago(1))
    pack_and_sweep(home)
    build.build(home)
    assert [r.args[1] for r in caplog.records if "new observations" in r.message] == [3, 2]
    assert [row["price"] for row in tables(home)["price_history"]] == [5, 4, 3, 2, 1]
    maintain(home, later())
    assert build.start(home) is None


def test_a_read_that_has_begun_outlasts_packing(home):
    fill(home)
    maintain(home)
    fill(home, seed=1)
    expected = contents(home.lake)[1][0]
    with duckdb.connect() as db:
        begun = batch_rows.scan(home.lake, db, catalogue.read(home.lake), "observations")
        maintain(home)
        maintain(home)
        assert begun.order("ALL").to_arrow_table().to_pylist() == expected


class Killed(BaseException):
    """Nothing catches it, so nothing tidies up."""


@pytest.mark.slow
def test_killed_before_any_write_it_loses_nothing_and_a_rerun_finishes(home, tmp_path, monkeypatch):
    fill(home, days=[20, 19], seed=1)
    maintain(home)
    fill(home, days=[18, 17], seed=2)
    expected = contents(home.lake)
    writes_left = -1

    def mortal(write):
        def attempt(lake, *arguments):
            nonlocal writes_left
            if not any(str(each).startswith("leases/") for each in arguments):
                writes_left -= 1
                if writes_left == -1:
                    if write is delete_folder:  # It is cut off in the middle.
                        for key in lake.keys(*arguments)[:1]:
                            lake.delete(key)
                    raise Killed
            write(lake, *arguments)

        return attempt

    delete_folder = Lake.delete_folder
    for name in ("put", "upload", "delete", "delete_folder"):
        monkeypatch.setattr(Lake, name, mortal(getattr(Lake, name)))
    for writes in count():
        copy = Home(shutil.copytree(home.path, tmp_path / str(writes)))
        writes_left = writes
        with suppress(Killed):
            maintain(copy, later())
            maintain(copy, later())
            break
        assert contents(copy.lake) == expected
        pack_and_sweep(copy)
        assert contents(copy.lake) == expected
        assert not copy.lake.keys("batches")
        assert len(copy.lake.folders("packs/site=a")) == 1
    assert writes >= 9


@pytest.mark.parametrize("harm", ["flip", "delete"])
@pytest.mark.parametrize("file", ["observations-00000.parquet", "manifest.json"])
def test_a_damaged_batch_is_named_and_left_while_the_rest_is_packed(home, cli, harm, file):
    bad, *_ = [land_clean(home, site, [{"name": "Mug", "price": 3}]) for site in "aaabb"]
    key = batches.key(bad, file)
    if harm == "flip":
        home.lake.put(key, home.lake.read(key).replace(b"Mug", b"Jug").replace(b'"kind"', b'"k"'))
    else:
        home.lake.delete(key)
    kept = home.lake.keys(batches.folder(bad))
    maintain(home)
    (problem, *_) = maintain(home, later(8)).problems
    assert batches.folder(bad) in str(problem)
    assert home.lake.keys(batches.folder(bad)) == kept
    assert not home.lake.keys("batches/site=b")
    if file != "manifest.json":
        assert home.lake.keys("batches") == kept
        assert key in cli("maintain", code=1).err


@pytest.mark.parametrize("file", ["observations.parquet", batch_packs.INDEX])
def test_originals_outlive_a_damaged_pack(home, file):
    fill(home)
    originals = home.lake.keys("batches")
    maintain(home)
    key = f"{home.lake.folders('packs/site=a')[0]}/{file}"
    home.lake.put(key, home.lake.read(key)[:-9])
    with pytest.raises(PricelakeError, match=key):
        maintain(home, later()).check()
    assert home.lake.keys("batches") == originals


def test_a_pack_that_lost_its_index_is_not_taken_for_a_leftover(home):
    fill(home)
    pack_and_sweep(home)
    (pack,) = home.lake.folders("packs/site=a")
    home.lake.delete(f"{pack}/{batch_packs.INDEX}")
    with pytest.raises(PricelakeError, match=pack):
        maintain(home, later(30)).check()
    assert home.lake.exists(batch_packs.key(pack, "observations"))


def test_pending_and_newly_failed_batches_keep_their_files(home):
    waiting = [land(home, "a", [{"name": "Mug"}]), land(home, "a", [], error="no answer")]
    fill(home)
    pack_and_sweep(home)
    assert sorted({key.split("/")[3] for key in home.lake.keys("batches")}) == waiting


def test_the_gate_and_the_importer_see_packed_batches(home, tmp_path):
    def load(name, price):
        lines = [f"Thing {n},{price},USD" for n in range(40)]
        (tmp_path / name).write_text("\n".join(["name,price,currency", *lines]))
        return pipeline.import_file(home, tmp_path / name, "a")

    first = load("1.csv", 5)
    for batch_id in (first, load("2.csv", 6)):
        publish(home, batch_id)
    pack_and_sweep(home)
    assert load("1.csv", 5) == first
    assert catalogue.next_batch_id(home.lake, first) > first
    with pytest.raises(pipeline.BatchHeld, match="price"):
        pipeline.validate(home, load("3.csv", 600))


def test_packed_crawls_are_replayed_and_remembered(home, cli):
    def write(price):
        write_site(home, test_replay.SHOP, currency="USD", fields={"price": price})

    write("i")
    crawls = [test_replay.crawl(home, days_ago(day), 5) for day in (3, 2)]
    known = remembered(home, site := load_site(home, "shop"))
    pack_and_sweep(home)
    home.lake.delete_folder("frontiers")
    assert remembered(home, site) == known != {}

    write("b")
    assert "otherwise: 2" in cli("replay", "--no-build").err
    pack_and_sweep(home)
    assert "the same: 2" in cli("replay", "--no-build").err
    landed = catalogue.read(home.lake)
    assert [batch.id for batch in landed if batch.status == "superseded"] == crawls
    assert [row["price"] for row in rows(home, landed[-1].id, "observations")] == [5] * 3
    assert len(clusters.pages(home.lake, landed[0].manifest)) == 3


def test_on_s3(home, s3_url):
    (home.path / "settings.yaml").write_text(f"lake: {s3_url}")
    fill(home, days=[20, 19])
    maintain(home).check()
    retracted = land_clean(home, "a", [{"name": "Mug", "price": 3}])
    fill(home, days=[17], seed=1)
    maintain(home).check()
    catalogue.decide(home.lake, retracted, "retract")
    expected = contents(home.lake)
    maintain(home, later()).check()
    assert contents(home.lake) == expected
    assert len(expected[1][0]) == sum(b.manifest.counts["observations"] for b in expected[0])
    assert [f for f in home.lake.folders("batches", recursive=True) if f.count("/") > 2] == []
    assert len(batch_packs.among(home.lake.keys("packs"))) == 1
    assert catalogue.find(home.lake, retracted).status == "retracted"
    assert [row["name"] for row in rows(home, retracted, "observations")] == ["Mug"]
    with duckdb.connect() as db:
        one = batch_rows.scan(home.lake, db, [catalogue.find(home.lake, retracted)], "observations")
        assert one.select("name").fetchall() == [("Mug",)]
