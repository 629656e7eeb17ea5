"""A crawl and its shards, each in its own process, around a real Redis."""

import os
import shutil
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import psutil
import pytest
import redis

from pricelake.config.site_files import load_site
from pricelake.core.errors import PricelakeError
from pricelake.lake import catalogue
from pricelake.spiders.crawl import crawl, crawl_shard
from pricelake.spiders.middlewares.shards import REDIS_VARIABLE, channel
from tests.proxy_server import ProxyServer
from tests.shop_server import Reply, ShopServer, links, listing, product, redirect, rows, write_site
from tests.waiting import until

NAMES = [f"{first}{second}" for first in "abcdef" for second in "uvwxyz"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def server(monkeypatch, tmp_path):
    if not (shutil.which("redis-server") or os.environ.get("CI")):
        pytest.skip("redis-server is not on PATH")
    port = free_port()
    monkeypatch.setenv(REDIS_VARIABLE, f"redis://127.0.0.1:{port}")
    line = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(line, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any("Ready to accept" in said for said in process.stdout)
            yield redis.Redis("127.0.0.1", port)
        finally:
            process.kill()


def join(pool, server, home, shard):
    done = pool.submit(crawl_shard, home, "shop", shard)
    name = channel(home, load_site(home, "shop"), shard)
    until(lambda: done.done() or server.pubsub_numsub(name)[0][1], pause=0.05)
    return done


def test_shards_split_a_site_keep_its_pace_and_give_the_batch_of_one_worker(home, server):
    cards = [(f"/p/{name}", f"Café {name}", "19.99") for name in NAMES]
    pages = {"/": links("/all", *(f"/old/{name}" for name in NAMES[:8])), "/all": listing(*cards)}
    pages |= {url: product(name) for url, name, _ in cards}
    pages |= {f"/old/{name}": redirect(f"/no/{name}") for name in NAMES[:8]}
    with ShopServer(pages) as shop, ThreadPoolExecutor() as pool:
        write_site(home, shop.url, shards=3, throttle={"delay": 0.05, "concurrency": 1})
        helper = join(pool, server, home, 1)  # Shard 2 never comes.
        shared = crawl(home, "shop")
        helper.result()
        visits, shop.visits = shop.visits, []
        alone = crawl(home, write_site(home, shop.url, "alone"))

    assert sorted(visit.path for visit in visits) == sorted(set(shop.paths))
    assert min(later.at - earlier.at for earlier, later in pairwise(visits)) >= 0.05
    assert len({visit.headers["User-Agent"] for visit in visits}) == 1
    manifest = catalogue.find(home.lake, shared).manifest
    assert manifest.complete
    assert 5 < manifest.counts["shard_1"] < len(visits) - 15

    def told(batch_id):
        own = ("batch_id", "row", "observed_at", "reply_id")
        found = rows(home, batch_id, "observations")
        return sorted(repr([row[key] for key in row if key not in own]) for row in found)

    assert told(shared) == told(alone)


def test_a_shard_that_is_killed_with_a_page_loses_nothing(home, server, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", "")  # So that the worker is a child of this process.
    lock = threading.Lock()

    def serve(path):
        if not path.startswith("/p/"):
            return None
        with lock:
            ports = [c.raddr.port for c in worker.net_connections()] if worker.is_running() else []
            if shop.server_port in ports:
                worker.kill()
                worker.wait()
        return Reply(product(path))

    with ShopServer({"/": links(*(f"/p/{n}" for n in NAMES))}, serve) as shop:
        write_site(home, shop.url, shards=2)
        with ThreadPoolExecutor() as pool:
            helper = join(pool, server, home, 1)
            children = psutil.Process().children()
            [worker] = [
                child for child in children if "pricelake.spiders.runner" in child.cmdline()
            ]
            batch_id = crawl(home, "shop")

    with pytest.raises(PricelakeError, match="Shard 1 of shop left the crawl"):
        helper.result()
    manifest = catalogue.find(home.lake, batch_id).manifest
    assert (manifest.complete, manifest.counts["observations"]) == (True, len(NAMES))
    assert "the worker of shard 1 was lost" in manifest.notes[0]


def test_without_redis_the_crawl_goes_on_alone_and_says_so(home, monkeypatch):
    with socket.socket() as closed, ShopServer({"/": links("/a"), "/a": product("a")}) as shop:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv(REDIS_VARIABLE, f"redis://:hunter2@127.0.0.1:{closed.getsockname()[1]}")
        batch_id = crawl(home, write_site(home, shop.url, shards=2))
        with pytest.raises(PricelakeError, match="Redis did not answer"):
            crawl_shard(home, "shop", 1)
    manifest = catalogue.find(home.lake, batch_id).manifest
    assert (manifest.complete, manifest.counts["observations"]) == (True, 1)
    assert "went on without shards" in manifest.notes[0]
    assert "hunter2" not in manifest.notes[0]


def test_a_shard_uses_the_sites_headers_and_proxy_and_redis_hears_no_secret(
    home, server, monkeypatch
):
    monkeypatch.setenv("KEY", "hush-hush")
    pages = {f"/p/{name}": product(f"{name} hush-hush") for name in NAMES[:8]}
    with (
        ShopServer(pages | {"/": links(*pages)}) as shop,
        ProxyServer({"127.0.0.1": shop}, "ann:sesame") as proxy,
        ThreadPoolExecutor() as pool,
        server.monitor() as monitor,
    ):
        write_site(home, shop.url, shards=2, headers={"X-Key": {"env": "KEY"}}, proxy=proxy.url)
        helper = join(pool, server, home, 1)
        batch_id = crawl(home, "shop")
        helper.result()
        server.echo("over")
        heard = "".join(iter(lambda: monitor.next_command()["command"], "ECHO over"))
    assert catalogue.find(home.lake, batch_id).manifest.counts["shard_1"]
    assert len(proxy.targets) == len(shop.visits)
    assert {visit.headers["X-Key"] for visit in shop.visits} == {"hush-hush"}
    assert "_secret_" in heard
    assert "hush" not in heard + str(rows(home, batch_id, "observations"))
