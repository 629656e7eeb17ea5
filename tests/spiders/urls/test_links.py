import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from pricelake.config.sites import Site
from pricelake.spiders.urls.links import Links
from pricelake.spiders.urls.shapes import shapes

SHOP = "https://shop.example"


def follow(href, start="/"):
    links = Links(Site(name="shop", start_urls=[SHOP + start], locale="en_US"))
    link = links.link(href, SHOP + start)
    return link and link.url.removeprefix(SHOP)


@pytest.mark.parametrize(
    "href",
    [
        "/golf-cart-cover",
        "/water-filter",
        "/products/basket",
        "/garden/cart",
        "/collections/checkout",
        "/it/laptops",
        "/?product_id=5",
        "/?cat=3",
        "/?s=1042",
        "/shirt?color=red&variant=7",
        "/shoes?page=2&sort=name",
        "/index.php?path=20&route=product/category",
    ],
)
def test_what_may_hold_offers_is_followed(href):
    assert follow(href) == href


@pytest.mark.parametrize(
    "href",
    [
        "/cart",
        "/en-us/basket/",
        "/garden/cart/add/3",
        "/customer/account/login",
        "/kettle_3/reviews/add/",
        "/kettle?add-to-cart=3",
        "/index.php?route=checkout/cart",
        "/fr/kettle",
        "/manual.PDF",
        "mailto:a@shop.example",
        "https://shop.example:8443/",
        "https://shop.example.evil.example/",
    ],
)
def test_traps_and_other_hosts_are_not(href):
    assert follow(href) is None


@pytest.mark.parametrize("query", ["sort=price", "filter.v.size=9", "currency=USD", "view=grid"])
def test_another_view_of_a_page_is_that_page(query):
    assert follow(f"/shoes?{query}") == "/shoes"


def test_the_currency_of_the_start_url_holds_on_every_page():
    assert follow("/a", start="/?currency=EUR") == "/a?currency=EUR"
    assert follow("/a?currency=USD", start="/?currency=EUR") == "/a?currency=EUR"


@given(st.text("/?&=%#[]:.\\ page2²é"))
def test_no_link_breaks_the_rules(href):
    if (path := follow(href)) is not None:
        assert shapes(SHOP + path)


def test_page_one_is_fetched_only_where_it_may_be_the_second_page():
    assert follow("?page=1", start="/shoes?page=2") == "/shoes"
    assert follow("?page=1", start="/shoes") == "/shoes?page=1"


def test_a_menu_is_judged_once_for_all_pages_of_a_listing():
    met = []
    links = Links(Site(name="shop", start_urls=[SHOP]), meet=met.append)
    found = {links.link("/sale?sort=price", f"{SHOP}/shoes?page={page}") for page in range(1, 9)}
    assert [link.url for link in found] == met == [f"{SHOP}/sale"]


def test_the_same_menu_is_resolved_from_each_page_and_its_base():
    links = Links(Site(name="shop", start_urls=[SHOP], hosts=["outlet.example"]))
    menu = '<a href="/sale">a</a><a href="lamps">b</a>'

    def found(html, url):
        return [link.url for link in links.on_page(LexborHTMLParser(html), url)]

    assert found(menu, f"{SHOP}/a/") == [f"{SHOP}/sale", f"{SHOP}/a/lamps"]
    assert found(menu, f"{SHOP}/b/") == [f"{SHOP}/sale", f"{SHOP}/b/lamps"]
    assert found(menu * 2 + '<a href="/sale?sort=price">c</a>', f"{SHOP}/b/") == found(
        menu, f"{SHOP}/b/"
    )
    based = found(menu + '<base href="//outlet.example/c/">', f"{SHOP}/b/")
    assert based == ["https://outlet.example/sale", "https://outlet.example/c/lamps"]
