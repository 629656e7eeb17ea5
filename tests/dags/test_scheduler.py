"""One shop from crawl to warehouse under `pricelake up`, while a user keeps writing."""

import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import httpx
import pytest

from pricelake.lake import batches
from pricelake.lake.home import Home
from tests.batches import ask
from tests.dags.real_airflow import airflow_up
from tests.shop_server import ShopServer, links, product, write_site
from tests.waiting import until

SITE = "shop"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return Home(tmp_path_factory.mktemp("up") / "my home").make()


@pytest.fixture(scope="module")
def api(home):
    """The site is due at once, so at any hour a task starts as soon as the scheduler does."""
    with ShopServer({"/": links("/p/1"), "/p/1": product("Steel kettle", "19.99")}) as shop:
        write_site(home, shop.url, SITE)
        with airflow_up(home) as api:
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


def test_more_requests_at_once_than_a_connection_pool_holds_all_go_through(api, writes):
    with ThreadPoolExecutor(60) as pool:
        sent = [pool.submit(set_variable, api, f"burst-{number}") for number in range(20)]
        sent += [pool.submit(api.get, "dags") for _ in range(40)]
    assert [reply.result().status_code for reply in sent] == [201] * 20 + [200] * 40


def test_the_pages_refuse_a_request_without_a_login(home, api, writes):
    batch_id = batches.catalogue(home.lake, SITE)[0].id
    report = f"data-docs/sites/{SITE}/{batch_id}.html"
    with httpx.Client(timeout=60, trust_env=False) as anonymous:
        for path in ("", "api/search?q=kettle", "api/openapi.json", "static/icon.svg", report):
            url = api.base_url.join(f"/pricelake/{path}")
            assert api.get(url).status_code == 200
            assert anonymous.get(url).status_code == 401
            assert anonymous.get(url, headers={"Authorization": "Bearer no"}).status_code == 403
