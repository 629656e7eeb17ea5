import os
import re
import shutil
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import duckdb
import openpyxl
import pyarrow.parquet as pq
import pytest
import yaml

from pricelake import PricelakeError
from pricelake.cli.sharing import push
from pricelake.lake import models, shared_home
from pricelake.lake.home import Home
from pricelake.transforms import build
from tests.batches import ask, copy, land_clean, land_own

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs/how-to/add-your-own-tables.md").read_text()
MUG = {"name": "Mug", "sku": "M", "gtin": "04006381333931"}
LONG = "a_name_that_is_too_long_for_a_sheet_of_excel"
GOOD = {
    "brand_sizes": re.findall(r"```sql\n(.*?)```", GUIDE, re.DOTALL)[0],
    "a_first": 'SELECT \'é\' AS e, count(*) AS n FROM "Custom" . /* it */ "order"; -- custom.hen',
    "order": "\ufeff-- It's {{ this }}.\r\n-- And more.\r\nSELECT 'custom.a_first' AS text;\r\n",
    "offers": "SELECT site, price FROM offers",
    "pivoted": "PIVOT custom.offers ON site USING min(price)",
    "from_views": "SELECT site, state FROM site_health SEMI JOIN price_daily USING (site)",
    "types": "SELECT sum(9007199254740993) AS n, 'a'::ENUM('a') AS e, [1] AS l, now() AS t, NULL",
    "no_cost": "WITH p AS (FROM price_position) SELECT sku, price FROM p WHERE price > 0",
    "without": "SELECT * EXCLUDE (cost, margin, units_sold) FROM price_position",
    LONG: "SELECT 1 AS no",
    "marked": "-- Our terms. Private.\nSELECT 3 AS rebate; /* Twice. */ ;",
    "memory": "SELECT current_setting('memory_limit') AS most",
    "open_ended": "SELECT DATE 'infinity' AS until",
}
PRIVATE = {
    "star": "FROM price_position",
    "renamed": "SELECT max(cost) AS top FROM warehouse.main.price_position",
    "filtered": "SELECT sku FROM price_position WHERE cost < 5",
    "topmost": "SELECT sku FROM price_position ORDER BY margin LIMIT 1",
    "whole_row": "SELECT p::VARCHAR AS text FROM price_position p",
    "joined": "SELECT o.site FROM offers o JOIN price_position p ON o.price > p.cost",
    "second_hand": "SELECT top * 2 AS twice FROM custom.renamed",
    "spread": "PIVOT (SELECT sku, cost FROM price_position) ON sku USING min(cost)",
    "headings": "PIVOT (SELECT cost FROM price_position) ON cost USING count(*)",
    "odd": 'SELECT cost AS "a ""b"" (c)" FROM price_position',
    "of_a_table": "SELECT sku, rule, reason FROM price_suggestions",
    "counted": "SELECT count(*) AS n FROM price_suggestions",
    "after_marked": "FROM custom.marked",
    "odder": "SELECT COLUMNS(*) + 1 FROM custom.odd",
}
BAD = {
    "typo": ("SELECT\n  prise FROM offers", 'Line 2: Binder Error: Referenced column "prise"'),
    "syntax": ("SELECT 1\n\nFORM offers x", "Line 3: Parser Error"),
    "after_typo": ("FROM custom.typo", "It uses custom.typo, which could not be made"),
    "after_that": ("FROM custom.after_typo", "It uses custom.after_typo"),
    "hen": ("FROM custom.egg", "cycle: egg uses hen uses egg"),
    "egg": ("FROM custom.hen", "cycle: egg uses hen uses egg"),
    "omelette": ("FROM custom.egg", "It uses custom.egg"),
    "itself": ("FROM custom.itself", "cycle: itself uses itself"),
    "unknown": ("FROM custom.nothing", "nothing does not exist"),
    "bare": ("FROM shop_gaps", "write custom.shop_gaps"),
    "jinja": ("FROM {{ ref('shop_gaps') }}", "no Jinja"),
    "empty": ("-- Later.", "no statement"),
    "two": ("SELECT 1; DROP TABLE offers", "one SELECT, but this has: SELECT, DROP"),
    "deletes": ("DELETE FROM offers RETURNING *", "one SELECT"),
    "hides": ("WITH d AS (DELETE FROM offers RETURNING *) FROM d", "read-only"),
    "reads": (f"FROM read_text('{__file__}')", "can only read the warehouse"),
    "late": ("SELECT site::INTEGER FROM offers", "Conversion Error"),
    "tells": ("SELECT (cost * 1111)::DECIMAL(2, 1) FROM Price_Position", "may quote a private"),
    "private_typo": ("SELECT kost FROM price_position", 'Referenced column "kost"'),
    "endless": ("SELECT max(hash(range)) FROM range(1e15::BIGINT)", "stopped after 2 seconds"),
    "too_new": ("SELECT 1::VARIANT AS v", "cannot be stored"),
    "wide": ("SELECT 1".encode("utf-16"), "not UTF-8"),
    "huge": ("SELECT 1" + " " * (1 << 20), "limit of 1 MB"),
    "My-Model": ("SELECT 1", "small letters"),
    "staging/deep": ("SELECT 1", "straight in models/"),
}
MADE = {*GOOD, *PRIVATE, "shop_gaps", "shop_ranking"}
CUSTOM = "SELECT table_name FROM duckdb_tables() WHERE schema_name = 'custom'"


