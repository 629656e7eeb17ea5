import socket

import pytest

from pricelake.config.site_files import load_site
from pricelake.core.errors import PricelakeError
from pricelake.spiders.add_site import BUDGET, add_site
from tests.shop_server import Reply, ShopServer, links, product, redirect


def test_a_url_alone_gives_a_valid_site_file(home):
    start = links(*(f"/page-about-{'x' * n}" for n in range(40)), "/collections/all")
    pages = {
        "/": start.replace('lang="en"', 'lang="de-DE"'),
        "/collections/all": links(*(f"/products/{name}" for name in "abcdef")),
    }
    with ShopServer(pages, lambda path: product(path) if "/products/" in path else links()) as shop:
        added = add_site(home, shop.url.removeprefix("http://"), delay=0)
        with pytest.raises(PricelakeError, match="already exists"):
            add_site(home, shop.url)

    assert added.name == f"127-0-0-1-{shop.server_port}"
    assert (len(added.offers), added.advice) == (3, None)
    site = load_site(home, added.name)
    assert (site.currency, site.locale, site.throttle.delay) == ("EUR", "de_DE", 0)
    assert site.start_urls == [f"{shop.url}/"]
    assert site.max_pages > BUDGET >= len(shop.paths)
    assert not (home.path / "lake").exists()


def test_with_no_offer_it_points_at_selectors(home):
    with ShopServer({"/": links()}) as shop:
        added = add_site(home, shop.url, name="bare", currency="chf", delay=0)
    assert added.offers == []
    assert "selectors" in added.advice
    assert load_site(home, "bare").currency == "CHF"


def test_a_shop_that_cannot_be_crawled_is_not_added(home):
    with ShopServer() as other, ShopServer() as shop, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(PricelakeError, match="refused"):
            add_site(home, f"127.0.0.1:{deaf.getsockname()[1]}", delay=0)
        for reply, cause in [
            (Reply(status=403), "bot wall"),
            (redirect(other.url), "another host"),
        ]:
            shop.pages["/"] = reply
            with pytest.raises(PricelakeError, match=cause):
                add_site(home, shop.url, delay=0)
    assert list(home.sites.iterdir()) == []


@pytest.mark.parametrize(
    ("url", "keys", "cause"),
    [
        ("ftp://127.0.0.1/", {}, "not an http\\(s\\) URL"),
        ("http://me:hunter2@127.0.0.1/", {}, "password"),
        ("127.0.0.1", {"name": "../up"}, "cannot name a site"),
        ("127.0.0.1", {"delay": -1}, "delay"),
    ],
)
def test_bad_input_is_refused_before_any_request(home, monkeypatch, url, keys, cause):
    monkeypatch.delattr("pricelake.spiders.runner.run")
    with pytest.raises(PricelakeError, match=cause) as refusal:
        add_site(home, url, **keys)
    assert "hunter2" not in str(refusal.value)
