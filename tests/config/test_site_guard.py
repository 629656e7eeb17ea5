"""What a site file from the web pages may say. Names are looked up in a table, and never asked."""

import json
import socket

import pytest

from pricelake.config import site_edits, site_guard
from pricelake.config.flow import Get
from pricelake.config.site_files import read_site
from pricelake.config.sites import Site
from pricelake.core.errors import PricelakeError
from pricelake.lake import catalogue
from pricelake.spiders.crawl import crawl
from tests.shop_server import ShopServer, product

SHOP = {"start_urls": ["https://shop.example/"]}
FLOW = SHOP | {"flow": [{"get": "/all"}, {"read": "page"}]}
STEPS = [{"post": "/login", "fill": {"p": "{$password}"}}]
LOGIN = FLOW | {
    "secrets": {"password": {"env": "SHOP_PASSWORD"}},
    "login": {"steps": STEPS, "lapsed": "#login"},
}


@pytest.fixture
def addresses(monkeypatch):
    table = {"nas.example": "127.0.0.1"}

    def look_up(name, port):
        if name == "unknown.example":
            raise socket.gaierror
        address = table.get(name, "93.184.216.34" if name.endswith(".example") else name)
        return [(None, None, None, "", (address, 0))]

    monkeypatch.setattr(site_guard.socket, "getaddrinfo", look_up)
    return table


@pytest.fixture
def save(home, addresses):
    """Put `old` on disk, and save `new` over it. A refusal must leave the file as it was."""

    def run(old, new, role="editor"):
        path = home.sites / "shop.yaml"
        path.write_text(before := old if isinstance(old, str) else json.dumps(old))
        try:
            site_edits.save(home, path, json.dumps(new), role, site_edits.version_of(before))
        except PricelakeError:
            assert path.read_text() == before
            raise
        return read_site(path)

    return run


@pytest.mark.parametrize("role", ["editor", "admin"])
@pytest.mark.parametrize(
    ("old", "change", "why"),
    [
        (FLOW, {"secrets": {"key": {"env": "OTHER"}}}, "cannot add or change `key`"),
        (LOGIN, {"secrets": {"password": {"env": "OTHER"}}}, "`password`"),
        (LOGIN, {"secrets": {"password": {"env": "SHOP_PASSWORD", "connection": "db"}}}, "`pass"),
        (FLOW, {"functions": {"net": "function($p) { $p }"}}, "cannot add or change `net`"),
        (LOGIN, {"start_urls": ["https://other.example/"]}, "sent to https://other.example"),
        (LOGIN, {"start_urls": ["http://shop.example/"]}, "sent to http://shop.example"),
        (LOGIN, {"start_urls": ["https://shop.example:8443/"]}, "could be sent"),
        (LOGIN, {"hosts": ["other.example"]}, "could be sent"),
        (LOGIN, {"pages": ["https://other.example/1"]}, "could be sent"),
        (LOGIN, {"flow": [{"offer": {"name": "$password"}}]}, "can read the site's secrets"),
        (LOGIN, {"login": {"steps": [{"get": "/?q={$password}"}], "lapsed": "a"}}, "can read"),
        (SHOP, {"spider": "mine"}, "cannot change"),
    ],
)
def test_nobody_names_code_or_a_secret_or_sends_one_elsewhere(save, role, old, change, why):
    with pytest.raises(PricelakeError, match=why):
        save(old, old | change, role)


@pytest.mark.parametrize("call", ["$tidy(.)", "$ tidy(.)", "$Q{}tidy(.)", "(. => $tidy())"])
def test_steps_that_call_python_stay_as_they_are(home, save, call):
    (home.path / "functions").mkdir()
    (home.path / "functions/own.py").write_text("import re\ndef tidy(text):\n    return text\n")
    calling = SHOP | {"flow": [{"if": "a", "then": [{"set": {"x": call}}]}]}
    with pytest.raises(PricelakeError, match="Python function `tidy`"):
        save(FLOW, calling)
    assert save(calling, calling | {"currency": "EUR"}).currency == "EUR"
    assert len(save(calling, FLOW).flow) == 2


