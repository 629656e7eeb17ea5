"""A warehouse that is brought up to date holds what a new one would."""

import logging
import random
from decimal import Decimal

import duckdb
import pytest

from pricelake.lake import (
    catalogue,
    exclusions,
    generations,
    match_decisions,
    rates,
    tracked_urls,
    watchlist,
)
from pricelake.lake.home import Home
from pricelake.lake.match_decisions import Decision
from pricelake.transforms import changed_rows, prices, product_marts
from pricelake.transforms.build import build
from pricelake.transforms.mart_files import MARTS, build_order, script
from pricelake.transforms.workspace import Workspace
from tests.batches import ask, copy, days_ago, judge, land_clean, land_own

THINGS = [
    f"{brand} {thing}"
    for brand in ("Acme", "Borel")
    for thing in ("Kettle K200", "Toaster T35", "Coffee 500 g", "Desk Lamp", "Olive Oil 1 l")
]
ORDER = build_order()
SCRIPTS = [script(name) for name in (*ORDER.shared, *ORDER.by_product, *ORDER.whole, "sql/alerts")]
TABLES = {table.name: table for one in SCRIPTS for table in one.tables}
RULES = """rules:
- {name: brand, where: {brand: Acme}, target: cheapest, by: -1%, min_margin: 10%}
- {name: rest, target: median}
"""
MODELS = {
    "margins": "SELECT sku, cost, min_price FROM price_position ORDER BY ALL",
    "spells": "SELECT site, count(*) AS spells FROM price_history JOIN offers USING (offer_id) "
    "GROUP BY ALL ORDER BY ALL",
}
KEPT = ("batches", "decisions", "exclusions", "ledger", "rates", "tracked_urls", "watchlist")


def barcode(n):
    digits = f"0400000000{n:03}"
    return digits + str(-sum(int(d) * (3, 1)[at % 2] for at, d in enumerate(digits)) % 10)


def crawl(home, dice, site, day, hour=1, **facts):
    """Shop c is in euros and shows no barcodes, so its offers are matched by their titles."""
    rows = []
    for n, name in enumerate(THINGS):
        rows.append(
            {
                "name": name + dice.choice([""] * 9 + [" 2 x 250 g"]),
                "sku": f"{site}{n}",
                "url": f"https://{site}.example/{n}",
                "gtin": None if site == "c" else barcode(n),
                "brand": name.split()[0],
                "category": dice.choice(["Home > Kitchen"] * 3 + ["Kitchens", "Sale"]),
                "price": (20 + n) * dice.choice([1, 1, 1, 0.8, 0.8, 1.75, 9]),
                "list_price": dice.choice([None, None, 400]),
                "currency": "EUR" if site == "c" else "USD",
                "availability": dice.choice(["in_stock"] * 5 + ["out_of_stock"]),
            }
        )
        rows[-1]["price"] = round(rows[-1]["price"], 2)
    rows = [row for row in rows if dice.random() < 0.9]
    batch_id = land_clean(home, site, rows, at=days_ago(day, hour), **facts)
    judge(home, batch_id, rejected={dice.randrange(len(rows)): "unclear"})
    return batch_id


def land_catalogue(home, dice, day):
    rows = [
        {"sku": f"M{n}", "name": name, "gtin": barcode(n), "brand": name.split()[0]}
        | {"price": 22 + n, "cost": dice.randrange(10, 15), "map": dice.choice([19 + n, 21 + n])}
        for n, name in enumerate(THINGS[:7])
    ]
    return land_own(home, rows, at=days_ago(day, 2))


def everything(home, in_order):
    """Each table, view and Parquet file. One that takes rows at its end need not be in order."""
    with duckdb.connect(home.warehouse, read_only=True) as db:
        models = [f"custom.{path.stem}" for path in sorted(home.models.glob("*.sql"))]
        found = {"comments": "SELECT table_name, column_name, data_type, comment "}
        found["comments"] += "FROM duckdb_columns() WHERE NOT internal ORDER BY ALL"
        for name in [*TABLES, *models, "work.brands", "work.categories", "price_daily"]:
            table = TABLES.get(name)
            is_sorted = name in models or (
                table and table.order and (in_order or not table.appends)
            )
            found[name] = f"FROM {name}" + ("" if is_sorted else " t ORDER BY t::VARCHAR")
        for path in [*home.marts.glob("*.parquet"), *home.marts.glob("custom/*.parquet")]:
            if path.stem != "site_health":
                found[path.name] = f"FROM '{path}'"
        return {name: db.sql(query).fetchall() for name, query in found.items()}


