import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from pricelake.spiders.crawl import crawl
from pricelake.spiders.middlewares.host_pace import HostPace
from tests.shop_server import ShopServer, links, product, write_site
from tests.waiting import until


def check_sharing(one, other):
    assert one.take("a.example", 600) == 0
    assert 300 < other.take("a.example", 6000) <= 600
    assert other.take("b.example", 600) == 0
    other.take("a.example", 6000, extend=True)
    other.take("a.example", 1, extend=True)
    assert one.take("a.example", 0) > 600


def test_crawls_of_one_home_share_a_host(home):
    check_sharing(HostPace(home.path), HostPace(home.path))


@pytest.mark.skipif(not shutil.which("redis-server"), reason="needs Redis")
def test_workers_share_a_host_through_redis_and_go_on_without_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PRICELAKE_REDIS_URL", f"unix://{tmp_path}/s")
    line = ["redis-server", "--port", "0", "--unixsocket", "s", "--save", ""]
    with subprocess.Popen(line, cwd=tmp_path, stdout=subprocess.DEVNULL) as server:
        try:
            until((tmp_path / "s").exists, pause=0.02)
            check_sharing(HostPace(tmp_path / "one"), HostPace(tmp_path / "other"))
        finally:
            server.terminate()
    check_sharing(HostPace(tmp_path), HostPace(tmp_path))


@pytest.mark.slow
def test_two_site_files_for_one_host_keep_its_delay(home):
    pages = {f"/p/{n}": product(f"Saw {n}") for n in range(5)}
    with ShopServer(pages | {"/": links(*pages)}) as shop, ThreadPoolExecutor() as pool:
        throttle = {"delay": 0.4, "concurrency": 1}
        names = [write_site(home, shop.url, name, throttle=throttle) for name in "ab"]
        list(pool.map(lambda name: crawl(home, name), names))
    assert shop.paths.count("/p/4") == 2
    assert min(b.at - a.at for a, b in pairwise(shop.visits)) > 0.2
