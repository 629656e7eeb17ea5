"""An updated index equals one that is made anew, and an update touches only what changed."""

import random

import duckdb
import pyarrow as pa
import pytest

import pricelake
from pricelake.transforms import languages, search_index
from pricelake.transforms.build import build, start
from pricelake.transforms.build_files import BuildFiles
from pricelake.transforms.plan import read_plan
from pricelake.transforms.workspace import Workspace, open_workspace, texts
from tests.batches import ask, days_ago, land_clean

# Some share a stem, and some have another stem once their accents are left out.
WORDS = """pelo pelado pelos jabón jabon jabones glacées glacees glacé glace canción cancion
    mug mugs case for with the KM-20A km20a 2 litres 耳机 - steel""".split()  # noqa: SIM905
STORED = ("indexed", "texts", "categories", "spellings", "words", "postings", "endings")
CATALOGUE = """
    CREATE SCHEMA IF NOT EXISTS work;
    CREATE OR REPLACE TABLE site_health AS FROM found_sites;
    CREATE OR REPLACE TABLE offers AS FROM found_offers;
    CREATE OR REPLACE TABLE products AS
    SELECT product_id, min(brand) AS brand, min(gtin) AS gtin, max(category) AS category
    FROM offers GROUP BY product_id"""
FIELDS = ("site", "status", "name", "brand", "variant", "mpn", "gtin", "category")


def made_up_offer(dice):
    def words(most):
        return " ".join(dice.choices(WORDS, k=dice.randint(0, most))) or None

    category = dice.choice([None, "Home > Mugs", "Mugs", "Baño / Jabones"])
    site, status = dice.choice("abc"), dice.choice(["listed"] * 5 + ["delisted"])
    return dice.randrange(14), site, status, words(4), words(1), None, words(1), None, category


def indexed(home, files, path, offers, sites):
    with open_workspace(home, files) as work:
        work.db.execute(f"ATTACH '{path}' AS warehouse (STORAGE_VERSION 'v1.4.0'); USE warehouse")
        columns = pa.schema([("product_id", pa.int64()), *texts(*FIELDS)])
        work.view_rows("found_offers", offers, columns)
        work.view_rows("found_sites", sites.items(), texts("site", "language"))
        work.db.execute(CATALOGUE)
        search_index.build_search_index(work)
        found = {table: f"FROM work.{table} ORDER BY ALL" for table in STORED}
        found["search"] = "FROM search('pelo jabones steel mug')"
        return {name: work.db.sql(query).fetchall() for name, query in found.items()}


@pytest.mark.slow
def test_any_changes_give_the_index_of_a_full_build(home, tmp_path, monkeypatch):
    monkeypatch.setattr(search_index, "_CHUNKS_AT_ONCE", 20)
    monkeypatch.setattr(search_index, "_MOST_UNSORTED", 0.8)
    dice, files = random.Random(0), BuildFiles(home.lake, read_plan(home.lake, start(home)))
    ran, run = set(), Workspace.run
    monkeypatch.setattr(Workspace, "run", lambda w, name, **f: ran.add(name) or run(w, name, **f))
    offers, sites = [], {"a": None, "b": "es", "c": "fr"}
    for turn in range(9):
        kept = indexed(home, files, tmp_path / "kept.duckdb", offers, sites)
        assert kept == indexed(home, files, tmp_path / f"{turn}.duckdb", offers, sites)
        offers = [offer for offer in offers if dice.random() < 0.9]
        offers += [made_up_offer(dice) for _ in range(dice.randint(1, 3) if turn else 10)]
        if turn == 5:
            sites["c"] = "es"
    assert kept["search"]
    assert ran >= {"sql/search/bystanders", "sql/search/sort"}


def test_a_build_reads_only_the_words_that_changed(home, monkeypatch):
    def crawl(day, *titles):
        rows = [{"name": title, "sku": str(n), "price": day} for n, title in enumerate(titles)]
        land_clean(home, "a", rows, at=days_ago(day))
        read.clear()
        build(home)

    def searches():
        with pricelake.connect(home) as warehouse:
            found = [warehouse.results(query) for query in ("steel", "ketle", "copper mug")]
        return found, ask(home, "FROM search('steel mug')")

    read, reading, telling = [], search_index._read, languages.language_of_site
    monkeypatch.setattr(search_index, "_read", lambda *c: read.append(c[1]) or reading(*c))
    monkeypatch.setattr(languages, "language_of_site", lambda *s: read.append("?") or telling(*s))
    crawl(3, "Steel Kettle", "Steel Mug")
    crawl(2, "Steel Kettle", "Steel Mug")
    assert read == []
    assert searches()[0][1].products[0].best_price == 2
    crawl(1, "Steel Kettle", "Steel Copper Mug")
    assert sorted(read) == ["?", "Copper", "Mug", "Steel"]
    incremental = searches()
    build(home, full=True)
    assert searches() == incremental
    with duckdb.connect(home.warehouse, read_only=True) as db:
        assert db.sql("SELECT name FROM search('coper')").fetchall() == [("Steel Copper Mug",)]
