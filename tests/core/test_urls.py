import pytest
from ada_url import URL
from hypothesis import given
from hypothesis import strategies as st

from pricelake.core import urls

S = "https://shop.example"


@pytest.mark.parametrize(
    ("raw", "normal"),
    [
        ("HTTPS://Shop.Example:443/a/../b c#top", S + "/b%20c"),
        ("https://bücher.example", "https://xn--bcher-kva.example/"),
        ("https://user:secret@shop.example/p", S + "/p"),
        (S + "/p?utm_source=a&gclid=1&fbclid=2&msclkid=3&srsltid=4", S + "/p"),
        (S + "/p;jsessionid=AB12?PHPSESSID=9&sid=0123456789abcdef0123", S + "/p"),
        (S + "/p?size=M&variant=7&color=red&ref=home", S + "/p?color=red&size=M&variant=7"),
        (S + "/p?sid=12&ref=AB123&cid=4", S + "/p?cid=4&ref=AB123&sid=12"),
        (S + "/%7ea%2fb?q=%e9", S + "/~a%2Fb?q=%E9"),
        ("javascript:alert(1)", None),
        ("file:///etc/passwd", None),
        ("https://", None),
    ],
)
def test_normalise(raw, normal):
    assert urls.normalise(raw) == normal


PIECES = [*"/?&=#;.%aZ é", "%2e", "%41", "..", "utm_x", "size", ";jsessionid=1"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_normalising_twice_changes_nothing(rest):
    once = urls.normalise(f"{S}/{rest}")
    assert urls.normalise(once) == once


@given(st.permutations(["a=1", "size=m", "utm_medium=x", "b="]))
def test_order_and_tracking_never_matter(pairs):
    url = f"{S}/p?{'&'.join(pairs)}"
    assert urls.normalise(url) == S + "/p?a=1&b=&size=m"
    assert urls.variant_query(url) == "size=m"


BITS = st.lists(st.sampled_from([*"/\\?#@:.a \t", "//", "..", "https://", "http:"]), max_size=6)


@given(BITS.map("".join), BITS.map("".join))
def test_a_remembered_link_leads_where_the_parser_says(href, rest):
    base = f"https://{rest}shop.example/a/b?c"
    expected = None
    if URL.can_parse(href, base) and (parsed := URL(href, base)).protocol in ("http:", "https:"):
        parsed.username = parsed.password = ""
        expected = parsed.href
        assert urls.host(expected) == parsed.host
    assert urls.absolute(href, base) == expected
