"""One cluster with two workers, and a day's work on it. The tests run in order."""

import json
import re
import shutil
import time
from collections import Counter
from itertools import pairwise

import duckdb
import httpx
import psutil
import psycopg
import pytest
import redis

from pricelake.lake.home import Home
from tests.batches import tables
from tests.shop_server import ShopServer, links, product
from tests.waiting import until

PAGES, DELAY, SHARDS = 60, 0.2, 4
SITE = f"start_urls: [URL]\nthrottle: {{delay: {DELAY}}}\nshards: {SHARDS}\n"
READER = """
from pricelake import Reader

class Nowhere(Reader):
    name = "nowhere"

    def claims(self, reply):
        return False

    def read(self, reply):
        return None
"""

LOGS = """
import json, sys
from datetime import UTC, datetime, timedelta

hosts = set()

def stay_on_loopback(event, arguments):
    if event == "socket.getaddrinfo":
        hosts.add(arguments[0])
        assert arguments[0] == "127.0.0.1"

sys.addaudithook(stay_on_loopback)
from airflow.logging_config import get_remote_task_log
from pricelake.lake import retention
from pricelake.lake.home import Home

logs, name, home = get_remote_task_log(), "dag_id=a/run_id=b/task_id=c/attempt=1.log", Home()
for line in ("one\\n", "two\\n"):  # As a shard's log grows with each poke.
    (logs.base_log_folder / name).parent.mkdir(parents=True)
    (logs.base_log_folder / name).write_text(line)
    logs.upload(name)
log, before = logs.read(name, None)[1], home.lake.keys("logs")
retention.task_logs(home, datetime.now(UTC) + timedelta(days=31))
print(json.dumps([list(hosts), log, before, home.lake.keys("logs")]))
"""


def cli(cluster, *words):
    done = cluster.run("cli", *cluster.services["cli"]["entrypoint"], *words)
    assert done.returncode == 0, done.stderr
    return done.stdout


