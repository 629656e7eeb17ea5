"""The DAG files as Airflow parses them. That happens in a subprocess, because importing Airflow
takes over logging and writes to its home."""

import json
import socket
import subprocess
import sys
from itertools import pairwise

import pytest

from pricelake.lake.home import Home
from pricelake.launcher.environment import environment
from pricelake.transforms import build

PARSE = """
import json, os, sys
from airflow import settings
from airflow.dag_processing.dagbag import DagBag
from airflow.sdk.definitions._internal.dag_parsing_context import _airflow_parsing_context_manager
from airflow.serialization.serialized_objects import DagSerialization
from pricelake.lake import auto_pull
from pricelake.lake.home import Home

bag = DagBag(settings.DAGS_FOLDER)
pull_error = auto_pull.last_error(Home())
dags = {}
for dag_id, parsed in bag.dags.items():
    dag = DagSerialization.from_dict(DagSerialization.to_dict(parsed))  # As the scheduler has it.
    due = dag.next_dagrun_info(last_automated_run_info=None)
    dags[dag_id] = {
        "schedule": dag.timetable.summary,
        "due": due and due.run_after.isoformat(),
        "dates": [dag.start_date, dag.end_date],
        "limits": [dag.max_active_runs, dag.catchup, dag.is_paused_upon_creation],
        "params": sorted(dag.params),
        "docs": dag.doc_md,
        "run_types": sorted(dag.allowed_run_types or []),
        "tasks": {
            task.task_id: {
                "pool": task.pool,
                "after": sorted(task.upstream_task_ids),
                "guarded": bool(task.retries and task.execution_timeout),
                "outlets": [asset.name for asset in task.outlets],
            }
            for task in parsed.topological_sort()
        },
    }
found = {"dags": dags, "errors": bag.import_errors, "pull_error": pull_error}

os.environ["PRICELAKE_HOME"] += "/worker"
with _airflow_parsing_context_manager("crawl_ended", "shard_2"):
    on_worker = DagBag(f"{settings.DAGS_FOLDER}/crawl_sites.py").dags
found["on_worker"] = {dag_id: dag.task_ids for dag_id, dag in on_worker.items()}
print(json.dumps(found | {"modules": list(sys.modules)}))
"""
START = "start_urls: [https://shop.example/]\n"
SITES = {
    "plain.example": START,
    "own": START + "spider: own",
    "nightly": START
    + "schedule: {every: 2h, window: 22:00-06:00, start: 2999-01-01, timezone: Asia/Tokyo}",
    "ended": START + "shards: 3\nschedule: {cron: '0 6 * * *', end: 2020-01-01}",
    "chain": START + "stores: {north: {cookies: {store: n}}, south: {}, bad: {locale: 1}}",
    "imported": "start_urls: []",
    "misspelt": START + "curency: USD",
    "not yaml": "[",
}


