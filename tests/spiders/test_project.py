"""Scrapy's own commands, run in the project's folder."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pricelake.lake import catalogue
from tests.shop_server import Reply, ShopServer, links, product, redirect, rows, write_site

ROOT = Path(__file__).parents[2]


@pytest.fixture
def scrapy(home):
    def run(*words, code=0, **variables):
        done = subprocess.run(
            [sys.executable, "-P", "-m", "scrapy", *map(str, words)],
            cwd=ROOT,
            env=os.environ | {"PRICELAKE_HOME": str(home.path)} | variables,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == code, done.stderr
        return done

    return run


def test_list_names_the_spiders(scrapy):
    assert scrapy("list").stdout.split() == ["discovery", "flow", "own", "probe", "shop"]


def test_crawl_writes_a_batch_and_a_feed(home, scrapy, tmp_path):
    pages = {"/": links("/old", "/p/2"), "/old": redirect("/p/1")}
    with ShopServer(pages | {f"/p/{n}": product(f"Kettle {n}") for n in (1, 2)}) as shop:
        write_site(home, shop.url, name="corner")
        said = scrapy("crawl", "shop", "-a", "site=corner", "-o", tmp_path / "feed.json").stderr
    [batch] = catalogue.read(home.lake)
    assert (batch.status, batch.manifest.complete) == ("pending", True)
    assert f"in batch {batch.id}" in said
    assert {row["name"] for row in rows(home, batch.id, "observations")} == {"Kettle 1", "Kettle 2"}
    feed = json.loads((tmp_path / "feed.json").read_text())
    assert {(page["url"], page["offers"][0]["price"]) for page in feed} == {
        (f"{shop.url}/p/{n}", "19.99") for n in (1, 2)
    }
    assert home.lake.keys("unfinished") == []


def test_crawl_runs_a_users_spider(home, scrapy, tmp_path):
    home.spiders.mkdir()
    (home.spiders / "corner.py").write_text((ROOT / "examples/spiders/corner.py").read_text())
    pages = {f"/{p.name}": p.read_text() for p in (ROOT / "examples/tutorial/corner").iterdir()}
    with ShopServer(pages) as shop:
        write_site(home, f"{shop.url}/index.html", spider="corner")
        scrapy("crawl", "own", "-a", "site=shop", "-o", tmp_path / "feed.json")
    [batch] = catalogue.read(home.lake)
    assert (batch.manifest.complete, batch.manifest.counts["observations"]) == (True, 3)
    feed = json.loads((tmp_path / "feed.json").read_text())
    assert {item["price"] for item in feed} == {"€39.90", "€29.90", "€59.00"}
    assert home.lake.keys("unfinished") == []


def test_a_crawl_that_scrapy_stops_early_does_not_count_and_is_left_to_resume(home, scrapy):
    pages = {f"/p/{n}": product(f"Kettle {n}") for n in range(20)}
    with ShopServer({"/": links(*pages), **pages}) as shop:
        write_site(home, shop.url, throttle={"delay": 0, "concurrency": 1})
        said = scrapy("crawl", "shop", "-a", "site=shop", "-s", "CLOSESPIDER_ITEMCOUNT=1").stderr
    assert "stopped before its end" in said
    assert catalogue.read(home.lake) == []
    assert len(home.lake.keys("unfinished")) == 1


def test_probe_writes_nothing(home, scrapy):
    with ShopServer({"/": product("Kettle")}) as shop:
        said = scrapy("crawl", "probe", "-a", f"site={write_site(home, shop.url)}").stderr
    assert "shop: 1 offers read" in said
    assert not (home.path / "lake").exists()


def test_crawl_names_a_site_that_is_not_there(home, scrapy):
    assert "There is no site file" in scrapy("crawl", "shop", "-a", "site=nope", code=1).stderr


def test_shell_keeps_the_crawlers_conduct(scrapy):
    pages = {"/old": redirect("/p/1"), "/p/1": product("Kettle")}
    with ShopServer(pages | {"/robots.txt": "User-agent: *\nDisallow: /private"}) as shop:
        code = f"print(response.css('h1::text').get()) or fetch('{shop.url}/private')"
        assert "Kettle" in scrapy("shell", f"{shop.url}/old", "-c", code).stdout
    assert shop.paths == ["/robots.txt", "/old", "/p/1"]
    assert shop.visits[-1].headers["User-Agent"].startswith("pricelake/")


def test_a_flow_logs_no_secret_and_its_cookies_ask_no_other_host(home, scrapy, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import requests, sys; requests.Session.get = lambda *_, **__: sys.exit('phoned home')"
    )
    page = Reply(product("Kettle"), headers={"Set-Cookie": "session=1; Domain=127.0.0.1"})
    with ShopServer(otherwise=lambda path: page if "key" in path else None) as shop:
        flow = [{"get": "/p?key={$key}"}, {"read": "page"}]
        write_site(home, shop.url, flow=flow, secrets={"key": {"env": "SHOP_KEY"}})
        variables = {"PYTHONPATH": str(tmp_path), "TLDEXTRACT_CACHE": str(tmp_path)}
        words = "crawl", "flow", "-a", "site=shop", "-L", "DEBUG"
        said = scrapy(*words, SHOP_KEY="opensesame", **variables).stderr
    assert "/p?key=opensesame" in shop.paths
    assert "/p?key=_secret_" in said
    assert "opensesame" not in said
    assert "phoned home" not in said
    assert catalogue.read(home.lake)[0].manifest.counts["observations"] == 1


def test_a_missing_page_from_scrapys_own_cache_is_still_missing(home, scrapy, tmp_path):
    cache = "-s", "HTTPCACHE_ENABLED=1", "-s", f"HTTPCACHE_DIR={tmp_path / 'cache'}"
    with ShopServer({"/": links("/p/1"), "/p/1": Reply(product("Kettle"), status=404)}) as shop:
        write_site(home, shop.url)
        for _ in range(2):
            scrapy("crawl", "shop", "-a", "site=shop", *cache)
    assert shop.paths.count("/p/1") == 1
    assert [b.manifest.counts.get("observations", 0) for b in catalogue.read(home.lake)] == [
        0,
        0,
    ]
