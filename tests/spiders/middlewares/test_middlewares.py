import ssl
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from pricelake.lake import catalogue
from pricelake.spiders.crawl import crawl
from pricelake.spiders.middlewares.retries import seconds_asked
from pricelake.spiders.middlewares.robots import parse
from tests.shop_server import Reply, ShopServer, links, product, redirect, sitemap, write_site


def run(home, url, **keys):
    return catalogue.find(home.lake, crawl(home, write_site(home, url, **keys))).manifest


def gaps(shop):
    """Only their lower bounds are asserted, and a slow machine cannot break those."""
    return [later.at - earlier.at for earlier, later in pairwise(shop.visits)]


def test_by_default_it_names_itself_keeps_no_cookie_and_waits_a_second(home):
    (home.path / "settings.yaml").write_text("contact: ops@shop.example")
    moved = Reply(status=302, headers={"Location": "/a", "Set-Cookie": "currency=USD"})
    with ShopServer({"/": moved, "/a": [Reply(status=502), product("a")]}) as shop:
        assert run(home, shop.url, throttle={}).complete
    assert shop.paths == ["/robots.txt", "/", "/a", "/a", "/sitemap.xml"]
    assert min(gaps(shop)) >= 1
    for visit in shop.visits:
        assert visit.headers["User-Agent"].startswith("pricelake/")
        assert "ops@shop.example" in visit.headers["User-Agent"]
        assert "Cookie" not in visit.headers


def test_crawl_delay_and_retry_after_slow_it_and_a_long_one_blocks_it(home):
    pages = {
        "/robots.txt": redirect("/rules"),
        "/rules": "User-agent: pricelake\nCrawl-delay: 0.3",
        "/": [Reply(status=429, headers={"Retry-After": "2"}), links("/p/1")],
        "/p/1": Reply(status=503, headers={"Retry-After": "3600"}),
    }
    with ShopServer(pages) as shop:
        manifest = run(home, shop.url, throttle={"delay": 0, "concurrency": 1})
    assert shop.paths == ["/robots.txt", "/rules", "/", "/", "/p/1"]
    assert min(gaps(shop)[1:]) >= 0.3
    assert gaps(shop)[2] >= 2
    assert "Retry-After of 3600" in manifest.blocked


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("7", 7), ("Fri, 01 Jan 2027 00:01:00 GMT", 60), ("Fri Jan  1 00:00:09 2027", 9), ("x", None)],
)
def test_retry_after_is_seconds_or_a_date(value, seconds):
    assert seconds_asked(value, "Fri, 01 Jan 2027 00:00:00 GMT") == seconds


@pytest.mark.parametrize(
    ("robots", "field", "cause"),
    [
        (Reply(status=503), "error", "robots.txt answered HTTP 503"),
        (Reply(status=429, headers={"Retry-After": "1"}), "blocked", "HTTP 429"),
        ("User-agent: *\nDisallow: /", "blocked", "robots.txt forbids"),
    ],
)
def test_nothing_is_fetched_without_the_leave_of_robots_txt(home, robots, field, cause):
    with ShopServer({"/robots.txt": robots, "/": product("a")}) as shop:
        manifest = run(home, shop.url)
    assert set(shop.paths) == {"/robots.txt"}
    assert cause in getattr(manifest, field)
    assert not manifest.complete


def test_robots_txt_may_begin_with_a_byte_order_mark():
    assert not parse(b"\xef\xbb\xbfUser-agent: *\nDisallow: /a").can_fetch("/a", "pricelake")


@pytest.mark.parametrize(("agent", "ours"), [("PriceLake/1.0", True), ("price", False)])
def test_a_group_is_ours_by_its_whole_name(agent, ours):
    rules = parse(f"User-agent: {agent}\nAllow: /\nUser-agent: *\nDisallow: /".encode())
    assert rules.can_fetch("/a", "pricelake") == ours


def test_a_bot_wall_ends_the_crawl(home):
    pages = {"/": links(*(f"/p/{n}" for n in range(40)))}
    with ShopServer(pages, lambda path: Reply(status=403)) as shop:
        manifest = run(home, shop.url)
    assert "bot wall" in manifest.blocked
    assert len(shop.paths) < 15


def test_it_stays_on_its_own_hosts(home):
    with ShopServer() as other, ShopServer({"/b": product("b")}) as named, ShopServer() as shop:
        shop.pages = {
            "/robots.txt": f"Sitemap: {other.url}/sitemap.xml",
            "/sitemap.xml": sitemap(f"{other.url}/listed"),
            "/": links(f"{other.url}/linked", "/out", f"{named.url}/b"),
            "/out": redirect(f"{other.url}/redirected"),
        }
        manifest = run(home, shop.url, hosts=[f"127.0.0.1:{named.server_port}"])
        assert (manifest.complete, manifest.counts["observations"]) == (True, 1)
        shop.pages["/robots.txt"] = redirect(f"{other.url}/robots.txt")
        assert "private address" in run(home, shop.url).error
    assert other.paths == []


def test_robots_txt_is_followed_to_another_public_host_and_no_page_is(home, at_start_up):
    at_start_up("import ipaddress; ipaddress.IPv4Address.is_global = True")
    with ShopServer() as other, ShopServer() as shop:
        other.pages = {f"/{n}": redirect(f"/{n - 1}") for n in range(1, 6)}
        other.pages["/0"] = "User-agent: *\nDisallow: /b"
        shop.pages = {"/": links("/a", "/b"), "/a": redirect(f"{other.url}/a")}
        shop.pages["/robots.txt"] = [redirect(f"{other.url}/4"), redirect(f"{other.url}/5")]
        assert not run(home, shop.url).error
        assert (other.paths, "/b" in shop.paths) == (["/4", "/3", "/2", "/1", "/0"], False)
        assert "more than 5 redirects" in run(home, shop.url).error


def test_robots_txt_is_read_again_when_it_is_old_and_kept_if_that_fails(home, at_start_up):
    at_start_up("from pricelake.spiders.middlewares import robots; robots.MAX_AGE_SECONDS = 0")
    rules = ["", "User-agent: *\nDisallow: /b", Reply(status=501)]
    pages = {"/robots.txt": rules, "/": links("/a"), "/a": links("/b", "/c"), "/c": product("c")}
    with ShopServer(pages) as shop:
        assert run(home, shop.url).counts["observations"] == 1
    assert "/b" not in shop.paths


def test_a_private_address_is_reached_only_under_a_name_that_the_user_gave(home, at_start_up):
    resolver = "import socket; socket.gethostbyname = lambda name: '127.0.0.1'"
    at_start_up(resolver)
    with ShopServer({"/a": product("a")}) as shop:
        host = f"shop.test:{shop.server_port}"
        shop.pages["/"] = redirect(f"http://www.{host}/a")
        assert "private address" in run(home, f"http://{host}/").error
        assert {visit.headers["Host"] for visit in shop.visits} == {host}
        assert run(home, f"http://{host}/", hosts=[f"www.{host}"]).counts["observations"] == 1


def test_a_self_signed_certificate_is_refused(home, tmp_path):
    key = ec.generate_private_key(ec.SECP256R1())
    name, now = x509.Name.from_rfc4514_string("CN=127.0.0.1"), datetime.now(UTC)
    certificate = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1)
    ).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "shop.pem").write_bytes(secret + certificate.public_bytes(pem))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "shop.pem")
    with ShopServer({"/": product("a")}, tls=tls) as shop:
        assert "TLS certificate" in run(home, shop.url).error
    assert shop.paths == []