@pytest.fixture(scope="module")
def silent_store():
    """It takes connections, and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(120)
        yield server


@pytest.fixture(scope="module")
def parsed(tmp_path_factory, silent_store):
    home = Home(tmp_path_factory.mktemp("home")).make()
    for name, text in SITES.items():
        (home.sites / f"{name}.yaml").write_text(text)
    home.spiders.mkdir()
    (home.spiders / "own.py").write_text("import os; os._exit(1)  # Parsing must not run it.")
    (home.spiders / "broken.py").write_text("def (")
    (home.path / "settings.yaml").write_text("report: {too: a@example.com}")
    store = f"region=x&scheme=http&endpoint_override=127.0.0.1:{silent_store.getsockname()[1]}"
    variables = environment(home, 0) | {
        "PRICELAKE_REDIS_URL": "redis://127.0.0.1:0",
        "PRICELAKE_LAKE": f"s3://bucket/lake?{store}",
        "AWS_ACCESS_KEY_ID": "key",
        "AWS_SECRET_ACCESS_KEY": "secret",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    done = subprocess.run(
        [sys.executable, "-c", PARSE], env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_each_sound_site_with_start_urls_has_a_dag(parsed):
    crawls = {"crawl_plain.example", "crawl_nightly", "crawl_ended"}
    crawls |= {"crawl_chain-north", "crawl_chain-south", "crawl_own"}
    others = {"build_warehouse", "replay_crawls", "discover_sites", "maintain_lake", "mail_report"}
    others |= {"web_jobs"}
    assert parsed["dags"].keys() == crawls | others


def test_broken_site_files_are_one_import_error_with_file_key_and_fix(parsed):
    [(file, error)] = parsed["errors"].items()
    assert file.endswith("check_site_files.py")
    assert "misspelt.yaml: unknown key 'curency'. Did you mean 'currency'?" in error
    assert "settings.yaml: report: unknown key 'too'" in error
    assert "chain.yaml, store bad: locale" in error
    assert "not yaml.yaml: cannot be read as YAML" in error
    assert "broken.py is not valid Python" in error


def test_parsing_imports_no_stage_and_no_storage(parsed):
    stages = ("spiders", "importing", "expectations", "transforms", "lake.storage")
    heavy = {"scrapy", "great_expectations", "duckdb", "pyarrow.fs"}
    heavy |= {f"pricelake.{name}" for name in stages}
    assert heavy & set(parsed["modules"]) == set()
    assert "pricelake.pipeline" in parsed["modules"]  # So the files were run in that process.


def test_parsing_starts_a_pull_and_does_not_wait_for_a_lake_that_hangs(parsed, silent_store):
    assert parsed["pull_error"] == ""  # A pull that had ended would have left one.
    connection, _ = silent_store.accept()
    with connection:
        assert b" /bucket/lake/format.json " in connection.recv(1000)


def test_a_worker_with_an_empty_home_finds_its_task(parsed):
    assert parsed["on_worker"] == {
        "crawl_ended": ["crawl", "validate", "announce", "end", "shard_2"]
    }


def test_the_site_file_sets_the_schedule_and_binds_no_manual_run(parsed):
    nightly, ended = parsed["dags"]["crawl_nightly"], parsed["dags"]["crawl_ended"]
    assert nightly["schedule"] == "every 2h, 22:00-06:00, from 2999-01-01 (Asia/Tokyo)"
    assert nightly["due"] == "2998-12-31T15:00:00+00:00"
    assert ended["due"] is None
    assert nightly["dates"] == ended["dates"] == [None, None]


def test_a_crawl_dag(parsed):
    dag = parsed["dags"]["crawl_plain.example"]
    assert list(dag["tasks"]) == ["crawl", "validate", "announce", "end"]
    assert dag["tasks"]["crawl"]["pool"] == "pricelake_crawls"
    assert dag["tasks"]["announce"]["outlets"] == ["pricelake_batches"]
    assert dag["params"] == ["full"]


def test_shards_have_a_pool_of_their_own_and_nothing_waits_for_them(parsed):
    tasks = parsed["dags"]["crawl_ended"]["tasks"]
    shards = {name for name, task in tasks.items() if task["pool"] == "pricelake_shards"}
    assert shards == {"shard_1", "shard_2"}
    assert {name for task in tasks.values() for name in task["after"]} == {"crawl", "validate"}
    assert not any(tasks[name]["after"] for name in shards)


def test_the_build_dag(parsed):
    dag = parsed["dags"]["build_warehouse"]
    steps = ["start_build", *build.STEPS, "publish"]
    steps.remove("touched_products")  # It runs in `cluster`.
    assert set(dag["tasks"]) == {*steps, "alert", "sync"}
    for step, later in pairwise(steps):
        assert step in dag["tasks"][later]["after"]
    assert dag["tasks"]["alert"]["after"] == dag["tasks"]["sync"]["after"] == ["publish"]
    assert dag["schedule"] == "Asset or 0 0 * * *"
    assert dag["params"] == ["accept", "full", "retract"]


def test_the_discovery_dag(parsed):
    dag = parsed["dags"]["discover_sites"]
    assert dag["params"] == ["allow", "budget", "delay", "seeds", "topic"]
    assert dag["tasks"]["discover"]["outlets"] == ["pricelake_batches"]


def test_every_dag_is_documented_guarded_and_runs_one_at_a_time(parsed):
    for dag_id, dag in parsed["dags"].items():
        assert dag["docs"]
        assert dag["limits"] == [2 if dag_id == "web_jobs" else 1, False, False]
        assert all(task["guarded"] for task in dag["tasks"].values())


@pytest.mark.parametrize("dag_id", ["crawl_plain.example", "build_warehouse"])
def test_a_scheduled_dag_offers_no_backfill(parsed, dag_id):
    run_types = set(parsed["dags"][dag_id]["run_types"])
    assert {"scheduled", "manual", "asset_triggered"} <= run_types
    assert "backfill" not in run_types
