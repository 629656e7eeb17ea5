"""All that reads a page number agrees on one table."""

import pytest

from pricelake.config.sites import Site
from pricelake.core.page_numbers import page_number
from pricelake.core.url_rules import Rule, page_key
from pricelake.spiders.extraction.listing.next_page import next_page
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.urls.classes import label
from pricelake.spiders.urls.links import Links, Rank
from pricelake.spiders.urls.shapes import listing

SHOP = "https://my-page7.example"
SURE = ["page", "paged", "pg", "_pgn", "PAGEN_1", "pageNo", "page_number", "pageIndex"]
SURE += ["currentPage", "product-page", "pagina", "seite", "strona"]
PAGED = [f"/mugs?{name}={{}}" for name in [*SURE, "p", "pn", "start", "offset"]]
PAGED += ["/mugs/page/{}/", "/mugs/page-{}.html", "/mugs_Seite{}", "/mugs/strona/{}/all"]
UNPAGED = ["/mugs?per_page={}", "/mugs?pagesize={}", "/mugs?homepage={}", "/mugs/rampage-{}"]
UNPAGED += ["/mugs?start={}-01-01", "/mugs?p=1000{}", "/mugs?pn=1000{}", "/mugs?pn={}AX"]


def links():
    return Links(Site(name="shop", start_urls=[SHOP]))


def keeps_its_order(second, third):
    joined = f"{third}{'&' if '?' in third else '?'}sort=name"
    return "sort=name" in links().link(joined, second).url


def refuses_a_link_back(second, third):
    return next_page(HtmlPage(f'<a rel="next" href="{second}">Next</a>', third)) is None


def survives_rules(second, third):
    name = second.partition("?")[2].partition("=")[0]
    rule = Rule("drop", parameter=name) if name else Rule("rewrite", "/{path}", to="/mugs")
    return page_key([rule], second) != page_key([rule], third)


USERS = {
    "page_number": lambda second, third: (page_number(second), page_number(third)) == (2, 3),
    "shapes": lambda second, third: listing(second) == listing(third) is not None,
    "classes": lambda second, _: label(second, "listing") == "page_flip",
    "rank": lambda second, _: links().link(second, SHOP).rank is Rank.CATEGORY,
    "links": keeps_its_order,
    "next_page": refuses_a_link_back,
    "url_rules": survives_rules,
}


@pytest.mark.parametrize("form", PAGED + UNPAGED)
def test_every_user_agrees(form):
    second, third = (SHOP + form.format(number) for number in (2, 3))
    answers = {name: user(second, third) for name, user in USERS.items()}
    assert answers == dict.fromkeys(USERS, form in PAGED)


@pytest.mark.parametrize("query", ["p=55&page=2", "page=2&per_page=24", "offset=24&page=2"])
def test_the_surest_parameter_counts(query):
    assert page_number(f"{SHOP}/mugs?{query}") == 2


@pytest.mark.parametrize("name", SURE)
def test_page_one_is_the_bare_listing(name):
    link = links().link(f"?a=1&{name}=1", f"{SHOP}/mugs?a=1&{name}=2")
    assert link.url == f"{SHOP}/mugs?a=1"


@pytest.mark.parametrize("name", ["p", "pn"])
def test_what_may_be_a_products_id_is_kept(name):
    assert links().link(f"/?{name}=1", f"{SHOP}/?{name}=5").url == f"{SHOP}/?{name}=1"
    assert links().link(f"/?{name}=48213", SHOP).rank is Rank.PRODUCT
