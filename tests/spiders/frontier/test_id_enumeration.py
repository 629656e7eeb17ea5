from scrapy import Request

from pricelake.config.sites import Site
from pricelake.spiders.frontier import id_enumeration
from pricelake.spiders.frontier.queue import Frontier, QueuedPage
from pricelake.spiders.frontier.visit import Visit
from pricelake.spiders.status import CrawlStatus
from pricelake.spiders.urls.classes import UrlClasses
from pricelake.spiders.urls.links import Links

SHOP = "https://shop.example"


def test_a_series_outlasts_any_number_of_names_with_a_digit(monkeypatch):
    monkeypatch.setattr(id_enumeration, "MAX_SERIES", 10)
    links, frontier = Links(Site(name="shop", start_urls=[SHOP])), Frontier(UrlClasses())
    counter = id_enumeration.IdEnumeration(links, frontier, CrawlStatus(), [])
    names = [f"{SHOP}/{'a' * length}-5-litres" for length in range(1, 50)]
    for url in [*names, *(f"{SHOP}/item/{number}" for number in range(1, 10)), *names]:
        page = QueuedPage(links.key(url), url, "linked", 0, None)
        visit = Visit(Request(url, meta={"page": page}), None, "product", None)
        counter.visited(visit, known=False)
    counter.begin(throughout=False)
    assert frontier.pop().url == f"{SHOP}/item/10"
