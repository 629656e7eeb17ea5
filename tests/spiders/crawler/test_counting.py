from lake.sites import Site
from spiders.crawler import counting
from spiders.crawler.frontier import Frontier, Page
from spiders.crawler.links import Links
from spiders.crawler.logbook import Logbook
from spiders.crawler.visit import Visit
from spiders.extraction import Extraction
from spiders.url_classes import UrlClasses

SHOP = "https://shop.example"


def test_a_series_outlasts_any_number_of_names_with_a_digit(monkeypatch):
    monkeypatch.setattr(counting, "MAX_SERIES", 10)
    links, frontier = Links(Site(name="shop", start_urls=[SHOP])), Frontier(UrlClasses())
    counter = counting.Counting(links, frontier, Logbook(print, None), [])
    names = [f"{SHOP}/{'a' * length}-5-litres" for length in range(1, 50)]
    for url in [*names, *(f"{SHOP}/item/{number}" for number in range(1, 10)), *names]:
        page = Page(links.key(url), url, "linked", 0, None)
        visit = Visit(page, url, "product", None, Extraction("product"), None, False)
        counter.visited(visit, known=False)
    counter.begin(throughout=False)
    assert frontier.pop().url == f"{SHOP}/item/10"
