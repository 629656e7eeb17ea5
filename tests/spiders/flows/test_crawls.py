"""Flows and rendering through the real crawler, against shops on loopback."""

import json
import os
import shutil

import pytest

from pricelake.core.errors import PricelakeError
from pricelake.lake import catalogue
from pricelake.spiders.crawl import crawl
from pricelake.spiders.flows.search_flow import search_flow
from tests.shop_server import Reply, ShopServer, listing, product, redirect, rows, write_site

FORMS = """<html lang="de"><title>Shop</title>
<form action="/newsletter" method="post"><input type="email" name="email"><button>Subscribe</button></form>
<form action="/search" role="search"><input type="search" name="q"><button>Search</button></form>"""  # noqa: E501


def test_add_writes_a_search_flow_that_can_be_traced(home, cli):
    names = ["Red kettle", "Blue kettle", "Old kettle"]
    pages = {
        "/": FORMS,
        "/search?q=kettle": listing(*((f"/p/{n}", name, "9.00") for n, name in enumerate(names))),
        **{f"/p/{n}": product(name, "9.00") for n, name in enumerate(names)},
    }
    with ShopServer(pages) as shop:
        added = cli("add", shop.url, "--name", "shop", "--delay", 0, "--query", "kettle")
        traced = cli("trace", "shop", "--max-pages", 4)
    assert "Red kettle" in added.out
    assert f"line 12, submit: GET {shop.url}/search?q=kettle: HTTP 200" in traced.err
    assert "stopped at max_pages, 4 requests" in traced.out
    assert "/newsletter" not in shop.paths
    assert not catalogue.read(home.lake)


def test_the_written_selector_tells_forms_with_one_field_name_apart():
    other = '<form action="/join" method="post"><input name="q"><input type="password"></form>'
    assert """'form:has([name="q"])[action="/search"]'""" in search_flow(other + FORMS, "http://a/")


def test_cookies_are_carried_and_the_middlewares_still_apply(home, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "key-0123456789")
    with ShopServer() as other, ShopServer() as shop:
        shop.pages = {
            "/robots.txt": "User-agent: *\nDisallow: /p/2",
            "/in?key=key-0123456789": Reply(
                status=302, headers={"Location": "/list", "Set-Cookie": "member=1"}
            ),
            "/list": listing(*((f"/p/{n}", f"Saw {n}", "5.00") for n in (1, 2, 3))),
            "/p/1": [Reply(status=503), product("Saw 1")],
            "/away": redirect(f"{other.url}/?key=key-0123456789"),
        }
        flow = [{"get": "/in?key={$key}"}, {"read": "products"}, {"get": "/away"}]
        write_site(home, shop.url, flow=flow, secrets={"key": {"env": "SHOP_KEY"}})
        batch_id = crawl(home, "shop")
    assert shop.paths[2:] == ["/list", "/p/1", "/p/1", "/p/3", "/away"]
    assert {visit.headers["Cookie"] for visit in shop.visits[2:]} == {"member=1"}
    assert not other.visits
    manifest = catalogue.find(home.lake, batch_id).manifest
    assert "it leads to another host" in manifest.error
    assert "0123456789" not in repr([manifest, rows(home, batch_id, "fetches")])


def test_what_is_lacking_is_named_before_any_request(home, monkeypatch):
    write_site(home, "http://127.0.0.1:1/", flow=[{"get": "/"}], secrets={"k": {"env": "NO_KEY"}})
    with pytest.raises(PricelakeError, match="Set the environment variable NO_KEY"):
        crawl(home, "shop")
    write_site(home, "http://127.0.0.1:1/", render=True)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(PricelakeError, match="needs a browser"):
        crawl(home, "shop")
    monkeypatch.setattr("pricelake.spiders.middlewares.browser.find_spec", lambda name: None)
    with pytest.raises(PricelakeError, match="needs the `render` extra"):
        crawl(home, "shop")


APP = """
const other = %s;
fetch(other + "/fetch").catch(() => {});
fetch("/hop").catch(() => {});
new WebSocket(other.replace("http", "ws") + "/socket");
new Worker(URL.createObjectURL(new Blob([`new WebSocket("${other.replace("http", "ws")}/w")`])));
window.open(other + "/popup");
if (location.pathname == "/") location.href = "/shelf";
else fetch("/api" + location.pathname).then(r => r.text()).then(t => document.body.innerHTML = t);
"""


@pytest.mark.skipif(
    not (shutil.which("chromium") or os.environ.get("CI") or os.environ.get("REQUIRE_CHROMIUM")),
    reason="Chromium is not on PATH",
)
@pytest.mark.parametrize(
    "keys",
    [{}, pytest.param({"flow": [{"follow": "a"}, {"read": "page"}]}, marks=pytest.mark.slow)],
)
def test_a_javascript_only_shop_is_read_and_its_scripts_reach_no_other_host(home, keys):
    shell = '<html><title>Shop</title><body><script src="/app.js"></script></body></html>'
    with ShopServer() as other, ShopServer() as shop:
        script = Reply(APP % json.dumps(other.url), headers={"Content-Type": "text/javascript"})
        shop.pages = {
            **dict.fromkeys(("/", "/shelf", "/p/1"), shell),
            "/app.js": script,
            "/hop": redirect(f"{other.url}/hopped"),
            "/api/shelf": '<a href="/p/1">Säge</a>',
            "/api/p/1": redirect("/api/v2/p/1"),
            "/api/v2/p/1": '<h1>Säge</h1><p class="price">€12.50</p><button>Add to cart</button>',
        }
        write_site(home, shop.url, render=True, **keys)
        batch_id = crawl(home, "shop")
    assert not catalogue.find(home.lake, batch_id).manifest.error
    offers = [(row["name"], row["price"]) for row in rows(home, batch_id, "observations")]
    assert offers == [("Säge", 12.5)]
    assert shop.paths.count("/app.js") == 1
    assert not other.visits


def test_headers_and_cookies_reach_every_page_that_a_step_leads_to(home):
    def saws(*numbers, **more):
        return listing(*((f"/p/{n}", f"Saw {n}", "5.00") for n in numbers), **more)

    pages = {"/a/in": '<a href="/list">Saws</a>', "/list": saws(1, 2, 3, next_url="/list?page=2")}
    pages |= {"/list?page=2": saws(4, 5, 6), "/p/1": redirect("/p/7")}
    pages |= {f"/p/{n}": product(f"Saw {n}", "5.00") for n in range(2, 8)}
    headers = {"X-Store": "north", "cookie": "store=7; tax=a=b", "X-Requested-With": "script"}
    flow = [
        {"get": "/a/in", "headers": headers},
        {"follow": "a"},
        {"pages": "auto", "do": [{"read": "products"}]},
    ]
    with ShopServer(pages) as shop:
        crawl(home, write_site(home, shop.url, flow=flow))
    sent = {visit.path: visit.headers for visit in shop.visits if visit.path != "/robots.txt"}
    assert sent.keys() == pages.keys()
    assert {(h["X-Store"], h["Cookie"]) for h in sent.values()} == {("north", "store=7; tax=a=b")}
    assert [path for path in sent if "X-Requested-With" in sent[path]] == ["/a/in"]