def write(home, files):
    for name, text in files.items():
        (path := home.models / f"{name}.sql").parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())


def isolated(*packages):
    uv = shutil.which("uv") or ROOT / ".tools/bin/uv"
    command = [uv, "run", "-q", "--no-project", "--isolated", "--python", sys.executable]
    return command + [f"--with={package}" for package in packages]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("models")).make()
    (home.path / "settings.yaml").write_text("model_timeout_seconds: 2\n")
    land_clean(home, "a", [MUG | {"price": 8}])
    land_clean(home, "b", [MUG | {"price": 10}])
    land_own(home, [MUG | {"price": 12, "cost": 4}])
    shutil.copytree(ROOT / "examples/models", home.models)
    write(home, GOOD | PRIVATE | {name: text for name, (text, _) in BAD.items()} | {".swap": "?"})
    build.build(Home(home.path))
    return home


def test_models_run_in_order_and_a_mistake_costs_only_its_dependants(home):
    assert {name for (name,) in ask(home, CUSTOM)} == MADE
    assert {path.stem for path in home.marts.glob("custom/*")} == MADE
    ranking = [("a", 1, 1, 0), ("b", 1, 0, 0.25), ("mine", 1, 0, 0.5)]
    assert ask(home, "FROM custom.shop_ranking") == ranking
    assert ask(home, f"FROM '{home.marts}/custom/shop_ranking.parquet'") == ranking
    assert ask(home, "FROM custom.a_first") == [("é", 1)]
    assert ask(home, "FROM custom.pivoted") == [(8, 10, 12)]
    assert ask(home, "FROM custom.memory") == [("2.3 GiB",)]  # All of `build_memory_gb`.
    assert ask(home, "SELECT count(*), count(offer_id) FROM offers") == [(3, 3)]
    total = pq.read_table(home.marts / "custom/types.parquet", columns=["n"])
    assert total.to_pylist() == [{"n": Decimal(9007199254740993)}]


def test_status_and_the_log_name_each_mistake(cli):
    for text in (cli("status").out, cli("build").err):
        said = dict(re.findall(r"^models/(\S+)\.sql makes no table\. (.*)", text, re.MULTILINE))
        assert said.keys() == BAD.keys()
        assert "4444" not in said["tells"]
        assert {
            name: said[name] for name, (_, cause) in BAD.items() if cause not in said[name]
        } == {}


def test_what_is_made_from_a_private_column_is_private(home):
    marked = """
        SELECT DISTINCT table_name, coalesce(comment LIKE '%Private.', false) FROM duckdb_columns()
        WHERE schema_name = 'custom'"""
    assert set(ask(home, marked)) == {(name, name in PRIVATE) for name in MADE}


