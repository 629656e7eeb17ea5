import pytest
from selectolax.lexbor import LexborHTMLParser

from pricelake.spiders.extraction.listing.page_size import larger_page_size

URL = "https://shop.example/mugs"
OPTIONS = '<option value="12">12</option><option>36</option><option value="all">All</option>'


@pytest.mark.parametrize(
    ("html", "pair"),
    [
        ('<a href="?limit=48">48</a><a href="/mugs?sort=name&amp;limit=96">96</a>', "limit=96"),
        (f'<select name="per_page">{OPTIONS}</select>', "per_page=36"),
        (f'<select data-role="limiter">{OPTIONS}</select>', "product_list_limit=36"),
        (f'<select><option value="{URL}?limit=100">100</option></select>', "limit=100"),
        ('<script>var prestashop = {"cart": {}};</script>', "resultsPerPage=36"),
        ('<a href="?sz=60">60</a><a href="?sz=999">All</a>', "sz=60"),
        ('<a href="?limit=12">12</a><a href="/blog?limit=96">News</a>', None),
        (f'<select name="quantity">{OPTIONS}</select><a href="?size=42">42</a>', None),
        ('<select name><option value></option></select><a href="http://[?limit=50">x</a>', None),
    ],
)
def test_the_largest_page_size_on_offer(html, pair):
    assert larger_page_size(LexborHTMLParser(html), URL, 12) == pair
