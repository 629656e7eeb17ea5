"""One shop from crawl to warehouse under `pricelake up`, while a user keeps writing.

The user's spider crawls it, with a header and a proxy from Airflow's connections.
"""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import httpx
import pytest

from pricelake.lake import catalogue
from pricelake.lake.home import Home
from tests.batches import ask
from tests.dags.real_airflow import airflow_up
from tests.proxy_server import ProxyServer
from tests.shop_server import ShopServer, links, rows, write_site
from tests.waiting import until

SITE = "shop"
SPIDERS = Path(__file__).parents[2] / "examples/spiders"
TOKEN, LOGIN = "tk-0123456789", "ann:0pen-sesame"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return Home(tmp_path_factory.mktemp("up") / "my home").make()


@pytest.fixture(scope="module")
def shop():
    page = f"<h1>Steel kettle</h1><p class=price>19.99 €</p><p>Hello, {TOKEN}</p>"
    with ShopServer({"/": f"<div class=products>{links('/p/1')}</div>", "/p/1": page}) as shop:
        yield shop


@pytest.fixture(scope="module")
def proxy(shop):
    with ProxyServer({"127.0.0.1": shop}, LOGIN) as proxy:
        yield proxy


@pytest.fixture(scope="module")
def api(home, shop, proxy):
    """The site is due at once, so at any hour a task starts as soon as the scheduler does."""
    shutil.copytree(SPIDERS, home.spiders, dirs_exist_ok=True)
    keys = {"headers": {"X-Key": {"connection": "shop"}}, "proxy": {"connection": "office"}}
    write_site(home, shop.url, SITE, spider="corner", **keys)
    connections = {"AIRFLOW_CONN_SHOP": f"http://:{TOKEN}@", "AIRFLOW_CONN_OFFICE": proxy.url}
    with airflow_up(home, **connections) as api:
        yield api


def set_variable(api, key):
    return api.post("variables", json={"key": key, "value": "set"}).raise_for_status()


@pytest.fixture(scope="module")
def writes(home, api):
    """How many were sent, one after another, while the crawl's and the build's tasks ran."""

    def has_ended():
        tasks = api.get("dags/~/dagRuns/~/taskInstances").json()["task_instances"]
        states = {(task["task_id"], task["state"]) for task in tasks}
        assert not {state for _, state in states} & {"failed", "up_for_retry"}, states
        # Just after midnight UTC, an empty warehouse is published first.
        return home.warehouse.exists() and ask(home, "SELECT 1 FROM offers")

    with ThreadPoolExecutor() as pool:
        ended, count = pool.submit(until, has_ended), 0
        while not ended.done():
            set_variable(api, f"during-{count}")
            count += 1
            time.sleep(0.05)
        ended.result()
    return count


def test_writes_that_meet_tasks_all_go_through(api, writes):
    assert api.get("variables").json()["total_entries"] == writes > 0


def test_a_crawl_reaches_the_warehouse(home, writes):
    assert ask(home, "SELECT name, price FROM offers") == [("Steel kettle", Decimal("19.99"))]


def test_connections_reach_the_requests_and_no_log_or_reply(home, shop, proxy, writes):
    assert {visit.headers["X-Key"] for visit in shop.visits} == {TOKEN}
    assert proxy.targets == [shop.url + path for path in shop.paths]
    replies = str(rows(home, catalogue.read(home.lake, SITE)[0].id, "replies"))
    logs = "".join(path.read_text() for path in home.path.rglob("*.log"))
    assert ("Hello, _secret_" in replies, "1 offers read" in logs) == (True, True)
    assert not [secret for secret in (TOKEN, "sesame") if secret in logs + replies]


def test_more_requests_at_once_than_a_connection_pool_holds_all_go_through(api, writes):
    with ThreadPoolExecutor(60) as pool:
        sent = [pool.submit(set_variable, api, f"burst-{number}") for number in range(20)]
        sent += [pool.submit(api.get, "dags") for _ in range(40)]
    assert [reply.result().status_code for reply in sent] == [201] * 20 + [200] * 40


def test_the_pages_refuse_a_request_without_a_login(home, api, writes):
    batch_id = catalogue.read(home.lake, SITE)[0].id
    report = f"data-docs/sites/{SITE}/{batch_id}.html"
    with httpx.Client(timeout=60, trust_env=False) as anonymous:
        for path in ("", "api/search?q=kettle", "api/openapi.json", "static/icon.svg", report):
            url = api.base_url.join(f"/pricelake/{path}")
            assert api.get(url).status_code == 200
            assert anonymous.get(url).status_code == 401
            assert anonymous.get(url, headers={"Authorization": "Bearer no"}).status_code == 403
