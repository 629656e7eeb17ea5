"""Import the dashboard as a user does, and read it in Chromium."""

import os
import subprocess
import sys
from pathlib import Path

import psycopg
import pytest
from playwright.sync_api import expect

from pricelake.demo.own_shop import OWN_SITE, own_catalogue
from tests.batches import ask, copy, days_ago, land_clean, land_own
from tests.postgres.conftest import PASSWORD
from tests.waiting import until

EXAMPLES = Path(__file__).parents[3] / "examples"
CHARTS = len(list(EXAMPLES.glob("superset/dashboard/charts/*.yaml")))
MARKUP = '<b>Lantern</b> <img src="/lantern.png">'


def start(home, *words):
    return subprocess.Popen([sys.executable, "-m", "pricelake", "--home", home.path, *words])


def import_dashboard(page, home, file, title, *options):
    assert start(home, "superset", "-o", file, *options).wait() == 0
    page.goto("/dashboard/list/")
    page.locator("[aria-label=download]").first.click()
    dialog = page.get_by_role("dialog")
    dialog.locator("input[type=file]").set_input_files(file)
    dialog.get_by_role("button", name="Import", exact=True).click()
    if "--postgres" in options:
        dialog.locator("input[type=password]").fill(PASSWORD)
        dialog.get_by_role("button", name="Import", exact=True).click()
    page.goto(page.get_by_role("link", name=title).get_attribute("href"))
    return page.url


def read(page, act, charts=CHARTS):
    """The rows that each chart is given after `act`, by its name, once all are drawn."""
    replies = []

    def keep(reply):
        if "/api/v1/chart/data" in reply.url and "slice_id" in reply.url:
            replies.append(reply)

    page.on("response", keep)
    act()
    until(lambda: page.wait_for_timeout(200) or len(replies) >= charts, seconds=120, pause=0)
    page.remove_listener("response", keep)
    rows = {}
    for reply in replies:
        assert reply.ok, reply.text()
        chart = page.locator(
            f".dashboard-chart-id-{reply.request.post_data_json['form_data']['slice_id']}"
        )
        expect(chart.locator("canvas, tbody tr, .header-line").first).to_be_visible()
        name = chart.locator(".header-title").inner_text()
        rows[name] = reply.json()["result"][0]["data"]
        assert rows[name], name
    assert len(rows) == charts
    return rows


def load(page, link):
    page.goto("about:blank")
    rows = read(page, lambda: page.goto(link))
    for site in rows["Site health"]:
        site["hours_old"] = site["hours_old"] > 1  # Or it would differ each time.
    return rows


def land_news(home):
    """A new SKU, a new rival that cuts its prices, and a shop that has gone quiet."""
    lantern = {"sku": "L1", "name": MARKUP, "gtin": "4006381333931", "currency": "USD"}
    catalogue = [*own_catalogue(), lantern | {"price": 30}]
    land_own(home, catalogue, site=OWN_SITE)
    shared = [
        {"name": r["name"], "sku": r["sku"], "gtin": r["gtin"].zfill(14)}
        for r in catalogue
        if r["gtin"]
    ]
    prices = {row["sku"]: round(float(row["price"])) for row in catalogue}
    (home.sites / "newcomer.yaml").write_text("start_urls: []\ntax_included: false")
    for days, share in ((9, 1), (0, 0.75)):
        rows = [
            row | {"price": prices[row["sku"]] * share, "list_price": prices[row["sku"]]}
            for row in shared
        ]
        land_clean(home, "newcomer", rows, at=days_ago(days) if days else None)
    land_clean(home, "quiet", [{"name": "Mug", "price": 5}], at=days_ago(80))


def test_each_chart_shows_data_and_follows_a_build(page, demo, tmp_path):
    link = import_dashboard(page, demo, tmp_path / "home.zip", "Prices (pricelake-demo)")
    before = load(page, link)
    assert {site["site"]: site["hours_old"] for site in before["Site health"]}[OWN_SITE]
    if picture := os.environ.get("SCREENSHOT"):
        page.wait_for_timeout(3000)  # The lines are drawn slowly.
        page.screenshot(path=picture)

    land_news(demo)
    with start(demo, "build") as build:
        while build.poll() is None:
            load(page, link)
    assert build.returncode == 0
    after = load(page, link)
    assert [name for name in before if after[name] == before[name]] == []
    expect(page.get_by_text(MARKUP, exact=True).first).to_be_attached()

    def choose_audio():
        page.locator("#NATIVE_FILTER-category").click()
        page.locator(".ant-select-item-option", has_text="Audio").click()
        page.get_by_role("button", name="Apply").click()

    audio = read(page, choose_audio, CHARTS - 2)  # Sites have no category.
    index = "SELECT geks FROM price_index WHERE site = ? AND category = 'Audio' ORDER BY day"
    shown = [day["madeup-voltcart"] for day in audio["Price index by shop"]]
    assert shown == pytest.approx([geks for (geks,) in ask(demo, index, "madeup-voltcart")])
    assert 0 < len(audio["Biggest movers"]) < len(after["Biggest movers"])


def test_the_copy_in_postgres_shows_the_same(page, demo, url, server, tmp_path):
    home = copy(demo, tmp_path / "twin")
    ours = load(page, import_dashboard(page, home, tmp_path / "home.zip", "Prices (twin)"))
    assert start(demo, "sync", url).wait() == 0
    with psycopg.connect(url) as loader:
        loader.execute((EXAMPLES / "postgres/dashboard.sql").read_text())
    reader = f"postgresql://dashboard@127.0.0.1:{server.info.port}/prices"
    file, title = tmp_path / "copy.zip", "Prices (prices.pricelake)"
    theirs = load(page, import_dashboard(page, demo, file, title, "--postgres", reader))
    for name, rows in ours.items():
        assert theirs[name] == [pytest.approx(row) for row in rows], name
