"""The dashboard's SQL against a built home. `make test-superset` tries it in Superset."""

import json
import re
from decimal import Decimal
from zipfile import ZipFile

import duckdb
import pytest
from ruamel.yaml import YAML

from pricelake.lake.home import Home
from pricelake.pricing.position import SUMMARY
from pricelake.transforms.build import build
from tests.batches import ask, copy, land_clean
from tests.pricing.market import at, build_market


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    market = build_market(Home(tmp_path_factory.mktemp("market")).make())
    land_clean(market, "swiss", [at("swiss", "K", 24, currency="CHF", list_price=30)])
    build(market)
    return market


@pytest.fixture
def home(built, tmp_path):
    return copy(built, tmp_path / "Jo's home: #1 [new]" / "price=5")


@pytest.fixture
def export(cli, tmp_path):
    def run(*options):
        """The ZIP's files, by their folder and then their name."""
        cli("superset", "-o", tmp_path / "dashboard.zip", *options)
        folders = {}
        with ZipFile(tmp_path / "dashboard.zip") as bundle:
            for name in bundle.namelist():
                *_, folder, file = name.removesuffix(".yaml").split("/")
                folders.setdefault(folder, {})[file] = YAML(typ="safe").load(bundle.read(name))
        return folders

    return run


def connect(files):
    uri = files["databases"]["pricelake"]["sqlalchemy_uri"]
    path, options = uri.removeprefix("duckdb:///").split("?")
    return duckdb.connect(path, config=dict(pair.split("=") for pair in options.split("&")))


def measure(db, dataset, name, rest=""):
    (metric,) = (one for one in dataset["metrics"] if one["metric_name"] == name)
    return db.sql(f"SELECT {metric['expression']} FROM ({dataset['sql']}) {rest}").fetchall()


def test_each_dataset_has_rows_with_its_columns_and_metrics(export):
    with connect(files := export()) as db:
        for name, dataset in files["datasets"].items():
            rows = db.sql(dataset["sql"])
            assert rows.fetchall(), name
            declared = {column["column_name"] for column in dataset["columns"]}
            assert set(rows.columns) == declared, name
            for metric in dataset["metrics"]:
                assert measure(db, dataset, metric["metric_name"])[0][0] is not None


def test_charts_and_filters_name_only_what_their_datasets_have(export):
    files = export()
    datasets = {dataset["uuid"]: dataset for dataset in files["datasets"].values()}
    with connect(files) as db:
        for chart in files["charts"].values():
            params, dataset = chart["params"], datasets[chart["dataset_uuid"]]
            terms = [
                *params.get("all_columns", []),
                *params.get("groupby", []),
                *params.get("column_config", {}),
                *(json.loads(order)[0] for order in params.get("order_by_cols", [])),
                *(rule["column"] for rule in params.get("conditional_formatting", [])),
                *(f.get("subject") or f["sqlExpression"] for f in params.get("adhoc_filters", [])),
                params.get("x_axis", "1"),
            ]
            db.sql(f"SELECT {', '.join(terms)} FROM ({dataset['sql']})").fetchall()
            if params["viz_type"] == "table":
                assert params["allow_render_html"] is False  # Shops write the titles.
            else:
                for metric in params.get("metrics") or [params["metric"]]:
                    measure(db, dataset, metric)

        dashboard = files["dashboards"]["prices"]
        for one in dashboard["metadata"]["native_filter_configuration"]:
            if target := one["targets"][0]:
                sql = datasets[target["datasetUuid"]]["sql"]
                assert db.sql(f"SELECT {target['column']['name']} FROM ({sql})").fetchall()
    placed = set(re.findall(r'"uuid": "(.*?)"', json.dumps(dashboard["position"])))
    assert placed == {chart["uuid"] for chart in files["charts"].values()}


def test_its_figures_are_those_of_the_position_command_and_the_index(export, home):
    ((_, compared, cheapest, _, index, _),) = ask(home, f"{SUMMARY} FROM price_position")
    with connect(files := export()) as db:
        skus, shops = files["datasets"]["sku_position"], files["datasets"]["shop_index"]
        assert measure(db, skus, "compared") == [(compared,)]
        assert measure(db, skus, "cheapest") == [(cheapest,)]
        assert measure(db, skus, "mean_index") == [(pytest.approx(index, abs=0.05),)]
        # Without a filter it is the whole shop's index, and with one the category's.
        for chosen, row in (("true", "category IS NULL"), ("category = 'Kitchen'",) * 2):
            shown = measure(db, shops, "price_index", f"WHERE {chosen} GROUP BY site, day")
            stored = ask(home, f"SELECT geks FROM price_index WHERE {row}")
            assert sorted(shown) == sorted(stored) != []


def test_no_amount_is_summed_or_shown_without_its_currency(export):
    with connect(files := export()) as db:
        for dataset in files["datasets"].values():
            rows = db.sql(dataset["sql"])
            types = dict(zip(rows.columns, map(str, rows.types), strict=True))
            amounts = {name for name, kind in types.items() if kind.startswith("DECIMAL")}
            for metric in dataset["metrics"]:
                if amounts & set(re.findall(r"\w+", metric["expression"])):
                    assert metric["expression"].startswith("count(")
            for chart in files["charts"].values():
                shown = set(chart["params"].get("all_columns", []))
                if chart["dataset_uuid"] == dataset["uuid"] and amounts & shown:
                    assert "currency" in shown


def test_the_views_have_no_private_column(export, home):
    columns = "SELECT table_name, column_name FROM duckdb_columns()"
    private = set(ask(home, f"{columns} WHERE comment LIKE '%Private.'"))
    assert ("price_position", "cost") in private
    with connect(files := export()) as db:
        seen = set(db.sql(columns).fetchall())
    assert ("price_position", "price") in seen
    assert not seen & private
    assert files["databases"]["pricelake"]["expose_in_sqllab"] is False


def test_an_open_connection_blocks_nothing_and_follows_a_build(export, home):
    lowest = "SELECT min_price FROM price_position WHERE sku = 'G'"
    with connect(export()) as db:
        assert db.sql(lowest).fetchall() == [(30,)]
        land_clean(home, "index", [at("index", "G", 22.5)])
        build(home)
        export()
        assert db.sql(lowest).fetchall() == [(Decimal("27.5"),)]


def test_each_place_has_its_own_lasting_ids(export):
    def ids(files):
        things = [file for kind in files.values() for file in kind.values()]
        return {file.get(key) for file in things for key in ("uuid", "table_name")} - {None}

    url = "postgresql://reader@127.0.0.1:5433/prices?sslmode=require"
    copied = export("--postgres", url, "--schema", "eu")
    uri = copied["databases"]["pricelake"]["sqlalchemy_uri"]
    assert uri == url.replace("@", ":XXXXXXXXXX@")
    assert {dataset["schema"] for dataset in copied["datasets"].values()} == {"eu"}
    assert ids(export()) == ids(export())
    assert not ids(copied) & (ids(export()) | ids(export("--postgres", url)))


@pytest.mark.parametrize("url", ["me:hush@127.0.0.1/db", "me@127.0.0.1/db?password=hush", "hush"])
def test_a_password_is_refused_and_not_repeated(cli, tmp_path, url):
    ran = cli("superset", "--postgres", f"postgresql://{url}", "-o", tmp_path / "a.zip", code=1)
    assert "with no password" in ran.err
    assert "hush" not in ran.err
    assert not (tmp_path / "a.zip").exists()
