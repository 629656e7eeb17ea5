"""Runs that go wrong under `pricelake up` end as failed, and leave nothing half done."""

import threading

import pytest

from pricelake.lake import catalogue
from tests.batches import judge, land
from tests.dags.real_airflow import airflow_up, run_dag
from tests.shop_server import Reply, ShopServer, write_site
from tests.waiting import until


@pytest.mark.slow
def test_a_marked_crawl_a_failed_one_and_a_mistyped_decision_all_end_as_failed(home):
    asked, released = threading.Event(), threading.Event()

    def hang(path):
        asked.set()
        released.wait(300)
        return Reply(status=404)

    def state_of(path):
        until(lambda: api.get(path).json()["state"] in ("success", "failed"))
        return api.get(path).json()["state"]

    judge(home, held := land(home, "file", [{"name": "Mug", "price": 4}], kind="import"), "small")
    with ShopServer(otherwise=hang) as shop:
        write_site(home, shop.url)
        with airflow_up(home) as api:
            until(asked.is_set)
            [run] = api.get("dags/crawl_shop/dagRuns").json()["dag_runs"]
            path = f"dags/crawl_shop/dagRuns/{run['dag_run_id']}"
            api.patch(path, json={"state": "failed"}).raise_for_status()
            assert state_of(path) == "failed"
            released.set()

            path = run_dag(api, "build_warehouse", accept=held, retract=f"{held}x")
            assert state_of(path) == "failed"
            assert catalogue.find(home.lake, held).status == "held"

            path = run_dag(api, "replay_crawls", sites="unknown")
            assert state_of(path) == "failed"
            assert api.get(f"{path}/taskInstances/announce").json()["state"] == "success"
