"""A site's headers, cookies and proxy, between real shops and a real proxy on loopback."""

import io
import logging
import shutil
import socket
from base64 import b64encode
from decimal import Decimal
from pathlib import Path
from urllib.parse import quote

import pyarrow.parquet as pq
import pytest

from pricelake import pipeline
from pricelake.config.site_files import load_site
from pricelake.core.errors import PricelakeError
from pricelake.lake import catalogue, running_crawls
from pricelake.lake.batch_writer import BatchWriter
from pricelake.lake.home import Home
from pricelake.spiders.crawl import crawl, fetch, open_crawl
from tests.proxy_server import ProxyServer, tls_for
from tests.shop_server import Reply, ShopServer, links, product, publish, redirect, rows, write_site

EXAMPLE = Path(__file__).parents[2] / "examples/requests/shop.yaml"
TOKEN = "tk_9f/Zq+71xA"
LOGIN = "ann:0pen-sesame"
# As on a machine that is meant to use its proxy. No lookup leaves the machine.
NO_DNS = """
import socket
def resolve(name):
    if name not in ("127.0.0.1", "inner.example"):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
    return "127.0.0.1"
socket.gethostbyname = resolve
"""


def run(home, url, **keys):
    return catalogue.find(home.lake, crawl(home, write_site(home, url, **keys))).manifest


def prices(home, manifest):
    return [row["price"] for row in rows(home, manifest.batch_id, "observations")]


def lake_text(home):
    files = {key: home.lake.read(key) for key in home.lake.keys("")}
    assert any("replies" in key for key in files)
    return "".join(
        str(pq.read_table(io.BytesIO(data)).to_pylist() if key.endswith(".parquet") else data)
        for key, data in files.items()
    )


def test_the_example_goes_through_a_tunnel_and_leaves_no_secret(
    home, tmp_path, monkeypatch, caplog
):
    caplog.set_level(logging.INFO)
    echo = f"<p>Bearer {TOKEN}</p><a href='/a?k={quote(TOKEN, safe='')}'>{TOKEN}</a></body>"
    headers = {"ETag": TOKEN, "Set-Cookie": f"token={TOKEN}"}
    pages = {
        "/": links("/a", "http://shop.example/b", "/c"),
        "/a": Reply(product(f"Jug {TOKEN}").replace("</body>", echo), headers=headers),
        "/b": product("Cup"),
        "/c": redirect(f"/d?k={TOKEN}"),
        f"/d?k={TOKEN}": product("Pan"),
    }
    tls = tls_for("shop.example", pem := tmp_path / "shop.pem")
    with (
        ShopServer(pages, tls=tls) as shop,
        ProxyServer({"shop.example": shop}, LOGIN) as proxy,
    ):
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        monkeypatch.setenv("SHOP_TOKEN", f"Bearer {TOKEN}")
        monkeypatch.setenv("COMPANY_PROXY", proxy.url)
        (home.sites / "shop.yaml").write_text(EXAMPLE.read_text() + "throttle: {delay: 0}")
        manifest = catalogue.find(home.lake, crawl(home, "shop")).manifest

    assert prices(home, manifest) == [Decimal("19.99")] * 3
    assert set(proxy.targets) == {"shop.example:443"}  # Also for the link to http.
    assert "/robots.txt" in shop.paths
    wanted = {"Store": "berlin", "Authorization": f"Bearer {TOKEN}", "Cookie": "currency=EUR"}
    wanted["Accept-Language"] = "de-DE,de;q=0.9"
    for visit in shop.visits:
        assert wanted.items() <= visit.headers.items()
        assert "Proxy-Authorization" not in visit.headers
    assert manifest.counts["gone"] == 1  # sitemap.xml, and not the link whose secret was masked.
    left = lake_text(home) + caplog.text
    assert "_secret_" in left
    for secret in ("71xA", "sesame", b64encode(LOGIN.encode()).decode(), proxy.address):
        assert secret not in left