def test_all_else_can_be_changed_beside_a_secret(save):
    rest = {
        "start_urls": ["https://shop.example/de/"],
        "queries": ["kettle"],
        "exclude": ["/blog/"],
        "shipping": {"flat": 4, "free_over": 50},
        "throttle": {"delay": 2},
        "refresh": {"budget": 50},
        "fields": {"price": ".price"},
        "schedule": {"every": "6h", "window": "22:00-06:00"},
        "gate": {"price_ratio": [0.4, 3]},
        "tax_rate": 19,
        "render": True,
    }
    site = save("# A line that moves the steps down\n" + json.dumps(LOGIN), LOGIN | rest)
    assert (site.throttle.delay, site.public_hosts) == (2, [])
    assert save(LOGIN, FLOW).secrets == {}


@pytest.mark.parametrize(
    ("model", "key", "setting"),
    [
        (Site, "currency", {"currency": "EUR"}),
        (Get, "headers", {"flow": [{"try": [{"get": "/", "headers": {"A": "b"}}]}]}),
    ],
)
def test_a_key_that_nobody_reviewed_is_locked(save, monkeypatch, model, key, setting):
    monkeypatch.setitem(site_guard.REVIEWED, model, site_guard.REVIEWED[model].replace(key, ""))
    for old, new in ((SHOP, SHOP | setting), (SHOP | setting, SHOP)):
        with pytest.raises(PricelakeError, match="cannot change"):
            save(old, new, "admin")
    with pytest.raises(PricelakeError, match="could be sent"):
        save(SHOP | setting, SHOP | setting | {"hosts": ["other.example"]})
    assert save(SHOP | setting, SHOP | setting | {"max_pages": 9}).max_pages == 9


@pytest.mark.parametrize("host", ["127.0.0.1:81", "[::1]", "2130706433", "0x7f.1", "nas.example"])
@pytest.mark.parametrize("key", ["start_urls", "pages", "bulk_url", "hosts"])
def test_only_an_administrator_adds_a_private_address(save, key, host):
    url = f"http://{host}/"
    new = SHOP | {key: {"bulk_url": url, "hosts": [host]}.get(key, [url])}
    with pytest.raises(PricelakeError, match="only an administrator"):
        save(SHOP, new)
    assert save(SHOP, new, "admin").public_hosts == []
    assert save(new, new | {"max_pages": 9}).public_hosts == []


def test_an_editors_hosts_stay_public_until_an_administrator_says_otherwise(save):
    new = SHOP | {"hosts": ["outlet.example", "unknown.example"]}
    listed = new | {"public_hosts": new["hosts"]}
    assert save(SHOP, new).public_hosts == new["hosts"]
    assert save(listed, new).public_hosts == new["hosts"]
    assert save(listed, new, "admin").public_hosts == []


@pytest.mark.parametrize("host", ["b.example:80", "b.example:8443", "www.shop.example"])
def test_the_list_covers_a_host_with_any_port(save, host):
    new = {"start_urls": [f"https://{host}/"]}
    site = save(SHOP, new)
    assert site.named_public_hosts == {host}
    assert save(new | {"public_hosts": site.public_hosts}, new).named_public_hosts == {host}


def test_an_editors_url_list_makes_sites_that_stay_public(home, cli, addresses, tmp_path):
    path = tmp_path / "list.csv"
    path.write_text("sku,url\nA,https://b.example/1\nB,http://nas.example/2")
    ran = cli("track", "--role=editor", "--no-build", "--file", path)
    assert "line 3: nas.example is a private address" in ran.err
    [site] = map(read_site, home.sites.iterdir())
    assert (site.pages, site.public_hosts) == (["https://b.example/1"], ["b.example"])


def test_a_name_that_turns_private_later_is_neither_probed_nor_crawled(home, cli, monkeypatch):
    monkeypatch.setattr(site_guard, "_is_private", lambda host: False)  # As it was at first.
    with ShopServer({"/": product("Kettle")}) as shop:
        url, path = f"http://localhost:{shop.server_port}/", home.sites / "shop.yaml"
        assert "out of `public_hosts`" in cli("add", url, "--role=editor", code=1).err
        site_edits.save(home, path, f"start_urls: [{url}]", "editor", None)
        assert (
            "out of `public_hosts`" in catalogue.find(home.lake, crawl(home, "shop")).manifest.error
        )
        assert shop.paths == []


def test_a_file_with_a_mistake_can_be_fixed_and_keeps_what_it_had(save):
    own = LOGIN | {"start_urls": ["http://nas.example/"]}
    assert save(own | {"currency": "EURO", "shedule": 1}, own).secrets
    with pytest.raises(PricelakeError, match="only an administrator"):
        save("start_urls: [http://nas.example/", {"start_urls": ["http://nas.example/"]})