def write(cluster, name, text):
    (path := cluster.home("cli") / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def shop_of(cluster, goods):
    """Its first page waits a little for the shards, since a busy machine starts them late."""
    paths = [f"/p/{number}" for number in range(PAGES)]
    pages = {path: product(f"{goods} model {n}", f"{10 + n}.50") for n, path in enumerate(paths)}

    def first_page(path):
        if path != "/":
            return None
        deadline = time.monotonic() + 20
        with redis.from_url(cluster.environment("init")["PRICELAKE_REDIS_URL"]) as meeting:
            while len(meeting.pubsub_channels("pricelake:*")) < SHARDS:
                if time.monotonic() > deadline:
                    break
                time.sleep(0.2)
        return links(*paths)

    return ShopServer(pages, first_page)


def found(cluster, words):
    reply = httpx.get(f"{cluster.url(8000)}/api/search", params={"q": words}, trust_env=False)
    return reply.json().get("total")


def sql(cluster, query):
    cli(cluster, "pull")
    with duckdb.connect(cluster.home("cli") / "warehouse.duckdb", read_only=True) as db:
        return db.sql(query).fetchall()


@pytest.fixture(scope="module")
def kettles(cluster, airflow):
    """A shop, and the run that crawled it once its file was pushed from a home of its own."""
    with shop_of(cluster, "Kettle") as shop:
        write(cluster, "sites/kettles.yaml", SITE.replace("URL", shop.url))
        write(cluster, "settings.yaml", "contact: ops@shop.example")
        write(cluster, "readers/nowhere.py", READER)
        assert "added sites/kettles.yaml" in cli(cluster, "push")
        airflow.succeeds(run := airflow.first_run("crawl_kettles"))
        yield shop, run


def test_all_listens_on_loopback_and_asks_for_its_password(cluster):
    pids = {member.pid for name in cluster.running for member in cluster.family(name)}
    sockets = [found for found in psutil.net_connections() if found.pid in pids]
    assert {(found.raddr or found.laddr).ip[:4] for found in sockets} == {"127."}
    for url in (f"{cluster.url(8080)}/api/v2/dags", f"{cluster.url(8080)}/pricelake/api/sites"):
        assert httpx.get(url, trust_env=False).status_code == 401
    lake_file = f"{cluster.url(8333)}/pricelake/lake/format.json"
    assert httpx.get(lake_file, trust_env=False).status_code == 403
    with pytest.raises(redis.AuthenticationError):
        redis.Redis("127.0.0.1", cluster.ports[6379]).ping()


def test_the_pools_leave_even_one_worker_room_to_validate_and_build(cluster, airflow):
    slots = {pool["name"]: pool["slots"] for pool in airflow.read("pools")["pools"]}
    room = int(cluster.environment("worker.1")["AIRFLOW__CELERY__WORKER_CONCURRENCY"])
    assert 0 < slots["pricelake_crawls"] + slots["pricelake_shards"] < room


def test_both_workers_crawl_a_sharded_site_once_and_at_one_pace(cluster, airflow, kettles):
    shop, run = kettles
    tasks = airflow.tasks(run)
    shares = {
        name: sum(map(int, re.findall(r"fetched (\d+) pages", airflow.log(run, name))))
        for name in tasks
        if name.startswith("shard_")
    }
    shares["crawl"] = PAGES - sum(shares.values())
    took_part = {tasks[name]["hostname"] for name, pages in shares.items() if pages > 0}
    assert took_part == set(map(cluster.address, cluster.workers)), shares
    assert set(shop.pages) <= set(shop.paths)
    assert set(Counter(shop.paths).values()) == {1}
    # The shop notes a request late when the machine is busy, so single gaps are not compared.
    times = [visit.at for visit in shop.visits]
    assert min(late - early for early, late in pairwise(times[::10])) > 8 * DELAY


def test_settings_and_code_reach_the_workers_and_the_pages(cluster, kettles):
    assert all("ops@shop.example" in visit.headers["User-Agent"] for visit in kettles[0].visits)
    for name in (*cluster.workers, "dag-processor", "api-server", "web"):
        assert until((cluster.home(name) / "readers/nowhere.py").exists)


def test_the_pages_follow_the_build_alone_and_in_airflow(cluster, airflow, kettles):
    assert until(lambda: found(cluster, "kettle")) == PAGES
    pages = f"{cluster.url(8080)}/pricelake"
    until(lambda: airflow.get(f"{pages}/api/search?q=kettle").json().get("total") == PAGES)
    [(batch,)] = sql(cluster, "SELECT batch_id FROM batches WHERE site = 'kettles'")
    for root in (pages, cluster.url(8000)):
        assert batch in airflow.get(f"{root}/data-docs/sites/kettles/{batch}.html").text
    assert (cluster.home("cli") / "marts/offers.parquet").exists()
    assert re.search(r"kettles +ok", cluster.run("web", "pricelake", "status").stdout)


def test_a_killed_worker_loses_and_doubles_nothing(cluster, airflow, kettles):
    until(airflow.is_idle)
    with shop_of(cluster, "Toaster") as shop:
        write(cluster, "sites/toasters.yaml", SITE.replace("URL", shop.url))
        cli(cluster, "push")
        run = airflow.first_run("crawl_toasters")
        until(lambda: shop.visits)
        address = airflow.tasks(run)["crawl"]["hostname"]
        [worker] = [name for name in cluster.workers if cluster.address(name) == address]
        assert "toasters: crawling" in airflow.log(run, "crawl")  # From the worker, as it runs.
        until(lambda: len(shop.visits) > PAGES * 2 / 3, pause=0.05)
        cluster.kill(worker)
        before = set(shop.pages) & set(shop.paths)
        assert len(before) < PAGES

        shutil.rmtree(cluster.home(worker))
        cluster.start(worker)
        until(lambda: airflow.tasks(run)["crawl"]["state"] == "up_for_retry")
        until(lambda: hurry_retries(cluster) or airflow.read(run)["end_date"])
        assert airflow.succeeds(run)["crawl"]["try_number"] == 2

    assert "resuming" in airflow.log(run, "crawl", 2)
    assert sum(shop.paths.count(path) > 1 for path in before) < len(before) * 2 / 3
    assert until(lambda: found(cluster, "toaster")) == PAGES
    batches = "SELECT status, observations FROM batches WHERE site = 'toasters'"
    assert sql(cluster, batches) == [("published", PAGES)]
    prices = sql(cluster, "SELECT price FROM offers WHERE site = 'toasters' ORDER BY price")
    assert [float(price) for (price,) in prices] == [10.5 + n for n in range(PAGES)]
    for name in airflow.tasks(kettles[1]).keys() - {"end"}:  # That one runs on no worker.
        assert "s3://pricelake/lake/logs/dag_id=" in airflow.log(kettles[1], name)


def hurry_retries(cluster):
    """Turn back the clock on the two minutes between tries."""
    url = cluster.environment("init")["AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"]
    with psycopg.connect(url.replace("+psycopg", "")) as db:
        db.execute(
            "UPDATE task_instance SET end_date = now() - interval '2 minutes' "
            "WHERE state = 'up_for_retry'"
        )


def test_a_shard_holds_no_slot_while_it_waits_and_holds_up_no_run(airflow, kettles):
    airflow.resize("pricelake_crawls", 0)
    run = airflow.trigger("crawl_kettles")
    until(lambda: airflow.tasks(run)["shard_1"]["state"] == "up_for_reschedule")
    airflow.resize("pricelake_shards", 0)
    until(lambda: not airflow.read("pools/pricelake_shards")["occupied_slots"])
    kettles[0].pages["/"] = links(*kettles[0].pages)
    airflow.resize("pricelake_crawls", 3)
    tasks = airflow.succeeds(run)
    assert [tasks[name]["state"] for name in ("validate", "shard_1")] == ["success", "skipped"]


def test_an_import_and_the_other_dags_need_no_particular_worker(cluster, airflow, kettles):
    write(cluster, "prices.csv", "name,price,currency\nCopper samovar,80,EUR\n")
    cli(cluster, "import", "prices.csv", "--site", "list", "--no-build")
    cli(cluster, "watch", "add", "samovar", "--below", "90", "--no-build")
    runs = [
        airflow.trigger("discover_sites", seeds=kettles[0].url, topic="kettle", budget=5, delay=0),
        airflow.trigger("replay_crawls", sites="kettles"),
        airflow.trigger("maintain_lake"),
    ]
    for run in runs:
        airflow.succeeds(run)
    until(airflow.is_idle)
    assert until(lambda: found(cluster, "samovar")) == 1
    assert sql(cluster, "SELECT count(*) FROM discovery_runs") == [(1,)]
    builds = airflow.runs("build_warehouse")
    hosts = {task["hostname"] for run in builds for task in airflow.succeeds(run).values()}
    assert hosts >= set(map(cluster.address, cluster.workers))
    assert sum("Copper samovar" in airflow.log(run, "alert") for run in builds) == 1


def test_two_workers_build_the_same_tables_as_one_though_one_is_lost(cluster, airflow, kettles):
    until(airflow.is_idle)
    write(cluster, "settings.yaml", "{contact: ops@shop.example, build_part_offers: 70}")
    cli(cluster, "push")
    rows = "".join(f"Kettle model {n},{n + 9},USD\n" for n in range(PAGES // 3))
    write(cluster, "rival.csv", f"name,price,currency\n{rows}")
    cli(cluster, "import", "rival.csv", "--site", "rival", "--no-build")
    run = airflow.trigger("build_warehouse", full=True)

    def deduping():
        """A task that a worker has taken but not begun would be queued again only in 10 minutes."""
        parts = [ti for ti in airflow.tasks(run).values() if ti["task_id"] == "dedupe"]
        all_begun = {ti["state"] for ti in parts} <= {"running", "success"}
        return all_begun and [ti for ti in parts if ti["state"] == "running"]

    address = max(until(deduping, pause=0.05), key=lambda ti: ti["start_date"])["hostname"]
    [worker] = [name for name in cluster.workers if cluster.address(name) == address]
    cluster.kill(worker)
    cluster.start(worker)
    until(lambda: hurry_retries(cluster) or airflow.read(run)["end_date"])
    tasks = airflow.succeeds(run)
    mapped = {name: ti for name, ti in tasks.items() if ti["map_index"] >= 0}
    assert {"normalise_urls/1", "dedupe/1", "score_pairs", "product_marts/1"} <= set(mapped)
    assert {ti["hostname"] for ti in mapped.values()} == set(map(cluster.address, cluster.workers))
    assert {ti["task_id"] for ti in tasks.values() if ti["try_number"] > 1} == {"dedupe"}

    cli(cluster, "pull")
    spread = tables(home := Home(cluster.home("cli")))
    assert spread["matches"]
    write(cluster, "settings.yaml", "contact: ops@shop.example")
    cli(cluster, "push")
    cli(cluster, "build", "--full")
    assert tables(home) == spread


def test_task_logs_go_to_the_store_alone_and_expire(cluster, airflow, kettles):
    until(airflow.is_idle)
    done = cluster.run("worker.1", "python", "-c", LOGS)
    assert done.returncode == 0, done.stderr
    hosts, log, before, after = json.loads(done.stdout.splitlines()[-1])
    assert (hosts, log) == (["127.0.0.1"], ["one\ntwo\n"])
    assert "logs/dag_id=a/run_id=b/task_id=c/attempt=1.log" in before
    assert any(key.startswith("logs/dag_id=crawl_kettles/") for key in before)
    assert not set(before) & set(after)


def test_dags_go_with_their_files_but_not_with_the_store(cluster, airflow, kettles):
    (cluster.home("cli") / "sites/kettles.yaml").unlink()
    assert cli(cluster, "push") == "removed sites/kettles.yaml\n"
    until(lambda: "crawl_kettles" not in airflow.dags())

    dags = airflow.dags()
    cluster.kill("s3")
    [error] = until(lambda: airflow.read("importErrors")["import_errors"])
    assert "Cannot take the newest site files" in error["stack_trace"]
    parsed = airflow.read("dags/crawl_toasters")["last_parsed_time"]
    until(lambda: airflow.read("dags/crawl_toasters")["last_parsed_time"] != parsed)
    assert airflow.dags() == dags
    assert found(cluster, "toaster") == PAGES

    cluster.start("s3")
    until(lambda: not airflow.read("importErrors")["import_errors"])