def test_export_and_sql_see_them(cli, tmp_path):
    assert cli("export", "custom.order").out == "text\ncustom.a_first\n"
    assert cli("sql", "SELECT sum(products) AS n FROM custom.brand_sizes").out == "n\n1\n"
    assert "custom.shop_gaps" in cli("export", "custom.typo", code=1).err
    cli("export", f"custom.{LONG}", "-o", tmp_path / "a.xlsx")
    assert list(openpyxl.load_workbook(tmp_path / "a.xlsx")[LONG[:31]].values) == [("no",), (1,)]
    assert cli("sql", GOOD["marked"].partition("\n")[2]).out == "rebate\n3\n"
    assert "4444" in cli("sql", BAD["tells"][0], code=1).err
    assert "Write CSV" in cli("export", "custom.open_ended", "-o", tmp_path / "b.xlsx", code=1).err


@pytest.mark.slow
def test_each_edit_causes_a_build_and_leaves_nothing_stale(home, tmp_path):
    home = copy(home, tmp_path / "copy")
    assert build.start(home) is None
    shutil.rmtree(home.models)
    write(home, {"offers": "SELECT nothing", "pivoted": GOOD["pivoted"], "order": "SELECT 2"})
    build.build(home)
    assert (ask(home, CUSTOM), ask(home, "FROM custom.order")) == ([("order",)], [(2,)])
    assert [path.name for path in home.marts.glob("custom/*")] == ["order.parquet"]

    (home.marts / "custom/order.parquet").write_text("damaged")
    build.build(home)
    assert pq.read_table(home.marts / "custom/order.parquet").num_rows == 1

    shutil.rmtree(home.models)
    build.build(home)
    assert (ask(home, CUSTOM), models.remarks(home)) == ([], [])
    assert not os.path.lexists(home.marts / "custom")


def test_push_checks_models_and_shares_them(tmp_path, monkeypatch):
    monkeypatch.setenv("PRICELAKE_LAKE", str(tmp_path / "lake"))
    one, other = (Home(tmp_path / name).make() for name in ("one", "other"))
    write(one, {"a": "FROM custom.b", "b": "FROM custom.a", "c": "DROP TABLE offers"})
    with pytest.raises(PricelakeError, match=r"(?s)models/c\.sql.*cycle"):
        push(one)
    write(one, {"b": "SELECT 1", "c": "SELECT 2"})
    push(one)
    shared_home.pull(other)
    assert models.read_models(other) == models.read_models(one)
    assert list(models.read_models(other).runnable) == ["b", "c", "a"]


def test_sources_describe_every_table(cli):
    ours, custom = yaml.safe_load(cli("dbt-sources").out)["sources"]
    assert {"offers", "site_health"} < {table["name"] for table in ours["tables"]}
    assert all(column["description"] for table in ours["tables"] for column in table["columns"])
    about = {table["name"]: table["description"] for table in custom["tables"]}
    assert (about.keys(), about["order"]) == (MADE, "It's {{ '{' }}{ this }}. And more.")
    assert "no" in {column["name"] for table in custom["tables"] for column in table["columns"]}


@pytest.mark.slow
def test_a_duckdb_1_4_client_reads_every_model(home):
    script = f"""
import duckdb
db = duckdb.connect({str(home.warehouse)!r}, read_only=True)
rows = {{name: db.sql(f"SELECT t::TEXT FROM custom.{{name}} t").fetchall() for name in {MADE}}}
print(duckdb.__version__[:3], len(rows["shop_ranking"]))
"""
    command = [*isolated("duckdb==1.4.*"), "python", "-c", script]
    assert subprocess.check_output(command, text=True).split() == ["1.4", "3"]


@pytest.mark.slow
def test_dbt_builds_the_example_project(home, cli, tmp_path):
    project = shutil.copytree(ROOT / "examples/dbt", tmp_path / "project")
    cli("dbt-sources", "-o", project / "models/sources.yml")
    (project / "models/best.sql").write_text("FROM {{ source('custom', 'shop_ranking') }} LIMIT 1")
    # From 1.12, installing dbt-core downloads a parser from outside PyPI.
    command = [*isolated("dbt-duckdb", "dbt-core==1.11.*"), "dbt", "build"]
    environment = os.environ | {"PRICELAKE_HOME": str(home.path)}
    subprocess.run(command, cwd=project, env=environment, check=True)
    with duckdb.connect(project / "analytics.duckdb", read_only=True) as db:
        sizes = [(site, "ok", 1) for site in ("a", "b", "mine")]
        assert db.sql("FROM shop_sizes ORDER BY site").fetchall() == sizes
        assert db.sql("SELECT site FROM best").fetchall() == [("a",)]
