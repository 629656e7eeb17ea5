"""`add` on a shop that has moved. Made-up names lead to loopback, which may pass for public."""

import json

import pytest

from pricelake.config.site_files import load_site, site_files
from tests.shop_server import ShopServer, links, product, redirect, write_site

ON_LOOPBACK = "import socket; socket.gethostbyname = lambda name: '127.0.0.1'"
AS_PUBLIC = f"{ON_LOOPBACK}; import ipaddress; ipaddress.IPv4Address.is_global = True"
FORM = '<form action="/search"><input type="search" name="q"><button>Search</button></form>'


@pytest.fixture
def shops(at_start_up):
    at_start_up(AS_PUBLIC)
    start = links("/en/p/kettle").replace("</body>", f"{FORM}</body>")
    pages = {"/en/": start, "/en/p/kettle": product("Kettle")}
    pages["/search?q=kettle"] = product("Kettle")
    with ShopServer() as old, ShopServer(pages) as new:
        old.url = f"http://old.test:{old.server_port}"
        new.url = f"http://www.new.test:{new.server_port}"
        old.pages["/"] = redirect(f"{new.url}/en/?utm_source=old")
        yield old, new


@pytest.mark.parametrize("options", [(), ("--query", "kettle")])
def test_the_shop_is_added_where_it_really_is(home, cli, shops, options):
    old, new = shops
    out = cli("add", old.url, "--delay=0", *options).out
    assert f"old.test:{old.server_port} redirects to {new.url}/en/, so the site starts" in out
    site = load_site(home, f"new-test-{new.server_port}")
    assert (site.start_urls, site.currency) == ([f"{new.url}/en/"], "EUR")
    assert site.named_public_hosts == site.named_hosts == {f"www.new.test:{new.server_port}"}


def test_a_preview_says_so_too(home, cli, shops, tmp_path):
    old, new = shops
    cli("add", old.url, "--delay=0", "--name=mine", "--role=admin", "--preview", tmp_path / "p")
    found = json.loads((tmp_path / "p").read_text())
    assert (found["name"], site_files(home)) == ("mine", {})
    assert new.url in found["redirect"]
    assert "public_hosts" in found["site_file"]


@pytest.mark.parametrize("host", ["www.new.test", "127.0.0.1"])
@pytest.mark.parametrize("options", [(), ("--role=admin",)])
def test_it_is_not_followed_to_a_private_address(home, cli, shops, at_start_up, host, options):
    old, new = shops
    at_start_up(ON_LOOPBACK)
    old.pages["/"] = redirect(f"http://{host}:{new.server_port}/en/")
    told = cli("add", old.url, "--delay=0", *options, code=1).err
    assert "has the private address 127.0.0.1.\n" in told
    assert (new.paths, site_files(home)) == ([], {})


@pytest.mark.parametrize("option", [("--header", "Key: hush"), ("--cookie", "store=hush")])
def test_headers_and_cookies_stay_with_the_host_that_was_named(home, cli, shops, option):
    old, new = shops
    old.pages["/robots.txt"] = redirect(f"{new.url}/robots.txt")
    told = cli("add", old.url, "--delay=0", *option, code=1).err
    assert f"add it by its own URL: {new.url}/en/" in told
    assert (new.paths, site_files(home)) == (["/robots.txt"], {})
    assert ("hush" in str(old.visits), "hush" in str(new.visits)) == (True, False)


def test_it_does_not_add_to_a_site_that_is_there(home, cli, shops):
    old, new = shops
    write_site(home, f"{new.url}/de/")
    assert "already the site shop" in cli("add", old.url, "--delay=0", code=1).err
    assert (new.paths, load_site(home, "shop").start_urls) == ([], [f"{new.url}/de/"])


def test_a_login_or_a_circle_is_no_shop(home, cli, shops):
    old, new = shops
    new.pages["/en/"] = links()
    assert "No offer was found there" in cli("add", old.url, "--delay=0", code=1).err
    new.pages["/en/"] = redirect(f"{old.url}/")
    assert "from host to host" in cli("add", old.url, "--delay=0", code=1).err
    assert site_files(home) == {}


def test_a_link_that_leaves_the_shop_is_no_move(home, cli, shops):
    old, new = shops
    old.pages = {"/": links("/p/a", "/p/b"), "/p/a": redirect(f"{new.url}/en/p/kettle")}
    old.pages["/p/b"] = product("Toaster")
    assert "redirects" not in cli("add", old.url, "--delay=0", "--name=old").out
    assert (load_site(home, "old").start_urls, new.paths) == ([f"{old.url}/"], [])
