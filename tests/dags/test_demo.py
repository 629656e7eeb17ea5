"""The demo, and then a day's work in the same home, under Airflow's real scheduler."""

import re
import subprocess
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from pricelake.demo.catalogue import PRODUCTS, SHOPS
from pricelake.demo.own_shop import OWN_SITE, own_catalogue
from pricelake.lake import catalogue
from pricelake.lake.home import Home
from pricelake.launcher.environment import password
from tests.batches import ask
from tests.browser import chromium, tab
from tests.dags.real_airflow import airflow_up, command, run_dag
from tests.waiting import until

pytestmark = pytest.mark.slow

SITE = SHOPS[0].site


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("demo") / "my home")
    done = subprocess.run(**command(home, "demo"), capture_output=True)
    assert done.returncode == 0, done.stderr
    return home, done.stdout


@pytest.fixture(scope="module")
def api(demo):
    """Airflow on the demo's home, where one site's next crawl will be far too small."""
    home, _ = demo
    site_file = home.sites / f"{SITE}.yaml"
    text = re.sub(r"schedule: .*", "schedule: {end: 2020-01-01}", site_file.read_text())
    site_file.write_text(text + "\nexclude: ['page=', /category/, '/product/[^a]']\n")
    with airflow_up(home) as api:
        yield api


def test_the_demo_joins_three_crawls_to_their_history(demo):
    home, printed = demo
    assert all(
        words in printed for words in ("made-up history", "Headphones", "Try next", " serve ")
    )
    assert ask(home, "SELECT DISTINCT status FROM batches") == [("published",)]
    assert ask(home, "SELECT count(*) FROM products") == [(len(PRODUCTS),)]
    crawled = ask(
        home,
        """SELECT site, sku, price, list_price, availability FROM offers
        WHERE site != ? AND last_seen::DATE - first_seen::DATE >= 90""",
        OWN_SITE,
    )
    today = datetime.now(UTC).date()
    assert ask(home, "SELECT count(*) FROM offers") == [(len(crawled) + len(own_catalogue()),)]
    assert sorted(crawled) == sorted(
        (shop.site, offer.sku, offer.price, offer.list_price, offer.availability)
        for shop in SHOPS
        for offer in shop.offers(today)
    )


def test_the_demo_ends_on_its_own_shops_position(demo):
    home, printed = demo
    violations, suggestions, position = re.split("What should you charge|Where do you", printed)
    [(sku, site, offer_id)] = ask(
        home,
        """SELECT sku, site, offer_id FROM map_violations WHERE ongoing
        ORDER BY under_by DESC, sku, site LIMIT 1""",
    )
    assert re.search(f"{sku} +{site} ", violations)
    assert f"evidence {offer_id} " in position
    assert " undercut " in suggestions or " follow-tools " in suggestions
    assert f"SKUs: {len(own_catalogue())}. " in position
    assert "shipping unknown" not in position
    assert {(1,), (2,), (3,)} <= set(ask(home, "SELECT rank FROM price_position"))
    assert ask(home, "FROM price_position WHERE margin IS NULL OR units_sold IS NULL") == []


def test_a_held_batch_fails_its_run_shows_in_the_warehouse_and_can_be_accepted(demo, api):
    home, _ = demo
    status = "SELECT status FROM batches WHERE batch_id = ?"
    (home.sites / "added.yaml").write_text((home.sites / f"{SITE}.yaml").read_text())
    (home.sites / "broken.yaml").write_text("start_url: []")
    run = run_dag(api, f"crawl_{SITE}", full=True)
    assert api.get(run).json()["state"] == "failed"
    validate = api.get(f"{run}/taskInstances/validate").json()
    assert (validate["state"], validate["try_number"]) == ("failed", 1)
    assert "far smaller" in api.get(f"{run}/taskInstances/validate/logs/1").text

    held = catalogue.read(home.lake, SITE)[-1].id
    assert until(lambda: ask(home, status, held)) == [("held",)]
    assert api.get(run_dag(api, "build_warehouse", accept=held)).json()["state"] == "success"
    assert ask(home, status, held) == [("published",)]

    until(lambda: api.get("dags/crawl_added").is_success)
    assert not api.get("dags/crawl_added").json()["is_paused"]
    [error] = until(lambda: api.get("importErrors").json()["import_errors"])
    assert "Did you mean 'start_urls'?" in error["stack_trace"]


def test_a_browser_logs_in_and_reaches_the_pages_from_the_menu(demo, api):
    origin = str(api.base_url.join("/")).rstrip("/")
    with chromium() as browser, tab(browser, origin) as page:
        page.goto("/pricelake/sites")
        page.locator("[name=username]").fill("admin")
        page.locator("[name=password]").fill(password(demo[0]))
        page.keyboard.press("Enter")
        page.get_by_role("link", name=SITE).click()
        page.get_by_role("link", name="Report").first.click()
        expect(page.get_by_role("heading", name="The gate")).to_be_visible()

        page.goto("/")
        page.get_by_role("button", name="Browse").first.click()
        with page.context.expect_page() as opened:
            page.get_by_role("menuitem", name="Prices").click()
        prices = opened.value
        prices.wait_for_load_state()
        prices.get_by_role("combobox").fill("headph")
        prices.get_by_role("option").first.click()
        prices.locator(".result .name").first.click()
        expect(prices).to_have_url(re.compile(r"/pricelake/products/\d+$"))
        expect(prices.locator(".plot .line").first).to_have_css("fill", "none")
