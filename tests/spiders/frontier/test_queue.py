"""How the URL classes spend a crawl's requests."""

from random import Random

import pytest
from selectolax.lexbor import LexborHTMLParser

from pricelake.config.sites import Site
from pricelake.spiders.frontier import queue
from pricelake.spiders.frontier.history.known_pages import History
from pricelake.spiders.frontier.queue import Frontier
from pricelake.spiders.frontier.routes import Refresh, Walk
from pricelake.spiders.status import CrawlStatus
from pricelake.spiders.urls.classes import UrlClasses
from pricelake.spiders.urls.links import Links

SITE = Site(name="shop", start_urls=["https://shop.example/"])


def test_the_queue_turns_to_products_once_the_crawl_has_learned_their_form():
    links, frontier = Links(SITE), Frontier(UrlClasses())
    for letter in "abcdefghijklmnopqrst":
        for folder in ("tales", "wares"):
            frontier.add(links.link(f"/{folder}/{letter}", SITE.start_urls[0]), "listed")
    order = []
    while page := frontier.pop():
        order.append("product" if "wares" in page.url else "other")
        frontier.learn(page, order[-1], None)
    assert order == ["other", "product"] * 4 + ["product"] * 16 + ["other"] * 16


def test_a_refresh_skips_what_is_surely_other_and_a_walk_does_not():
    def wanted(route_type):
        memory, frontier = History(), Frontier(UrlClasses())
        for n in range(20):
            memory.classes.learn(f"https://shop.example/tales/{n}", "other")
            memory.classes.learn(f"https://shop.example/wares/{n}", "product")
        route = route_type(SITE, Links(SITE), frontier, memory, CrawlStatus())
        for path in ("/tales/99", "/wares/99", "/sale"):
            route.add_listed(path, "https://shop.example/sitemap.xml", None)
        return sorted(page.url.split("/")[3] for page in iter(frontier.pop, None))

    assert (wanted(Refresh), wanted(Walk)) == (["sale", "wares"], ["sale", "tales", "wares"])


@pytest.mark.parametrize("seed", range(5))
def test_to_pass_over_followed_links_early_queues_the_same_pages(seed, monkeypatch):
    monkeypatch.setattr(queue, "MAX_LEADS_AT_HAND", 20)
    random = Random(seed)
    queries = ("", "?page=1", "?page=2", "?page=3&sort=price", "?sort=price")
    paths = [f"/{name}{query}" for name in ("a", "b", "c/d", "cart", "p/1") for query in queries]
    pages = []
    for path in random.choices(paths, k=30):
        links = (
            f'<a href="{href}">{random.choice(("<img>", "More"))}</a>'
            for href in random.choices(paths, k=6)
        )
        pages.append((f"https://shop.example{path}", LexborHTMLParser("".join(links))))

    plain, quick, links, spared = Frontier(UrlClasses()), Frontier(UrlClasses()), Links(SITE), 0
    for url, document in pages:
        every = list(Links(SITE).on_page(document, url))
        new = list(links.on_page(document, url, but=quick.followed(url)))
        spared += len(every) - len(new)
        plain.follow(every, url, 0)
        quick.follow(new, url, 0)
    assert spared
    assert list(quick._db.iterdump()) == list(plain._db.iterdump())