@pytest.mark.parametrize("trusted", [False, True])
def test_tls_is_verified_in_a_tunnel(home, tmp_path, monkeypatch, trusted):
    tls = tls_for("other.example" if trusted else "shop.example", pem := tmp_path / "shop.pem")
    if trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    with ShopServer(tls=tls) as shop, ProxyServer({"shop.example": shop}) as proxy:
        assert run(home, "https://shop.example/", proxy=proxy.url).error
    assert proxy.targets
    assert shop.paths == []


def test_headers_and_cookies_stay_with_the_sites_hosts(home):
    keys = {"headers": {"Store": "berlin", "User-Agent": "Acme/1"}, "cookies": {"currency": "EUR"}}
    with ShopServer() as shop, ShopServer() as outlet, ShopServer({"/": product("x")}) as other:
        shop.pages = {"/": redirect(f"{outlet.url}/a")}
        outlet.pages = {"/a": product("a")}
        hosts = [outlet.url.removeprefix("http://")]
        write_site(home, shop.url, hosts=hosts, **keys)
        fetch(home, load_site(home, "shop"), other.url)
        assert prices(home, run(home, shop.url, hosts=hosts, **keys))

    for visit in shop.visits + outlet.visits:
        assert (visit.headers["Store"], visit.headers["Cookie"]) == ("berlin", "currency=EUR")
        assert visit.headers["User-Agent"].startswith("Acme/1 pricelake/")
        assert "Accept-Language" not in visit.headers
    assert other.paths == ["/robots.txt", "/"]
    assert not any({"Store", "Cookie"} & visit.headers.keys() for visit in other.visits)


def test_a_flow_keeps_its_session_and_the_site_files_cookie(home):
    pages = {
        "/1": Reply(links(), headers={"Set-Cookie": "currency=USD"}),
        "/2": Reply(links(), headers={"Set-Cookie": "session=7"}),
        "/a": product("a"),
    }
    flow = [{"get": "/1"}, {"get": "/2"}, {"get": "/a"}, {"read": "page"}]
    keys = {"cookies": {"currency": "EUR"}, "headers": {"accept-language": "fr"}, "locale": "de"}
    with ShopServer(pages) as shop:
        manifest = run(home, shop.url, flow=flow, **keys)
    assert shop.visits[-1].headers["Cookie"] == "currency=EUR; session=7"
    assert shop.visits[-1].headers["Accept-Language"] == "fr"
    assert any("tried to change the cookie `currency`" in note for note in manifest.notes)


def test_a_short_value_from_the_environment_changes_no_price(home, monkeypatch):
    monkeypatch.setenv("JAR", "currency=EUR; store=1299")
    with ShopServer({"/": product("a", "1299")}) as shop:
        manifest = run(home, shop.url, headers={"Cookie": {"env": "JAR"}})
    [row] = rows(home, manifest.batch_id, "observations")
    assert (row["price"], row["currency"]) == (1299, "EUR")
    assert shop.visits[-1].headers["Cookie"] == "currency=EUR; store=1299"


@pytest.mark.parametrize(
    ("key", "value", "told"),
    [
        ("headers", "", "header `a` of shop has no value. Set the environment variable V"),
        ("headers", "hush\r\nX: y", "one line"),
        ("cookies", "hush; b=c", "no `;`"),
        ("proxy", "socks5://ann:hush@127.0.0.1:1", "begins with http://"),
    ],
)
def test_a_missing_or_unusable_secret_sends_nothing(home, monkeypatch, key, value, told):
    monkeypatch.setenv("V", value)
    with ShopServer() as shop, pytest.raises(PricelakeError, match=told) as error:
        run(home, shop.url, **{key: {"env": "V"} if key == "proxy" else {"a": {"env": "V"}}})
    assert "hush" not in str(error.value)
    assert shop.paths == []


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("fault", ["cannot be reached", "answered HTTP 407", "refused to pass"])
def test_a_proxys_fault_fails_the_crawl_and_nothing_goes_round_it(home, scheme, fault):
    denied = ("",) if "refused" in fault else ()
    with (
        ShopServer({"/": product("a")}) as shop,
        ProxyServer({"127.0.0.1": shop}, LOGIN, denied) as proxy,
        socket.socket() as deaf,
    ):
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}" if "reached" in fault else proxy.address
        login = "ann:wrong-sesame" if "407" in fault else LOGIN
        url = shop.url.replace("http", scheme)
        manifest = run(home, url, proxy=f"http://{login}@{address}")
    assert f"the proxy {address} {fault}" in manifest.error
    assert "sesame" not in manifest.model_dump_json()
    assert (manifest.blocked, manifest.counts.get("gone"), shop.paths) == (None, None, [])