@pytest.mark.slow
def test_every_table_is_that_of_a_full_build(
    home, s3_url, tmp_path, set_clock, monkeypatch, caplog
):
    """Most turns are on one day, so that only the products that they touch are made again.

    The lake is on S3, whose files Arrow reads. The full builds are of its copy in a folder.
    """
    (home.path / "settings.yaml").write_text(f"lake: {s3_url}")
    home = Home(home.path)
    caplog.set_level(logging.INFO, "pricelake.transforms")
    dice, lake, landed = random.Random(3), home.lake, {}

    def offer(sku):
        return ask(home, "SELECT offer_id FROM offers WHERE sku = ?", sku)[0][0]

    def decide(action, sku, *others):
        ids = {"offer_id": offer(sku), "other_ids": list(map(offer, others))}
        match_decisions.record(lake, [Decision(action=action, **ids)])

    def settle(**settings):
        now = {"own_site": "mine", "base_currency": "USD", "lake": s3_url} | settings
        (home.path / "settings.yaml").write_text(str(now).replace("'", '"'))

    def a_shop_is_crawled():
        landed["a"] = crawl(home, dice, "a", 2, hour=5, complete=False)

    def products_merge_and_split():
        decide("confirm", "a3", "b8")
        decide("split", "a1", "b1", "c1", "M1")
        decide("comparable", "a2", "b7")

    def a_price_is_excluded_and_costs_change():
        lowest = "SELECT offer_id, price FROM price_history WHERE price > 0 ORDER BY 2, 1"
        offer_id, price = ask(home, lowest)[0]
        exclusions.decide(lake, offer_id, Decimal(price), None, excluded=True)
        landed["costs"] = land_catalogue(home, dice, 2)

    def a_day_passes():
        set_clock(1)
        for site in "bc":
            crawl(home, dice, site, 1)

    def a_page_is_tracked_and_a_model_dropped():
        url = "https://c.example/9"
        row = tracked_urls.TrackedUrl(sku="M4", url=url, page=url, site="c", since=days_ago(5))
        tracked_urls.record(lake, [row])
        watchlist.add(lake, watchlist.Watch(target=barcode(0), kind="barcode", query="", below=99))
        (home.models / "spells.sql").unlink()

    def batches_are_withdrawn():
        for batch_id in landed.values():
            catalogue.decide(lake, batch_id, "retract")

    def what_is_shared_changes():
        (home.path / "pricing.yaml").write_text(RULES.replace("Acme", "Borel"))
        (home.sites / "b.yaml").write_text("{start_urls: [https://b.example], shipping: {flat: 4}}")
        watchlist.add(lake, watchlist.Watch(target="lamp", kind="words", query="lamp"))

    def a_rate_changes():
        rates.add(lake, {rates.Pair(days_ago(1).date(), "EUR", "USD"): 1.3})

    for site in "abc":
        (home.sites / f"{site}.yaml").write_text(f"start_urls: [https://{site}.example]")
        for day in (120, 100, 12, 9, 4, 3):
            crawl(home, dice, site, day)
    rates.add(lake, {rates.Pair(days_ago(d).date(), "EUR", "USD"): 1.1 for d in (120, 12, 4)})
    land_catalogue(home, dice, 11)
    watchlist.add(lake, watchlist.Watch(target="kettle", kind="words", query="", below=30))
    (home.path / "pricing.yaml").write_text(RULES)
    home.models.mkdir(exist_ok=True)
    for name, sql in MODELS.items():
        (home.models / f"{name}.sql").write_text(sql)
    set_clock(2)
    settle(build_part_offers=20)
    build(Home(home.path))

    before, filled, touched = everything(home, True), set(), {}
    turns = (
        *(a_shop_is_crawled, products_merge_and_split, a_price_is_excluded_and_costs_change),
        *(a_day_passes, a_page_is_tracked_and_a_model_dropped, batches_are_withdrawn),
        *(what_is_shared_changes, a_rate_changes),
    )
    for n, turn in enumerate(turns):
        turn()
        if n == 2:  # From here on, tables take rows at their end, as large ones do.
            monkeypatch.setattr(changed_rows, "ROW_GROUP", 0)
        settle(build_part_offers=20 if n in (1, 3) else 1000)
        caplog.clear()
        build(Home(home.path))
        [touched[turn]] = (r.args[0] for r in caplog.records if "the marts of" in r.message)
        settle(lake=str(folder := tmp_path / f"lake-{n}"))
        for key in (key for kind in KEPT for key in lake.keys(kind)):
            lake.download(key, folder / key)
        build(full := copy(home, tmp_path / f"full-{n}"), full=True)
        found, wanted = everything(home, n < 2), everything(full, n < 2)
        for name in found.keys() | wanted.keys():
            assert found[name] == wanted[name], (turn.__name__, name)
        assert found != before
        before, filled = found, filled | {name for name, rows in found.items() if rows}

    [(products,)] = ask(home, "SELECT count(*) FROM products")
    assert 0 < touched[products_merge_and_split] < products <= touched[a_rate_changes]
    assert touched[a_page_is_tracked_and_a_model_dropped] < products
    made_by_product = {table.name for table in product_marts.product_tables()}
    assert made_by_product | {"work.alerts", "tracked_urls", "comparables"} <= filled


