from urllib.parse import parse_qsl, urlsplit

import pytest

from pricelake.core.errors import PricelakeError
from pricelake.lake import catalogue, watchlist
from pricelake.spiders.add_site import add_site
from pricelake.spiders.crawl import crawl
from pricelake.spiders.frontier.routes import MAX_RESULT_PAGES
from tests.shop_server import ShopServer, listing, product, publish, write_site

READER = """
from pricelake import Reader

class Bazaar(Reader):
    name, confined = "bazaar", True

    def claims(self, reply):
        return True

    def read(self, reply):
        return None

    def search_url(self, start_url, query):
        return f"{start_url}search?q={query}"
"""


def bazaar(path):
    """Every search goes on for ever."""
    if not path.startswith("/search"):
        return product(f"Lamp {path}")
    asked = dict(parse_qsl(urlsplit(path).query))
    words, page = asked["q"], int(asked.get("page", 1))
    cards = [(f"/p/{words}{n}", f"Lamp {words} {n}", "19.99") for n in range(3)]
    return listing(*cards, next_url=f"/search?page={page + 1}&q={words}", also=["/deals"])


def test_a_marketplace_crawl_keeps_to_its_searches_and_their_items(home):
    (home.path / "readers").mkdir()
    (home.path / "readers" / "bazaar.py").write_text(READER)
    with ShopServer(otherwise=bazaar) as shop:
        shop.pages["/robots.txt"] = f"Sitemap: {shop.url}/everything.xml"
        added = add_site(home, shop.url, delay=0, queries=["red"])
        with added.path.open("a") as file:
            file.write("refresh: {details_days: 3650}")
        publish(home, crawl(home, added.name))
        shop.visits.clear()
        watchlist.add(home.lake, watchlist.Watch(target="blue", kind="words", query="blue"))
        manifest = catalogue.find(home.lake, crawl(home, added.name)).manifest

    others = sorted(path for path in shop.paths if not path.startswith("/search"))
    assert others == [
        *(f"/p/{word}{n}" for word in ("blue", "red") for n in range(3)),
        "/robots.txt",
    ]
    assert len(shop.paths) - len(others) == 2 * MAX_RESULT_PAGES
    assert (manifest.complete, manifest.whole) == (False, False)
    assert f"a listing was left after {MAX_RESULT_PAGES} pages (2 times)" in manifest.notes
    assert sum("bazaar" in note for note in manifest.notes) == 1


def test_queries_need_a_reader_or_a_search_form(home):
    with ShopServer({"/": listing()}) as shop:
        with pytest.raises(PricelakeError, match="has no search form"):
            add_site(home, shop.url, queries=["red"], delay=0)
        assert not list(home.sites.iterdir())
        with pytest.raises(PricelakeError, match="No reader knows how to search"):
            crawl(home, write_site(home, shop.url, queries=["red"]))
    assert shop.paths == ["/robots.txt", "/"]