def test_a_proxy_that_stops_serving_midway_fails_the_crawl(home):
    def lock_out(path):
        proxy.login = "changed" if path == "/" else None
        return links("/a", "/b") if path == "/" else None

    with ShopServer({}, lock_out) as shop, ProxyServer({"127.0.0.1": shop}) as proxy:
        manifest = run(home, shop.url, proxy=proxy.url)
    assert "407" in manifest.error
    assert (manifest.blocked, manifest.counts.get("gone")) == (None, None)


@pytest.mark.parametrize("whose", ["shop", "proxy", "proxy, midway"])
def test_only_the_shops_404_is_gone(home, whose):
    """This proxy does not say which replies are its own."""

    def pass_on(url):
        is_down = whose == "proxy" or (whose != "shop" and len(proxy.visits) > 2)
        return Reply("No route", 404) if is_down else pages.get(url.removeprefix(shop))

    shop, pages = "http://shop.example", {"/": links(), "/a": product("a")}
    with ShopServer(otherwise=pass_on) as proxy:
        keys = {"pages": [f"{shop}/{name}" for name in "abc"], "proxy": proxy.url}
        manifest = run(home, shop, throttle={"delay": 0, "concurrency": 1}, **keys)
    assert manifest.counts.get("gone") == (2 if whose == "shop" else None)
    if whose == "shop":
        assert len(proxy.visits) == 5  # One more than without a proxy.
    else:
        assert "so it may not reach the shop" in str(manifest.notes)


