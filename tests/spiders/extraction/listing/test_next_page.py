import pytest

from pricelake.spiders.extraction.listing.next_page import next_page
from pricelake.spiders.extraction.page import HtmlPage

HERE = "https://shop.example/mugs?page=2"


@pytest.mark.parametrize(
    ("html", "url"),
    [
        ('<link rel="next" href="?cursor=ab">', "mugs?cursor=ab"),
        ('<a href="?page=1">Zurück</a><a href="?from=40">Nächste Seite »</a>', "mugs?from=40"),
        ('<a href="?from=40">次へ</a>', "mugs?from=40"),
        ('<a href="?from=40" aria-label="Page suivante"><svg/></a>', "mugs?from=40"),
        ('<a href="?from=40"><img alt="Next"></a>', "mugs?from=40"),
        ('<p class="pager"><a href="?page=3">›</a> <a href="?page=9">»</a></p>', "mugs?page=3"),
        ('<a href="?o=0">1</a> <b>2</b> <a href="?o=40">3</a> <a href="?o=60">4</a>', "mugs?o=40"),
        ('<button data-url="/mugs?page=3">Load more</button>', "mugs?page=3"),
        ('<link rel="next" href="/"><a href="?page=3#top">Next</a>', "mugs?page=3"),
    ],
)
def test_finds_the_next_page(html, url):
    assert next_page(HtmlPage(html, HERE)) == f"https://shop.example/{url}"


@pytest.mark.parametrize(
    "html",
    [
        '<p class="pager"><a href="?page=1">1</a> <b>2</b> <a href="#">Next</a></p>',
        '<a class="next disabled" href="?page=3">Next</a>',
        '<a rel="next" href="?page=2">Next</a>',
        '<a rel="next" href="?page=1">Next</a>',
        '<a rel="next" href="https://other.example/?page=3">Next</a>',
        '<a href="javascript:go(3)">Next</a>',
        '<a href="/delivery">Next day delivery</a> <a href="/about">Show more</a>',
        '<a class="carousel-next" href="/slides/2">Next</a>',
        '<p><b class="size">8</b> <a class="size" href="/mugs/9">9</a></p>',
        '<table id="wp-calendar"><tr><td>1</td><td><a href="/day/2">2</a></td></tr></table>',
        '<b>8</b> <a href="/blog/2016/03/09/">9</a>',
        '<b>8</b> <a href="/?m=20160309">9</a>',
    ],
)
def test_a_last_page_has_none(html):
    assert next_page(HtmlPage(html, HERE)) is None


@pytest.mark.parametrize(
    ("here", "href", "is_next"),
    [
        ("?p=55", "?p=55&page=2", True),
        ("?p=55&page=2", "?p=55&page=1", False),
    ],
)
def test_a_listings_id_is_not_its_page_number(here, href, is_next):
    page = HtmlPage(f'<a rel="next" href="/{href}">Next</a>', f"https://shop.example/{here}")
    assert next_page(page) == (f"https://shop.example/{href}" if is_next else None)
