import subprocess
import sys
import threading

import psutil

from pricelake.lake import catalogue
from pricelake.spiders.crawl import crawl
from tests.shop_server import ShopServer, product, write_site


def test_the_crawler_ignores_its_folder_opens_no_port_and_dies_with_its_parent(home, tmp_path):
    (tmp_path / "scrapy.py").write_text("raise SystemExit('not the real Scrapy')")
    asked = threading.Event()
    code = (
        "import sys; from pricelake.lake.home import Home;"
        "from pricelake.spiders.crawl import crawl;"
        "assert 'scrapy' not in sys.modules; crawl(Home(sys.argv[1]), 'shop')"
    )
    with ShopServer(otherwise=lambda path: asked.set()) as shop:
        write_site(home, shop.url, throttle={"delay": 600})
        with subprocess.Popen([sys.executable, "-c", code, home.path], cwd=tmp_path) as parent:
            try:
                assert asked.wait(60)
                [crawler] = psutil.Process(parent.pid).children()
                assert not [c for c in crawler.net_connections() if c.status == "LISTEN"]
            finally:
                parent.kill()
    _, left = psutil.wait_procs([crawler], timeout=5)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)


def test_a_crash_gives_a_failed_batch(home, tmp_path, monkeypatch):
    (tmp_path / "scrapy.py").write_text("raise ImportError('a broken install')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with ShopServer() as shop:
        batch = catalogue.find(home.lake, crawl(home, write_site(home, shop.url)))
    assert batch.status == "failed"
    assert "a broken install" in batch.reason


def test_a_callback_that_raises_gives_a_failed_batch(home, at_start_up):
    fault = "import pricelake.spiders.readers as r; r.read = lambda *args, **keys: 1 / 0"
    at_start_up(fault)
    with ShopServer({"/": product("a")}) as shop:
        batch = catalogue.find(home.lake, crawl(home, write_site(home, shop.url)))
    assert batch.status == "failed"
    assert f"ZeroDivisionError while reading {shop.url}/" in batch.reason


def test_what_the_crawler_writes_to_stderr_is_logged_without_secrets(home, monkeypatch, caplog):
    (home.path / "functions").mkdir()
    noisy = "import sys\ndef noisy(text): return print('got', text, chr(27), file=sys.stderr) or 1"
    (home.path / "functions/own.py").write_text(noisy)
    monkeypatch.setenv("SHOP_KEY", "a long secret")
    keys = {
        "flow": [{"expect": {"xpath": "$noisy($key)"}}],
        "secrets": {"key": {"env": "SHOP_KEY"}},
    }
    with ShopServer({"/": product("a")}) as shop, caplog.at_level("INFO", "pricelake"):
        crawl(home, write_site(home, shop.url, **keys))
    assert "shop: got _secret_ " in caplog.messages
    assert "long secret" not in caplog.text