def test_a_value_too_short_to_mask_reaches_no_log_or_lake(home, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("PIN", pin := "zq~7x")
    keys = {"headers": {"X-Pin": {"env": "PIN"}}, "cookies": {"pin": {"env": "PIN"}}}
    shutil.copytree(EXAMPLE.parents[1] / "spiders", home.spiders, dirs_exist_ok=True)
    loud = {"spider": "corner", "scrapy_settings": {"LOG_LEVEL": "DEBUG", "COOKIES_DEBUG": True}}
    start = f"<div class=products>{links('/a', '/b', '/c')}</div>"
    pages = {"/": Reply(start, headers={"Set-Cookie": "pin=other"}), "/b": redirect("/a")}
    pages["/a"] = product("a").replace("</h1>", "</h1><p class=price>19.99 €</p>")
    with ShopServer(pages | {"/c": Reply(status=400)}) as shop:
        assert prices(home, run(home, shop.url, **keys))
        assert prices(home, run(home, shop.url, **keys, **loud))
    assert {visit.headers["X-Pin"] for visit in shop.visits} == {pin}
    assert "Crawled (200)" in caplog.text
    assert pin not in lake_text(home) + caplog.text


def test_the_setting_is_for_all_sites_and_no_variable_is(home, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    rates = "date,base,quote,rate\n2025-03-14,EUR,USD,1.0889"
    with (
        ShopServer({"/": product("a"), "/rates.csv": rates}) as shop,
        ProxyServer({"127.0.0.1": shop}, LOGIN) as proxy,
    ):
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        assert prices(home, run(home, shop.url))
        assert "HTTP_PROXY is not used" in caplog.text
        (home.path / "settings.yaml").write_text("proxy: {env: HTTP_PROXY}")
        home = Home(home.path)
        assert prices(home, run(home, shop.url, proxy="direct"))
        assert proxy.targets == []
        shop.visits.clear()
        assert prices(home, run(home, shop.url))
        assert pipeline.load_rates(home, f"{shop.url}/rates.csv") == 1
        assert pipeline.discover(home, seeds=[shop.url], topic="a shop", budget=3, delay=0)
        assert proxy.targets == [shop.url + path for path in shop.paths]
        proxy.login = "changed"
        with pytest.raises(PricelakeError, match=r"through the proxy of settings\.yaml.*407"):
            pipeline.load_rates(home, f"{shop.url}/rates.csv")
        with pytest.raises(PricelakeError, match="407"):
            pipeline.discover(home, seeds=[shop.url], topic="a shop", budget=3, delay=0)


@pytest.mark.slow
def test_the_address_guard_holds_behind_a_proxy(home, at_start_up):
    at_start_up(NO_DNS)
    with ShopServer({"/": product("a")}) as shop, ShopServer({"/rules": ""}) as other:
        inner = {
            other.url.removeprefix("http://"): "private address",
            "inner.example": "private address",
            "wiki": "not a public name",
            "db.internal": "not a public name",
        }
        hosts = {name.partition(":")[0]: other for name in (*inner, "cdn.example")}
        with ProxyServer(hosts | {"shop.example": shop}) as proxy:
            keys = {"proxy": proxy.url, "headers": {"Store": "berlin"}, "cookies": {"a": "b"}}
            for host, why in inner.items():
                shop.pages["/robots.txt"] = redirect(f"http://{host}/rules")
                assert why in run(home, "http://shop.example/", **keys).error
            assert other.paths == []
            shop.pages["/robots.txt"] = redirect("http://cdn.example/rules")
            assert prices(home, run(home, "http://shop.example/", **keys))
    [visit] = other.visits
    assert not {"Store", "Cookie"} & visit.headers.keys()


def test_no_reply_is_carried_over_a_change_of_cookies(home):
    def serve(path):
        asked = shop.visits[-1].headers
        if path != "/a":
            return None
        if "If-None-Match" in asked:
            return Reply(status=304)
        return Reply(product("a", asked["Cookie"][-2:]), headers={"ETag": '"same"'})

    seen = []
    with ShopServer({}, serve) as shop:
        for store in ("11", "11", "12", "11"):
            keys = {"pages": [f"{shop.url}/a"], "refresh": {"details_days": 3650}}
            manifest = run(home, shop.url, cookies={"store": store}, **keys)
            publish(home, manifest.batch_id)
            seen.append((*prices(home, manifest), "If-None-Match" in shop.visits[-1].headers))
    assert seen == [(11, False), (11, True), (12, False), (11, False)]


def test_a_change_makes_a_walk_and_resumes_no_earlier_crawl(home):
    def job_with(store):
        write_site(home, "http://shop.example/", headers={"Store": store})
        with open_crawl(home, "shop", full=False) as job:
            return job

    first = job_with("a")
    writer = BatchWriter(home.lake, first.site)
    facts = {"kind": "crawl", "scope": "site", "whole": True, "complete": True}
    writer.commit(**facts, request_digest=first.request_options.digest)
    publish(home, writer.batch_id)
    same, changed = job_with("a"), job_with("b")
    assert (same.full, same.unfinished) == (False, [first.batch_id])
    assert (changed.full, changed.unfinished) == (True, [])
    assert running_crawls.latest(home.lake)["shop"].progress == ""


def digest(home, **keys):
    write_site(home, "http://shop.example/", **keys)
    with open_crawl(home, "shop", full=False) as job:
        return job.request_options.digest


@pytest.mark.parametrize(
    ("secret", "is_short"), [("1234", True), ("Bearer-of-the-PIN 1234", True), (TOKEN * 2, False)]
)
def test_a_short_secret_cannot_be_guessed_from_the_lake(
    home, tmp_path, monkeypatch, secret, is_short
):
    keys, guesser = {"headers": {"X-Pin": {"env": "PIN"}}}, Home(tmp_path / "guesser").make()
    monkeypatch.setenv("PIN", secret)
    stored = digest(home, **keys)
    assert digest(home, **keys) == stored
    assert (digest(guesser, **keys) != stored) == is_short
    monkeypatch.setenv("PIN", secret + "5")
    assert digest(home, **keys) != stored
    monkeypatch.setenv("PRICELAKE_DIGEST_KEY", "of all workers")
    assert digest(home, **keys) == digest(guesser, **keys)


def test_another_login_to_the_proxy_is_a_change(home):
    logins = ("ann-de:sesame", "ann-fr:sesame", "ann-de:sesame")
    german, french, again = (digest(home, proxy=f"http://{one}@127.0.0.1:1") for one in logins)
    assert german == again != french


def test_add_takes_all_three(home, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("TOKEN", TOKEN)
    with (
        ShopServer({"/": product("a")}) as shop,
        ProxyServer({"shop.example": shop}, LOGIN) as proxy,
    ):
        words = ["add", "http://shop.example/", "--name", "shop", "--delay", 0]
        words += ["--header", "Store: 007", "--header", "X-Key: {env:TOKEN}"]
        words += ["--cookie", "a=b=c; d=e", "--proxy", proxy.url]
        assert "cannot set --header" in cli(*words, "--role", "admin", code=1).err
        assert proxy.targets == []
        told = cli(*words, "--preview", preview := tmp_path / "preview.json") + cli(*words)
        assert "Leave out --header and --cookie and --proxy" in cli(*words, code=1).err
        assert prices(home, catalogue.find(home.lake, crawl(home, "shop")).manifest)
    wanted = {"Store": "007", "X-Key": TOKEN, "Cookie": "a=b=c; d=e"}
    assert all(wanted.items() <= visit.headers.items() for visit in shop.visits)
    assert "sesame" not in f"{told}{preview.read_text()}"
    assert TOKEN not in (home.sites / "shop.yaml").read_text()
    assert "hush" not in cli("add", shop.url, "--cookie", "hush", code=2).err


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="It needs chromium on PATH")
def test_a_rendered_page_and_what_it_asks_for(home, monkeypatch):
    monkeypatch.setenv("SESSION", TOKEN)
    script = """<html><body><script>
        document.body.append(document.cookie, navigator.language);
        document.cookie = "store=other";
        fetch("%s/track").catch(() => {});
        fetch("/api", {headers: {Store: "other"}}).then(reply => reply.text())
            .then(text => document.body.insertAdjacentHTML("beforeend", text));
        </script></body></html>"""
    keys = {"headers": {"Store": "berlin"}, "locale": "de_AT", "render": True}
    keys["cookies"] = {"store": "berlin", "session": {"env": "SESSION"}}
    with ShopServer() as shop, ShopServer() as other, ProxyServer({"127.0.0.1": shop}) as proxy:
        shop.pages = {"/a": script % other.url, "/api": product("a")}
        manifest = run(home, shop.url, pages=[f"{shop.url}/a"], proxy=proxy.url, **keys)
    assert prices(home, manifest) == [Decimal("19.99")]
    assert proxy.targets == [shop.url + path for path in ("/robots.txt", "/a", "/api")]
    for visit in shop.visits:
        assert visit.headers["Store"] == "berlin"
        assert visit.headers["Cookie"] == f"store=berlin; session={TOKEN}"
        assert visit.headers["Accept-Language"].startswith("de-AT")
    assert other.paths == []
    assert "store=berlin; session=_secret_de-AT" in lake_text(home)
    assert "71xA" not in lake_text(home)
