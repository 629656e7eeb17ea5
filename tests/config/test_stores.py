"""A file with `stores`: which sites it gives, and how it is edited."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pricelake.config import site_edits, site_guard
from pricelake.config.site_files import load_site, site_files
from pricelake.core.errors import PricelakeError
from tests.shop_server import write_site

FILE = """\
start_urls: [https://shop.example/]  # Ours
bulk_url: https://shop.example/products.json
currency: EUR
country: DE
tax_rate: 19
shipping: {flat: 4.95, free_over: 50}
headers: {Store: any}
cookies: {consent: 01, tour: seen}
stores:
  berlin:  # The first
    cookies: {store: 007, tour: null}
  12:
  zurich:
    start_urls: [https://ch.example/]
    headers: {store: ch}
    currency: CHF
    country: CH
"""
NAMES = ["shop-berlin", "shop-12", "shop-zurich"]


@pytest.fixture
def path(home, monkeypatch):
    monkeypatch.setattr(site_guard, "_is_private", lambda host: host.startswith("nas"))
    (path := home.sites / "shop.yaml").write_text(FILE)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_store_is_a_site_with_the_keys_that_hold_for_it(home, path, encoding):
    path.write_text(FILE, encoding, newline="\r\n")
    assert list(site_files(home)) == NAMES
    berlin, plain, zurich = (load_site(home, name) for name in NAMES)
    assert berlin.cookies == {"consent": "01", "store": "007"}
    assert plain.cookies == zurich.cookies == {"consent": "01", "tour": "seen"}
    assert (berlin.headers, zurich.headers) == ({"Store": "any"}, {"store": "ch"})
    assert (berlin.tax_rate, berlin.shipping.free_over, bool(berlin.bulk_url)) == (19, 50, True)
    assert (zurich.tax_rate, zurich.shipping.flat, zurich.bulk_url) == (None, None, None)
    with pytest.raises(PricelakeError, match="Name one: shop-berlin, shop-12, shop-zurich"):
        load_site(home, "shop")


jars = st.dictionaries(st.sampled_from("abc"), st.text("xyz019", min_size=1, max_size=3))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(jars, st.lists(jars, min_size=1, max_size=4))
def test_a_store_has_the_files_cookies_and_its_own_and_no_others(home, shared, own):
    stores = {f"s{n}": {"cookies": jar} for n, jar in enumerate(own)}
    write_site(home, "https://shop.example/", cookies=shared, stores=stores)
    assert [load_site(home, s).cookies for s in site_files(home)] == [shared | jar for jar in own]


@pytest.mark.parametrize(
    ("added", "told"),
    [
        ("{currency: euros}", "shop.yaml, store bad: currency: "),
        ("{cookie: {a: b}}", "Did you mean 'cookies'"),
        ("{throttle: {delay: 0}}", "stores.bad.throttle: all stores share this"),
        ("12", "stores.bad: it takes keys of its own"),
    ],
)
def test_a_mistake_in_one_store_stops_no_other(home, path, added, told):
    path.write_text(f"{FILE}  bad: {added}")
    with pytest.raises(PricelakeError, match=told):
        load_site(home, "shop-bad")
    assert load_site(home, "shop-berlin").currency == "EUR"


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (FILE + "  ../up: {}", "a name has letters"),
        (FILE + "  007: {}", "Put quotes"),
        (FILE + "  Berlin: {}", "but for capitals"),
        (FILE + "  [", "cannot be read as YAML"),
        (FILE.replace("stores:", "store:"), "Did you mean 'stores'"),
        ("start_urls: []\nstores: [berlin]", "give each store's name"),
        (FILE + "".join(f"  s{n}:\n" for n in range(200)), "up to 200"),
    ],
)
def test_a_mistake_that_hides_the_stores_leaves_them_their_file(home, path, text, told):
    path.write_text(text)
    assert site_files(home) == {"shop": path}
    assert site_files(home, ["shop-berlin", "shop-wholesale"]) == {"shop-berlin": path}
    with pytest.raises(PricelakeError, match=told):
        load_site(home, "shop-berlin")


def test_a_name_that_two_files_give_is_neithers(home, path):
    write_site(home, "https://other.example/", "shop-berlin")
    with pytest.raises(PricelakeError, match=r"shop-berlin\.yaml and shop\.yaml both describe"):
        load_site(home, "shop-berlin")
    assert load_site(home, "shop-12").currency == "EUR"


@pytest.mark.parametrize(
    ("mine", "theirs", "left", "followed"),
    [
        ("/berlin/", "/munich/", "/munich/p/1", "/berlin/munich"),
        ("/berlin/", "/munich/", "/p/1", "/berlin?page=2"),
        ("/berlin.html", "/munich.html", "/munich.html?page=2", "/berlin/p/1"),
        ("/index.php", "/ch/", "/ch/p/1", "/p/1"),
        ("/shop", "/ch/shop", "/ch/p/1", "/p/1"),
        ("/", "/?store=2", "/p/1?store=2", "/p/1"),
        ("/berlin/shop", "/munich/shop", "/munich/p/1", "/berlin/p/1"),
        ("/", "/outlet/", "/outlet", "/outlets"),
        ("/outlet/", "/", "/p/1", "/outlet/p/1"),
        ("/?store=1", "/?store=2", "/p/1?a=b&store=2", "/p/1?store=21"),
    ],
)
def test_a_store_keeps_off_the_pages_of_another(home, mine, theirs, left, followed):
    host = "https://shop.example"
    stores = {name: {"start_urls": [host + url]} for name, url in {"a": mine, "b": theirs}.items()}
    write_site(home, host, stores=stores)
    exclude = load_site(home, "shop-a").exclude
    shunned = {
        url for url in (mine, left, followed) if url and any(p.search(host + url) for p in exclude)
    }
    assert shunned == {left}


def test_a_store_with_a_cookie_of_its_own_may_start_in_the_pages_of_another(home):
    part = {"start_urls": ["https://shop.example/kettles/"], "cookies": {"store": "b"}}
    write_site(home, "https://shop.example/", stores={"a": {}, "b": part})
    assert [load_site(home, name).exclude for name in site_files(home)] == [[], []]


def test_a_key_is_set_for_one_store_unless_all_share_it(home, path):
    site_edits.set_keys(home, path, {"shipping.flat": 3, "throttle.delay": 5}, site="shop-12")
    berlin, plain = (load_site(home, name) for name in NAMES[:2])
    assert (plain.shipping.flat, plain.shipping.free_over) == (3, 50)
    assert (str(berlin.shipping.flat), berlin.throttle.delay) == ("4.95", 5)
    assert (berlin.cookies["store"], "# The first" in path.read_text()) == ("007", True)


def edit(home, path, text):
    site_edits.save(home, path, text, "editor", site_edits.version_of(site_edits.text_of(path)))


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (FILE + "  new: {start_urls: [http://nas/]}", "only an administrator"),
        (FILE + "  new: {start_urls: [https://new.example/]}", "could be sent to"),
        (FILE + "  new: {pages: [], secrets: {k: {env: KEY}}}", "stores.new.secrets"),
        (FILE.replace("https://ch.example/", "https://new.example/"), "could be sent to"),
        (FILE + "  taken: {}", "both describe"),
    ],
)
def test_an_editor_gains_nothing_through_a_store(home, path, text, told):
    write_site(home, "https://other.example/", "shop-taken")
    if "nas" in text:
        path.write_text("start_urls: []")
        text = "start_urls: []\nstores:\n" + text.removeprefix(FILE)
    before = path.read_text()
    with pytest.raises(PricelakeError, match=told):
        edit(home, path, text)
    assert path.read_text() == before


def test_a_stores_proxy_password_is_not_shown_and_outlasts_an_edit(home, path):
    path.write_text(FILE + "    proxy: http://me:hunter2@proxy:3128\n")
    shown = site_edits.text_of(path)
    assert "hunter2" not in shown
    edit(home, path, shown + "max_pages: 7")
    assert load_site(home, "shop-zurich").proxy == "http://me:hunter2@proxy:3128"


def test_keys_that_every_store_replaces_are_checked_too(home, path):
    path.write_text(text := "stores: {a: {start_urls: [https://a.example/]}}\n")
    with pytest.raises(PricelakeError, match="only an administrator"):
        edit(home, path, text + "start_urls: [http://nas/]")


def test_an_editor_adds_a_store_whose_host_must_stay_public(home, path):
    write_site(home, "https://a.example/")
    stores = "stores: {a: {}, b: {start_urls: [https://b.example/], currency: CHF}}"
    edit(home, path, f"start_urls: [https://a.example/]\n{stores}")
    assert [load_site(home, s).named_public_hosts for s in site_files(home)] == [
        set(),
        {"b.example"},
    ]
