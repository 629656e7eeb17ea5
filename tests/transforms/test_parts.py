"""A build in parts: what it gives, what it writes again, and what a lost part costs."""

import shutil

import pytest

from pricelake.lake import generations, installed
from pricelake.lake.home import Home
from pricelake.lake.storage import Lake
from pricelake.transforms import build
from tests.batches import ask, copy, days_ago, land_clean, tables

BARCODES = ("00036000291452", "04006381333931", "05901234123457")


def crawl(home, site, day, price=5):
    rows = [{"name": f"Thing {n}", "sku": n, "gtin": n, "price": price} for n in BARCODES]
    land_clean(home, site, rows, at=days_ago(day))


def listed(home):
    return generations.files(home.lake, generations.current(home.lake).build_id)


@pytest.fixture(scope="module")
def _in_parts(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("parts")).make()
    (home.path / "settings.yaml").write_text("build_part_offers: 4")
    for site in "abc":
        crawl(home, site, 3)
    build.build(home)
    return home


@pytest.fixture
def shops(home, _in_parts):
    return Home(copy(_in_parts, home.path).path)


def test_parts_give_no_id_twice_and_the_same_tables_as_one(shops):
    assert ask(
        shops, "SELECT count(DISTINCT offer_id), count(DISTINCT product_id) FROM offers"
    ) == [(9, 3)]
    in_parts = tables(shops)
    (shops.path / "settings.yaml").unlink()
    build.build(Home(shops.path), full=True)
    assert tables(shops) == in_parts


def test_an_unchanged_site_s_files_are_not_written_again_and_outlive_their_build(shops):
    before = {name: file for name, file in listed(shops).items() if "steps/spans/" in name}
    for day in (2, 1):
        crawl(shops, "b", day, price=day)
        build.build(shops)
    assert len(before.items() & listed(shops).items()) == 2
    stored = set(shops.lake.keys("builds"))
    assert {file.key for file in listed(shops).values()} <= stored
    assert len({file.key for file in before.values()} - stored) == 1
    prices = "SELECT DISTINCT site, price FROM offers ORDER BY site"
    assert ask(shops, prices) == [("a", 5), ("b", 1), ("c", 5)]


def test_parts_run_in_any_order_and_one_that_was_lost_is_all_that_runs_again(shops, monkeypatch):
    before, build_id = tables(shops), build.start(shops, full=True)
    for step in ("normalise_urls", "dedupe"):
        assert build.parts(shops, build_id, step) == 3
        for part in (2, 0, 1):
            build.run_step(shops, build_id, step, part)
    shops.lake.delete(f"builds/{build_id}/done/dedupe-1.json")
    ran, step = [], build.STEPS["dedupe"]
    noting = step._replace(run=lambda work: ran.append(work.part) or step.run(work))
    monkeypatch.setitem(build.STEPS, "dedupe", noting)
    build.run_step(shops, build_id, "build_marts")
    build.publish(shops, build_id)
    assert (ran, tables(shops)) == ([1], before)


def test_a_server_reads_only_the_files_that_changed(shops, tmp_path, monkeypatch):
    server = Home(tmp_path / "server").make()
    (server.path / "settings.yaml").write_text(f"lake: {shops.lake.location}")
    installed.install(server)
    before = listed(shops)
    crawl(shops, "b", 2, price=4)
    build.build(shops)
    read, opening = [], Lake.open
    monkeypatch.setattr(Lake, "open", lambda lake, key: read.append(key) or opening(lake, key))
    installed.install(server)
    assert tables(server) == tables(shops)
    fetched = {name for name, file in listed(shops).items() if file.key in read}
    assert "marts/offers.parquet" in fetched
    assert "marts/id_aliases.parquet" not in fetched
    assert not any(listed(shops)[name] == before.get(name) for name in fetched)


def test_a_warehouse_is_put_together_from_the_pieces_at_hand_and_the_others(tmp_path, monkeypatch):
    monkeypatch.setattr(generations, "_PIECE_BYTES", 4)
    (older := tmp_path / "older").write_bytes(b"aaaabbbbcccc")
    (newer := tmp_path / "newer").write_bytes(b"aaaaBBBBccccdd")
    lake, files = Lake(str(tmp_path / "lake")), {}
    for name, piece in generations.pieces(newer):
        lake.put(name, piece)
        files[name] = generations.File(name, lake.digest(name))
        if piece in older.read_bytes():
            lake.delete(name)
    generations.fetch_warehouse(lake, files, tmp_path / "whole", older)
    assert (tmp_path / "whole").read_bytes() == newer.read_bytes()


def test_a_build_whose_base_was_cleared_away_is_made_again(shops):
    crawl(shops, "b", 2, price=4)
    build.run_step(shops, build_id := build.start(shops), "build_marts")
    shutil.rmtree(shops.path / "lake/builds/00000001")
    build.publish(shops, build_id)
    assert ask(shops, "SELECT count(*), min(price) FROM offers") == [(9, 4)]