def listed(home):
    return generations.files(home.lake, generations.current(home.lake).build_id)


def test_what_has_not_changed_is_neither_worked_out_nor_exported_again(home, monkeypatch):
    rows = [{"name": f"Tea {n}00 g", "sku": str(n), "price": 5} for n in range(1, 4)]
    land_clean(home, "a", rows, at=days_ago(2))
    build(home)
    land_clean(home, "a", [*rows[:2], rows[2] | {"name": "Tea 350 g"}], at=days_ago(1))
    read, exported, pack_size, save = [], [], prices.pack_size, Workspace.save

    def noting(work, table, *rest, **options):
        exported.append(table)
        save(work, table, *rest, **options)

    monkeypatch.setattr(prices, "pack_size", lambda *text: read.append(text[0]) or pack_size(*text))
    monkeypatch.setattr(Workspace, "save", noting)
    build(home)
    assert read == ["Tea 350 g"]
    assert ask(home, "SELECT unit_price::INTEGER FROM offers") == [(50,), (25,), (14,)]
    assert "offers" in exported
    assert not {"price_changes", "matches", "quarantine"} & set(exported)
    assert {f"marts/{mart}.parquet" for mart in MARTS} <= set(listed(home))


def test_links_are_found_again_only_if_more_than_prices_changed(home, monkeypatch):
    """Prices still have their say: far apart, they keep unlike titles with one barcode apart."""
    kettle = {"name": "Acme Kettle", "sku": "1", "gtin": barcode(1), "category": "Kettles"}
    other = kettle | {"name": "Wasserkocher"}
    land_clean(home, "a", [kettle | {"price": 20, "brand": "Acme"}], at=days_ago(4))
    land_clean(home, "b", [other | {"price": 21}], at=days_ago(4))
    build(home)
    scripts, run = [], Workspace.run
    monkeypatch.setattr(Workspace, "run", lambda w, s, **k: scripts.append(s) or run(w, s, **k))

    def after(day, **changes):
        scripts.clear()
        land_clean(home, "b", [other | changes], at=days_ago(day))
        build(home)
        redone = {"sql/matching/codes", "sql/prices/categories"} & set(scripts)
        return sorted(redone), ask(home, "SELECT brand, category FROM products ORDER BY ALL")

    assert after(3, price=22) == ([], [("Acme", "Kettles")])
    assert after(2, price=90) == (
        ["sql/prices/categories"],
        [("Acme", "Kettles"), (None, "Kettles")],
    )
    redone, products = after(1, price=90, brand="Borel", category="Jugs")
    assert (len(redone), products) == (2, [("Acme", "Kettles"), ("Borel", "Jugs")])


@pytest.mark.slow
def test_a_withdrawn_private_value_leaves_no_bytes_behind(home):
    home.models.mkdir(exist_ok=True)
    (model := home.models / "secret.sql").write_text("SELECT 'Zq7Xw' || 'SECRET' AS word")
    rows = [{"sku": n, "name": f"Mug {n}", "price": 5} for n in range(1, 4)]
    land_own(home, rows, at=days_ago(2))
    costs = land_own(home, [row | {"cost": f"{row['sku']}87654.321"} for row in rows])
    stored = (1876543210).to_bytes(8, "little")
    build(home := Home(home.path))
    assert stored in home.warehouse.read_bytes()
    catalogue.decide(home.lake, costs, "retract")
    build(home)
    assert stored not in home.warehouse.read_bytes()
    assert b"Zq7XwSECRET" in home.warehouse.read_bytes()
    model.unlink()
    build(home)
    assert b"Zq7XwSECRET" not in home.warehouse.read_bytes()
    assert not (home.marts / "custom/secret.parquet").exists()
