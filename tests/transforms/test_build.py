import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import duckdb
import pytest

import pricelake
from pricelake.lake import catalogue, generations
from pricelake.lake.home import Home
from pricelake.transforms import build
from pricelake.transforms.mart_files import MARTS
from tests.batches import ask, copy, land, land_clean

MUG = {"name": "Mug", "sku": "M", "price": 3}
PRICES = "SELECT site, price FROM offers ORDER BY site"
BUILD = """
import sys
from pricelake.lake.home import Home
from pricelake.transforms.build import build
build(Home(sys.argv[1]))
"""


@pytest.fixture(scope="module")
def _built_once(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("built")).make()
    land_clean(home, "a", [MUG])
    land(home, "pending", [MUG])
    build.build(home)
    return home


@pytest.fixture
def query(home, _built_once):
    """Gives the home a built warehouse with one offer, and a batch that is not validated."""
    return partial(ask, copy(_built_once, home.path))


def run_steps(home, build_id):
    for step in build.STEPS:
        build.run_step(home, build_id, step)


def test_an_empty_lake_gives_every_mart_documented_and_as_parquet(home, built):
    query = built()
    in_main = "database_name = 'warehouse' AND schema_name = 'main'"
    assert (
        query(f"SELECT column_name FROM duckdb_columns() WHERE {in_main} AND comment IS NULL") == []
    )
    tables = query(f"SELECT DISTINCT table_name FROM duckdb_columns() WHERE {in_main}")
    assert {table for (table,) in tables} == set(MARTS)
    assert {path.stem for path in home.marts.glob("*.parquet")} == set(MARTS)


def test_only_validated_batches_are_built_and_nothing_new_builds_nothing(home, query):
    assert query(PRICES) == [("a", 3)]
    assert build.start(home) is None
    assert build.start(home, full=True) is not None


@pytest.mark.slow
def test_steps_can_repeat(home):
    land_clean(home, "a", [MUG])
    build_id = build.start(home)
    for _ in range(2):
        run_steps(home, build_id)
    for _ in range(2):
        build.publish(home, build_id)
    assert pricelake.connect(home).sql(PRICES) == [{"site": "a", "price": 3}]


@pytest.mark.slow
def test_interleaved_builds_miss_no_batch_and_give_no_id_twice(home, tmp_path):
    ids = []
    for site in "ba":
        land_clean(home, site, [MUG])
        ids.append(build.start(home))
        run_steps(home, ids[-1])
    for each, order in ((copy(home, tmp_path / "copy"), ids), (home, ids[::-1])):
        for build_id in order:
            build.publish(each, build_id)
        assert ask(each, "SELECT site, offer_id FROM offers ORDER BY site") == [("a", 2), ("b", 1)]


def test_builds_at_once_take_turns(home):
    land_clean(home, "a", [MUG])
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: build.build(Home(home.path)), range(3)))
    assert generations.current(home.lake).build_id == "00000001"


@pytest.mark.slow
def test_a_reader_neither_blocks_a_build_nor_loses_its_file(home, query):
    follower = pricelake.connect(home)
    assert len(follower.sql(PRICES)) == 1
    with duckdb.connect(home.warehouse, read_only=True) as holder:
        land_clean(home, "b", [MUG])
        subprocess.run([sys.executable, "-c", BUILD, home.path], check=True)
        assert holder.sql(PRICES).fetchall() == [("a", 3)]
        assert follower.sql(PRICES) == [{"site": site, "price": 3} for site in "ab"]


def test_a_failed_audit_or_a_damaged_file_leaves_the_last_good_warehouse(home, query):
    bad = land_clean(home, "b", [MUG | {"price": -1}])
    with pytest.raises(pricelake.PricelakeError, match="every price is positive"):
        build.build(home)
    (file,) = catalogue.find(home.lake, bad).manifest.files("observations")
    home.lake.put(file, b"not parquet, not at all")
    with pytest.raises(pricelake.PricelakeError, match=bad):
        build.build(home)
    assert query(PRICES) == [("a", 3)]
    catalogue.decide(home.lake, bad, "retract")
    build.build(home)
    assert query("SELECT site, status FROM batches") == [("a", "published"), ("b", "retracted")]


@pytest.mark.slow
def test_a_duckdb_1_4_client_reads_every_mart(home, query):
    uv = shutil.which("uv") or Path(__file__).parents[2] / ".tools/bin/uv"
    script = f"""
import duckdb
db = duckdb.connect({str(home.warehouse)!r}, read_only=True)
rows = {{mart: db.sql("FROM " + mart).fetchall() for mart in {MARTS}}}
print(duckdb.__version__[:3], len(rows["offers"]), rows["site_health"][0][1])
print(len(db.execute("FROM search(?)", [rows["products"][0][1]]).fetchall()))
"""
    command = [uv, "run", "-q", "--no-project", "--isolated", "--python", sys.executable]
    command += ["--with", "duckdb==1.4.*", "python", "-c", script]
    assert subprocess.check_output(command, text=True).split() == ["1.4", "1", "ok", "1"]


@pytest.mark.slow
def test_machines_share_a_lake_on_s3(tmp_path, s3_url):
    one, other = (Home(tmp_path / name).make() for name in ("one", "other"))
    for home in (one, other):
        (home.path / "settings.yaml").write_text(f"lake: {s3_url}")
    land_clean(one, "a", [MUG])
    build.build(one)
    build.build(other)
    assert pricelake.connect(other).search("mug")[0].best_price == 3
    assert not (one.path / "lake").exists()
