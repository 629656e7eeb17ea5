"""`discover` and `track`, on a small web of loopback ports."""

import csv
import json
import re
from contextlib import ExitStack
from datetime import UTC, datetime
from itertools import pairwise

import pytest
from fastapi.testclient import TestClient

from pricelake.config.site_files import load_site, site_files
from pricelake.lake import discoveries, search_log
from pricelake.lake.batch_writer import BatchWriter
from pricelake.lake.home import Home
from pricelake.web.app import create_app
from tests.shop_server import Reply, ShopServer, product, publish, redirect, write_site

SEARCH = '<form action="/find" method="post"><input type="search" name="q"></form>'
LOGIN = '<form action="/in"><input name="user"><input type="password" name="pw"></form>'
MARKUP = "<script>alert(1)</script>"


def page(words, *targets, forms=""):
    links = "".join(f'<a href="{target}">More</a>' for target in targets)
    return f"<html><title>{words}</title><body><p>{words}</p>{links}{forms}</body></html>"


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *pages, **rest: stack.enter_context(ShopServer(*pages, **rest))


def discover(cli, seed, *options, code=0):
    return cli("discover", seed.url, "--topic", "Green teas", "--json", *options, code=code)


def test_from_a_seed_to_a_tracked_site(cli, home, serve):
    shop = serve(
        {
            "/": page(f"Green tea {MARKUP}", "/a", "/private", "/cart", "/p/1", forms=LOGIN),
            "/robots.txt": "User-agent: *\nDisallow: /private",
            "/a": redirect("/b"),
            "/b": page("Green tea", "/c"),
            "/c": page("Green tea", "/d"),
            "/d": page("Green tea", "/too-deep", forms=SEARCH + LOGIN),
            "/p/1": product("Sencha"),
        }
    )
    tyres = serve(otherwise=lambda path: page("Tyres", f"{path}1", f"{path}2", forms=SEARCH))
    walled = serve({"/": Reply(status=403)})
    closed = serve({"/robots.txt": "User-agent: pricelake\nDisallow: /"})
    unnamed = serve()
    elsewhere = unnamed.url.replace("127.0.0.1", "localhost")
    astray = serve({"/robots.txt": redirect(unnamed.url)})
    met = (shop, tyres, walled, closed, astray)
    others = [server.url for server in met]
    seed = serve(
        {"/": page("Green tea, a list", *others, elsewhere, "/out"), "/out": redirect(elsewhere)}
    )

    ran = discover(cli, seed, "--delay", 0)
    ranked = json.loads(ran.out)
    assert [site["url"] for site in ranked] == [f"{s.url}/" for s in (shop, seed, tyres)]
    assert list(ranked[0]) == ["url", "score", "search_forms"]
    assert ranked[0]["search_forms"] == [{"action": f"{shop.url}/find", "method": "POST"}]
    assert sorted(shop.paths) == ["/", "/a", "/b", "/c", "/d", "/p/1", "/robots.txt"]
    assert shop.visits[0].headers["User-Agent"].startswith("pricelake/")
    assert len(tyres.paths) == 4
    assert (walled.paths, closed.paths, unnamed.paths) == (
        ["/robots.txt", "/"],
        ["/robots.txt"],
        [],
    )
    assert "--allow" in ran.err
    assert not site_files(home)

    web = TestClient(create_app(home))
    found = web.get("/api/discovery").json()
    assert found["run"]["requests"] == sum(len(s.paths) for s in (seed, *met))
    assert found["run"]["harvest_rate"] == found["harvest"][-1]["harvest_rate"] == 5 / 9
    assert found["harvest"][-1]["relevant_forms"] == 1
    assert [site["relevant"] for site in found["candidates"]["rows"]] == [True, True, False]
    assert found["candidates"]["rows"][0]["forms"][0]["page_url"] == f"{shop.url}/d"
    html = web.get("/discovery").text
    assert f"POST {shop.url}/find" in html
    assert "56%" in html
    assert MARKUP not in html
    candidates, harvest = (
        list(csv.DictReader(web.get(link).content.decode("utf-8-sig").splitlines()))
        for link in sorted(re.findall(r'href="([^"]+\.csv[^"]*)"', html))
    )
    assert [site["url"] for site in candidates] == [site["url"] for site in ranked]
    assert candidates[0]["search_forms"] == f"POST {shop.url}/find"
    assert (harvest[-1]["topic"], harvest[-1]["harvest_rate"]) == (
        found["run"]["topic"],
        "0.555556",
    )
    assert len(web.get("/discovery/candidates.csv?topic=other").text.splitlines()) == 1
    assert len(web.get("/discovery/harvest.csv?topic=other").text.splitlines()) == 1
    assert "Nothing discovered yet" in web.get("/discovery?topic=other").text

    web.get("/?q=unlogged")
    (home.path / "settings.yaml").write_text("log_searches: true")
    for path in ("/?q=pots", "/api/search?q=cups"):
        TestClient(create_app(Home(home.path))).get(path)
    cli("search", "trays")
    assert search_log.latest(home, 9) == ["pots", "cups", "trays"]

    assert "is not a candidate" in cli("track", unnamed.url, code=1).err
    assert "Sencha" in cli("track", shop.url, "--name", "tea", "--delay", 0).out
    assert "already tracked, as the site tea" in cli("track", shop.url[7:], code=1).err


