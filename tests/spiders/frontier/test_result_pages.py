import pytest

from pricelake.spiders.extraction import read_reply
from pricelake.spiders.frontier.result_pages import Listings
from tests.shop_server import listing


@pytest.mark.parametrize(
    ("pages", "count", "overlaps"),
    [
        (["abcd", "efgh"], "8 products", False),
        (["abcd", "cdef"], "", True),
        (["abcd", "cdef"], "Showing 1-4 of 8", True),
        (["abcd", "cdef"], "6 Artikel", False),
        (["abcd", "abcd"], "8 results", True),
        (["abcd", "aefg", "ahi"], "", False),
        (["abcd", "abcdefgh"], "", False),
    ],
)
def test_pages_overlap_unless_items_are_pinned_or_the_count_is_met(pages, count, overlaps):
    listings = Listings()
    for number, items in enumerate(pages, start=1):
        url = f"https://shop.example/search?q=pot&page={number}"
        cards = [(f"/p/pot-{item}", f"Teapot {item}", "9.00") for item in items]
        html = listing(*cards, next_url=number < len(pages) and f"?q=pot&page={number + 1}")
        listings.add(url, read_reply(html.replace("</h1>", f"</h1><p>{count}</p>").encode(), url))
    assert any(listings.overlaps()) == overlaps
