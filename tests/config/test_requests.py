"""The keys `headers`, `cookies` and `proxy`, and where a proxy's password may not go."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pricelake.config import proxy_passwords, site_edits
from pricelake.config.requests import proxy_url
from pricelake.config.site_files import load_site
from pricelake.core.errors import PricelakeError
from pricelake.lake import shared_home

START = "start_urls: [https://shop.example/]\n"
PROXY = "proxy: http://ann:hush@proxy.example:3128\n"


def load(home, text):
    (home.sites / "shop.yaml").write_text(START + text)
    return load_site(home, "shop")


def test_values_are_sent_as_they_were_typed(home):
    site = load(home, "cookies: {a: 007, b: 1.10, c: true, d: 2025-01-02, 5: ''}\nproxy: p:3128")
    assert site.cookies == {"a": "007", "b": "1.10", "c": "true", "d": "2025-01-02", "5": ""}
    assert site.proxy == "http://p:3128"


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ('headers: {A: "hush\\nB: c"}', "one line"),
        ("headers: {Host: hush}", "sets this header itself"),
        ("headers: {a: hush, A: b}", "given twice"),
        ("headers: {A: }", "give text"),
        ("headers: {A: {value: hush}}", "where it is kept"),
        ("cookies: a=hush", "names and values"),
        ("cookies: {a: hush;b}", "no `;`"),
        ("proxy: http://ann:hush/x@proxy:1", "%2F"),
        ("proxy: https://ann:hush@proxy:1", "begins with http://"),
        (PROXY + PROXY, "duplicate key"),
    ],
)
def test_a_mistake_names_its_cause_and_not_the_value(home, text, told):
    with pytest.raises(PricelakeError, match=told) as error:
        load(home, text)
    assert "hush" not in str(error.value)


@given(
    st.sampled_from(["proxy: {}", '{{"proxy": "{}"}}', "# proxy: '{}'", "proxy: >- # a\n  {}"]),
    st.sampled_from(["http://ann", "ann@example.com", "HTTP://"]),
    st.text("ab:@%'!$&*\\ü", max_size=9),
)
def test_any_password_that_is_accepted_is_masked_and_restored(form, user, password):
    proxy_url(url := f"{user}:{password}hush@proxy:1")
    shown = proxy_passwords.masked(text := form.format(url))
    assert shown == form.format(f"{user}:_secret_@proxy:1")
    assert proxy_passwords.restored(shown, text) == text


def test_the_web_pages_neither_show_a_password_nor_lose_or_move_it(home):
    def save(text):
        site_edits.save(home, path, text, "admin", site_edits.version_of(site_edits.text_of(path)))

    load(home, PROXY)
    shown = site_edits.text_of(path := home.sites / "shop.yaml")
    assert "hush" not in shown
    save(shown + "max_pages: 5\n")
    assert path.read_text() == f"{START}{PROXY}max_pages: 5\n"
    for text in (
        shown.replace("proxy.example", "other.example"),
        shown.replace("shop.example", "other.example"),
        'currency: "proxy: http://ann:_secret_@"\n' + shown,
        shown + "headers: {A: {env: HOME}}",
    ):
        with pytest.raises(PricelakeError) as error:
            save(text)
        assert "hush" not in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_password_is_not_pushed(home, encoding):
    (home.path / "settings.yaml").write_text(PROXY, encoding)
    with pytest.raises(PricelakeError, match=r"settings\.yaml holds a proxy's password"):
        shared_home.push(home)
    assert shared_home.pushed_sites(home.lake) is None
    (home.path / "settings.yaml").write_text("proxy: http://proxy:3128\ncontact: a@b", encoding)
    assert shared_home.push(home) == ["added settings.yaml"]
