"""A marked cost reaches the private columns, and nothing that a mere reader can open."""

import re

import pytest

import pricelake
from tests.batches import ask, land_clean

MARK = re.compile(r"7,?391\.17|(?<![\w.])864213\b")
CATALOGUE = """sku,name,ean,price,cost,units sold,what we paid
K,Kettle,036000291452,9000,7391.17,864213,7391.17
P,Bad price,,x,7391.17,864213,7391.17
B,Bad barcode,12,9000,7391.17,864213,7391.17
S,Shifted, by a comma,,9000,7391.17,864213,7391.17
C,Bad cost,,9000,7391.17 or so,864213 or so,7391.17
"""


@pytest.mark.slow
def test_a_cost_is_in_no_log_alert_table_or_page(home, cli, serving, tmp_path):
    land_clean(home, "depot", [{"name": "Kettle", "gtin": "00036000291452", "price": 8000}])
    (file := tmp_path / "catalogue.csv").write_text(CATALOGUE)
    ran = [cli("import", file, "--site", "mine", "--own", "--currency", "USD")]
    [(product,)] = ask(home, "SELECT product_id FROM price_position WHERE sku = 'K'")
    ran += [cli("watch", "add", product), cli("status"), cli("search", "kettle", "--json")]
    assert "Undercut" in str(ran)
    assert not MARK.search(str(ran))

    columns = "SELECT schema_name, table_name, column_name, comment FROM duckdb_columns()"
    with pricelake.connect(home) as warehouse:
        holders = {
            f"{table}.{name}": comment or ""
            for schema, table, name, comment in ask(home, f"{columns} WHERE NOT internal")
            if MARK.search(str(warehouse.sql(f'SELECT "{name}"::VARCHAR FROM {schema}.{table}')))
        }
    assert "price_position.cost" in holders
    assert [name for name, about in holders.items() if not about.endswith("Private.")] == []
    assert not MARK.search(str(ask(home, "FROM quarantine")))
    for path in home.path.rglob("*"):
        assert path.suffix not in (".html", ".json") or not MARK.search(path.read_text()), path

    [(batch,)] = ask(home, "SELECT batch_id FROM batches WHERE site = 'mine'")
    with serving(home) as web:
        paths = ["/?q=kettle", "/products/{product_id}", f"/data-docs/sites/mine/{batch}.html"]
        paths += ["/sites", "/quarantine", "/deals", "/trends", "/api/search?q=kettle"]
        paths += web.get("/api/openapi.json").json()["paths"]
        replies = [web.get(path.replace("{product_id}", str(product))) for path in paths]
    assert sum(reply.is_success for reply in replies) > 12
    assert [reply.url for reply in replies if MARK.search(reply.text)] == []


@pytest.mark.slow
def test_rows_from_before_a_site_was_the_own_lose_their_cells(home, cli, tmp_path):
    (file := tmp_path / "catalogue.csv").write_text("name,price,paid\nA,5,\nB,6,\nC,x,7391.17\n")
    cli("import", file, "--site", "mine", "--currency", "USD")
    assert MARK.search(str(ask(home, "FROM quarantine")))
    (home.path / "settings.yaml").write_text("own_site: mine")
    cli("build")
    assert ask(home, "SELECT name, raw FROM quarantine") == [("C", None)]
