from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pricelake.spiders.forms import SearchForm, search_forms

URL = "https://shop.example/tea/green?page=2"
SEARCH = (
    '<form action="../search#top"><input name="q" placeholder="Search"><button>Go</button></form>'
)
OTHERS = {
    "login": "<form action=/login><input name=user><input type=password name=pw></form>",
    "newsletter": "<form action=/subscribe><input name=email><button>Join</button></form>",
    "cart": "<form method=post action=/cart><input name=qty><button>Add to cart</button></form>",
    "coupon": "<form method=post><input name=voucher_code><button>Apply voucher</button></form>",
    "contact": "<form method=post><input name=name><textarea name=message></textarea></form>",
    "currency": "<form><select name=currency><option>EUR</select><button>Change</button></form>",
    "sorting": "<form><input type=hidden name=q><select name=sort_by><option>Price</select></form>",
    "script": "<form action='javascript:go()' role=search><input type=search name=q></form>",
    "search with a password": "<form action=/search><input name=q><input type=password></form>",
}


@pytest.mark.parametrize("other", OTHERS.values(), ids=OTHERS)
def test_only_the_search_form_is_found_and_only_once(other):
    found = search_forms(other + SEARCH + SEARCH, URL)
    assert found == [SearchForm("https://shop.example/search", "GET", "q")]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<form role=search><input type=search name=s></form>", (URL, "GET", "s")),
        (
            "<base href=/de/><table><form method=Post action=suche><tr><td><input name=plz>"
            "<input name=suchwort><input type=submit value=Suchen></td></tr></form></table>",
            ("https://shop.example/de/suche", "POST", "suchwort"),
        ),
        (
            "<form id=f action=/find></form><input form=f type=search name=query>",
            ("https://shop.example/find", "GET", "query"),
        ),
    ],
)
def test_action_method_and_field_are_as_a_browser_has_them(html, expected):
    assert search_forms(html, URL) == [SearchForm(*expected)]


@given(
    st.sampled_from(["?", "/find", "", "//", "http://", "javascript:", "ftp://", "data:"]),
    st.text(max_size=8),
)
def test_a_search_form_is_found_only_if_its_action_is_a_web_url(start, rest):
    form = SEARCH.replace("../search#top", escape(start + rest))
    actions = [found.action for found in search_forms(form, URL)]
    assert all(action.startswith(("http://", "https://")) for action in actions)
    if start in ("?", "/find"):
        assert len(actions) == 1


@given(st.lists(st.text(max_size=8) | st.sampled_from(["<form action=", "<input name=q>", ">"])))
def test_broken_markup_after_a_search_form_does_not_hide_it(parts):
    found = search_forms(SEARCH + "".join(parts), URL)
    assert SearchForm("https://shop.example/search", "GET", "q") in found
    assert all(form.action.startswith("http") for form in found)