def test_the_budget_counts_every_request_and_each_host_has_its_pace(cli, serve):
    def endless(path):
        return [Reply(status=503), page("Green tea", f"{path}1", f"{path}2")][path != "/1"]

    shops = [serve(otherwise=endless) for _ in range(4)]
    seed = serve({"/": page("Green tea", *(shop.url for shop in shops))})
    discover(cli, seed, "--budget", 17, "--delay", 0.2, "--no-build")
    assert sum(len(server.visits) for server in (seed, *shops)) == 17
    assert all(b.at - a.at >= 0.2 for shop in shops for a, b in pairwise(shop.visits))


def test_stored_pages_a_search_server_and_the_search_log_all_count(cli, home, serve):
    cited, searched = (serve({"/": page(f"Green tea {word}")}) for word in ("matcha", "pots"))
    seed = serve({"/": page("Green tea")})
    answer = json.dumps({"results": [{"url": searched.url, "title": "Tea"}, {"url": "data:,"}]})
    server = serve(otherwise=lambda path: answer)
    (home.path / "settings.yaml").write_text(f"searxng_url: {server.url}\nlog_searches: true")
    search_log.record(home, "matcha")
    tracked = serve()
    writer = BatchWriter(home.lake, load_site(home, write_site(home, tracked.url)))
    body = page("Stockists", cited.url).encode()
    writer.store_reply(tracked.url, datetime.now(UTC), "text/html", body)
    publish(home, writer.commit(kind="crawl", scope="site", whole=False, complete=False).batch_id)

    options = ("--delay", 0, "--allow", "127.0.0.1", "--no-build")
    discover(cli, seed, *options)
    assert server.paths == ["/search?q=green+teas&format=json"]
    assert not tracked.visits
    answer, cited.pages["/"] = "<html>", page("Green tea matcha, new")
    assert "not SearXNG's JSON" in discover(cli, seed, *options).err

    latest = {row["url"]: row for row in list(discoveries.read(home.lake, "candidates"))[:3]}
    signs = [
        (latest[f"{s.url}/"]["usage"] > 0, latest[f"{s.url}/"]["change_rate"])
        for s in (cited, searched)
    ]
    assert signs == [(True, 1), (False, 0)]


def test_a_seed_that_cannot_be_read_is_an_error_and_records_nothing(cli, home, serve):
    seed = serve({"/robots.txt": "User-agent: *\nDisallow: /"})
    assert "robots.txt forbids it" in discover(cli, seed, "--delay", 0, code=1).err
    assert not home.lake.keys("discovery")


@pytest.mark.parametrize(
    ("options", "error"),
    [
        (("--budget", 0), "Give 2 to 10,000 requests"),
        (("--delay", "nan"), "delay"),
        (("--topic", "the"), "no word to look for"),
        (("--allow", "everything"), "a network such as"),
        (("ftp://127.0.0.1/",), "is not an http(s) URL"),
    ],
)
def test_bad_input_is_refused_before_any_request(cli, serve, options, error):
    seed = serve()
    assert error in discover(cli, seed, *options, code=1).err
    assert not seed.visits


def test_too_many_requests_is_not_called_a_bot_wall(cli, serve):
    busy, seed = serve({"/": Reply(status=429, headers={"Retry-After": "3600"})}), serve()
    seed.pages = {"/": page("Green tea")}
    said = cli("discover", busy.url, seed.url, "--topic", "green tea", "--delay", 0).err
    assert f"{busy.url}/ was not read: HTTP 429" in said


def test_one_slow_name_lookup_does_not_hold_up_other_sites(cli, serve, at_start_up, tmp_path):
    at_start_up(f"""
import pathlib, socket, threading
both = threading.Barrier(2, timeout=20)
def look_up(name):
    if name.endswith(".test"):
        both.wait()
        pathlib.Path({str(tmp_path)!r}, name).touch()
    return "127.0.0.1"
socket.gethostbyname = look_up
""")
    seed = serve()
    others = [f"http://{name}.test:{seed.server_port}/" for name in "ab"]
    seed.pages = {"/": page("Green tea", *others)}
    discover(cli, seed, "--delay", 0)
    assert sorted(path.name for path in tmp_path.glob("*.test")) == ["a.test", "b.test"]
