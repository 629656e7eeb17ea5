"""How the URL classes spend a crawl's requests."""

from pricelake.config.sites import Site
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
