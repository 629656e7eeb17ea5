"""The demo, and then a day's work in the same home, under Airflow's real scheduler."""

import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime

import httpx
import psutil
import pytest
from playwright.sync_api import expect

import pricelake
from pricelake.demo.catalogue import PRODUCTS, SHOPS
from pricelake.lake import batches
from pricelake.lake.home import Home
from pricelake.launcher.environment import password
from tests.browser import chromium, tab

SITE = SHOPS[0].site


def command(home, *arguments):
    """With no PATH, so that nothing leans on an activated environment."""
    line = [sys.executable, "-m", "pricelake", "--home", str(home.path), *arguments]
    return {"args": line, "env": {"PATH": ""}, "cwd": home.path.parent, "text": True}


def sql(home, query, *parameters):
    with pricelake.connect(home) as warehouse:
        return [tuple(row.values()) for row in warehouse.sql(query, parameters)]


def until(find):
    deadline = time.monotonic() + 300
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(1)
    return found


def run_dag(api, dag_id, **params):
    body = {"logical_date": None, "conf": params}
    run = api.post(f"dags/{dag_id}/dagRuns", json=body).raise_for_status().json()
    path = f"dags/{dag_id}/dagRuns/{run['dag_run_id']}"
    until(lambda: api.get(path).json()["state"] in ("success", "failed"))
    return path


@contextmanager
def airflow_up(home):
    """Yields a client of its API, and checks its conduct from start to SIGTERM."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    with subprocess.Popen(**command(home, "up", "--port", port), stdout=subprocess.PIPE) as up:
        try:
            url = re.search(r"http://\S+", up.stdout.readline())[0]
            family = [psutil.Process(up.pid), *psutil.Process(up.pid).children(recursive=True)]
            pids = {process.pid for process in family}
            sockets = [s for s in psutil.net_connections() if s.pid in pids]
            assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}
            with httpx.Client(base_url=f"{url}/api/v2", timeout=60, trust_env=False) as api:
                assert api.get("dags").status_code == 401
                login = {"username": "admin", "password": password(home)}
                token = api.post(f"{url}/auth/token", json=login).json()["access_token"]
                api.headers["Authorization"] = f"Bearer {token}"
                yield api
        finally:
            up.terminate()
    assert up.returncode == 0
    assert [p for p in family if p.is_running() and p.status() != "zombie"] == []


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
    site_file.write_text(text + "\nexclude: ['page=', /category/]\n")
    with airflow_up(home) as api:
        yield api


def test_the_demo_joins_three_crawls_to_their_history(demo):
    home, printed = demo
    assert all(
        words in printed for words in ("made-up history", "Headphones", "Try next", " serve ")
    )
    assert sql(home, "SELECT DISTINCT status FROM batches") == [("published",)]
    assert sql(home, "SELECT count(*) FROM products") == [(len(PRODUCTS),)]
    crawled = sql(
        home,
        """SELECT site, sku, price, list_price, availability FROM offers
        WHERE last_seen::DATE - first_seen::DATE >= 90""",
    )
    today = datetime.now(UTC).date()
    assert sql(home, "SELECT count(*) FROM offers") == [(len(crawled),)]
    assert sorted(crawled) == sorted(
        (shop.site, offer.sku, offer.price, offer.list_price, offer.availability)
        for shop in SHOPS
        for offer in shop.offers(today)
    )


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

    held = batches.catalogue(home.lake, SITE)[-1].id
    assert until(lambda: sql(home, status, held)) == [("held",)]
    assert api.get(run_dag(api, "build_warehouse", accept=held)).json()["state"] == "success"
    assert sql(home, status, held) == [("published",)]

    until(lambda: api.get("dags/crawl_added").is_success)
    assert not api.get("dags/crawl_added").json()["is_paused"]
    [error] = until(lambda: api.get("importErrors").json()["import_errors"])
    assert "Did you mean 'start_urls'?" in error["stack_trace"]


def test_the_pages_refuse_a_request_without_a_login(demo, api):
    batch_id = batches.catalogue(demo[0].lake, SITE)[0].id
    report = f"data-docs/sites/{SITE}/{batch_id}.html"
    with httpx.Client(timeout=60, trust_env=False) as anonymous:
        for path in ("", "api/search?q=kettle", "api/openapi.json", "static/icon.svg", report):
            url = api.base_url.join(f"/pricelake/{path}")
            assert api.get(url).status_code == 200
            assert anonymous.get(url).status_code == 401
            assert anonymous.get(url, headers={"Authorization": "Bearer no"}).status_code == 403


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
