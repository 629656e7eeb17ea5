"""A seller's way from a catalogue to its position."""

import pytest

from pricelake.transforms.build import build
from tests.batches import ask, days_ago, land_clean, land_own

KETTLE = {"name": "Kettle", "gtin": "00036000291452"}
HEADER = "sku,name,ean,brand,category,price,cost\n"
KETTLE_ROW = "K,Steel Kettle,036000291452,Brewline,Home > Kitchen,50,30\n"


@pytest.mark.slow
def test_from_a_catalogue_to_its_position(home, cli, tmp_path):
    land_clean(home, "depot", [KETTLE | {"price": 57.6, "currency": "EUR"}], kind="import")
    file = tmp_path / "catalogue.csv"
    load = ("import", file, "--site", "mine", "--own", "--currency", "EUR")
    file.write_text(f"{HEADER}{KETTLE_ROW}T,Toaster,,Crumb,Home,40,\nM,Mixer,,Whirl,Home,9,\n")
    cli(*load, "--no-build")
    cli("site", "set", "mine", "tax_included=false")
    assert "no tax basis: 1 (depot 1)" in cli("status").out

    cli("site", "set", "depot", "tax_included=true", "tax_rate=20%", "shipping.flat=18.6")
    lines = cli("position", "--brand", "brewline", "--category", "kitchen").out.splitlines()
    assert " ".join(lines[1].split()) == "K Steel Kettle 50.00 40% 1 of 2 63.50 depot 79 100%"
    assert "None of your SKUs" in cli("position", "--brand", "Nokia", code=1).err

    file.write_text(f"{HEADER}{KETTLE_ROW}T,Toaster,,Crumb,Home,35,\n")
    assert "(--complete would delist them): M" in cli(*load).err
    cli(*load, "--complete")
    assert ask(home, "SELECT sku, price FROM price_position") == [("K", 50), ("T", 35)]

    file.write_text("sku,cost,map\nT,21,33\nTT,1,2\n")
    assert "until it does: TT" in cli(*load).err
    file.write_text(f"{HEADER}T,Toaster,,Crumb,Home,42,5\n")
    cli("import", file, "--site", "mine", "--currency", "EUR")
    assert ask(home, "SELECT price, cost, margin FROM price_position WHERE sku = 'T'") == [
        (42, 21, 0.5)
    ]


@pytest.mark.slow
def test_a_crawled_own_site_takes_its_costs_from_files(home, cli):
    sizes = [KETTLE | {"sku": "K", "price": 50, "variant": size} for size in ("1 l", "2 l")]
    land_clean(home, "mine", sizes, at=days_ago(20))
    land_own(home, [{"sku": "K", "cost": 30, "map": 45}], at=days_ago(15))
    build(home)
    wrong = land_own(home, [{"sku": "K", "variant": "2 l", "cost": 40}], at=days_ago(10))
    land_own(home, [{"sku": "K", "map": ""}], at=days_ago(5))
    now = "SELECT cost, map, reason FROM price_position ORDER BY variant"
    history = "FROM work.own_history"
    build(home)
    assert ask(home, now) == [(30, None, "stale"), (40, None, "stale")]
    carried = ask(home, history)
    build(home, full=True)
    assert ask(home, history) == carried
    assert len(carried) == 7
    cli("retract", wrong)
    assert ask(home, now) == [(30, None, "stale")] * 2


def test_site_set_keeps_comments_and_refuses_a_mistake(home, cli):
    (path := home.sites / "depot.yaml").write_text("# Depot\nstart_urls: []\ncurrency: EUR\n")
    cli("site", "set", "depot", "shipping.free_over=50", "currency=", "--no-build")
    written = "# Depot\nstart_urls: []\nshipping:\n  free_over: 50\n"
    assert path.read_text() == written
    for pair, said in {
        "tax_rate=0.19": "Write 19 for 19%",
        "shipping.flat=4,95": "shipping.flat",
        "shiping.flat=5": "Did you mean 'shipping'",
        "hosts=[": "cannot be read as YAML",
    }.items():
        assert said in cli("site", "set", "depot", pair, code=1).err
    assert path.read_text() == written
    assert "There is no site depo" in cli("site", "set", "depo", "tax_rate=5", code=1).err


@pytest.mark.slow
def test_a_margin_waits_for_the_tax_in_the_own_price(home, cli):
    (home.sites / "depot.yaml").write_text("start_urls: []\ntax_included: true")
    land_clean(home, "depot", [KETTLE | {"price": 100}], kind="import")
    land_own(home, [KETTLE | {"sku": "K", "price": 120, "cost": 80}])
    build(home)
    figures = "SELECT market_index, margin FROM price_position"
    assert ask(home, figures) == [(120, None)]
    assert "no tax rate for margin: 1 (mine 1)" in cli("status").out
    cli("site", "set", "mine", "tax_included=true", "tax_rate=20")
    assert ask(home, figures) == [(120, 0.2)]
    changed = cli("site", "set", "depot", "tax_included=false", "--no-build")
    assert "Import or crawl depot again" in changed.err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("currency", "listed", "shown"), [("KWD", "10.001", "8.334"), ("JPY", "1001", "834.00")]
)
def test_the_lowest_price_has_the_decimals_of_its_currency(home, cli, currency, listed, shown):
    land_clean(home, "depot", [KETTLE | {"price": listed, "currency": currency}], kind="import")
    land_own(home, [KETTLE | {"sku": "K", "price": round(float(listed))}], currency=currency)
    (home.path / "pricing.yaml").write_text("rules: [{name: level, target: cheapest, by: -9%}]")
    cli("site", "set", "mine", "tax_included=false")
    cli("site", "set", "depot", "tax_included=true", "tax_rate=20%")
    assert shown in cli("position").out.split()
    assert shown in cli("reprice").out.split()
