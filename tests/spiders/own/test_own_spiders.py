"""Users' spiders through the real crawler, against shops on loopback."""

import json
import os
import shutil
import zipfile
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from textwrap import dedent

import pytest

from pricelake import corrections, pipeline
from pricelake.config import site_edits, spider_files
from pricelake.config.site_files import load_site
from pricelake.core.errors import PricelakeError
from pricelake.lake import catalogue, shared_home
from pricelake.lake.home import Home
from pricelake.spiders.crawl import crawl
from tests.batches import ask
from tests.shop_server import (
    Reply,
    ShopServer,
    links,
    product,
    publish,
    redirect,
    rows,
    sitemap,
    write_site,
)

EXAMPLES = Path(__file__).parents[3] / "examples"
SPIDER = """
import scrapy

class Mine(scrapy.Spider):
    name = "mine"

    def parse(self, response):
        yield from response.follow_all(css="a", meta=response.meta)
        if name := response.css("h1::text").get():
            yield {"name": name, "price": response.css("b::text").get().strip()}
"""


def page(name, price="5,00 €"):
    return f"<html><h1>{name}</h1><b>{price}</b></html>"


def write(home, text, name="mine.py"):
    (path := home.spiders / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text))


def crawled(home):
    """The manifest of a crawl, which is published unless it went wrong."""
    manifest = catalogue.find(home.lake, batch_id := crawl(home, "shop")).manifest
    if not (manifest.error or manifest.blocked):
        publish(home, batch_id)
    return manifest


def prices(home, manifest):
    assert not manifest.error
    return {row["name"]: row["price"] for row in rows(home, manifest.batch_id, "observations")}


def answer_post(handler):
    handler.rfile.read(int(handler.headers["Content-Length"]))
    handler.do_GET()


def notes(manifest):
    return "\n".join(manifest.notes)


@pytest.fixture
def shop(home):
    pages = {"/": links("/c", "/p/1"), "/c": links("/p/2", "/p/3")}
    with ShopServer(pages | {f"/p/{n}": page(f"Saw {n}") for n in (1, 2, 3)}) as server:
        write(home, SPIDER)
        write_site(home, server.url, spider="mine")
        yield server


@pytest.mark.slow
def test_the_example_is_traced_published_proved_and_delisted(home, cli, tmp_path):
    pages = {f"/{p.name}": p.read_text() for p in (EXAMPLES / "tutorial/corner").iterdir()}
    home.spiders.mkdir()
    shutil.copy(EXAMPLES / "spiders/corner.py", home.spiders)
    with ShopServer(pages | {"/": pages["/index.html"]}) as shop:
        text = (EXAMPLES / "spiders/corner.yaml").read_text() + "throttle: {delay: 0}"
        (home.sites / "corner.yaml").write_text(text.replace("http://127.0.0.1:8001", shop.url))
        assert "39.90" in cli("trace", "corner").out
        assert not catalogue.read(home.lake)
        cli("run")
        shop.pages["/"] = shop.pages["/"].replace('href="toaster.html"', "")
        cli("run")
    found = ask(home, "SELECT price, currency, availability, status FROM offers ORDER BY price")
    assert found == [
        (Decimal("29.9"), "EUR", "in_stock", "delisted"),
        (Decimal("39.9"), "EUR", "in_stock", "listed"),
        (59, "EUR", "in_stock", "listed"),
    ]
    [(offer_id,)] = ask(home, "SELECT offer_id FROM offers WHERE price = 59")
    cli("evidence", offer_id, "-o", tmp_path / "proof.zip")
    with zipfile.ZipFile(tmp_path / "proof.zip") as archive:
        assert pages["/grinder.html"].encode() in map(archive.read, archive.namelist())


def test_a_project_that_was_copied_in_runs_as_it_is(home):
    write(home, "", "acme/__init__.py")
    items = """
        import scrapy
        from scrapy.exceptions import DropItem

        class Product(scrapy.Item):
            name, price, sku, colour = (scrapy.Field() for _ in range(4))

        class Prefix:
            def process_item(self, item, spider):
                if item["name"] == ["Sample"]:
                    raise DropItem("a sample")
                item["sku"] = spider.settings["PREFIX"] + spider.zip
                return item
    """
    write(home, items, "acme/items.py")
    spider = """
        from scrapy.linkextractors import LinkExtractor
        from scrapy.loader import ItemLoader
        from scrapy.spiders import CrawlSpider, Rule
        from ..items import Product

        class Acme(CrawlSpider):
            name = "acme"
            allowed_domains = ["acme.invalid"]
            custom_settings = {"ITEM_PIPELINES": {"acme.items.Prefix": 900}, "PREFIX": "old"}
            rules = [Rule(LinkExtractor("/p/"), "product"), Rule(LinkExtractor())]

            def __init__(self, zip):
                super().__init__()
                self.zip, self.start_urls = zip, ["/never-asked-for"]

            def start_requests(self):
                for request in super().start_requests():
                    yield request.replace(cookies={"zip": self.zip})

            def product(self, response):
                loader = ItemLoader(Product(), response=response)
                loader.add_css("name", "h1::text")
                loader.add_css("price", "b::text")
                loader.add_value("colour", "red")
                return loader.load_item()
    """
    write(home, spider, "acme/spiders/acme.py")
    with ShopServer() as other, ShopServer() as shop:
        shop.pages = {
            "/robots.txt": "User-agent: *\nDisallow: /cart",
            "/": links("/c", "/cart", "/blog", f"http://localhost:{other.server_port}/"),
            "/c": links("/p/old", "/p/2"),
            "/p/old": redirect("/p/1"),
            "/p/1": page("Saw", "1.299,00 €"),
            "/p/2": page("Sample"),
        }
        (home.sites / "shop.yaml").write_text(
            f"start_urls: [{shop.url}]\nthrottle: {{delay: 0}}\nexclude: [blog]\nspider: acme\n"
            "spider_args: {zip: 01067}\nscrapy_settings: {PREFIX: A-}"
        )
        manifest = crawled(home)
    [row] = rows(home, manifest.batch_id, "observations")
    assert (row["price"], row["currency"], row["sku"]) == (1299, "EUR", "A-01067")
    assert row["url"] == row["source"] == f"{shop.url}/p/1"
    [reply] = rows(home, manifest.batch_id, "replies")
    assert (reply["reply_id"], reply["body"].decode()) == (row["reply_id"], shop.pages["/p/1"])
    fetches = rows(home, manifest.batch_id, "fetches")
    assert {one["url"].removeprefix(shop.url): one["outcome"] for one in fetches} == {
        **dict.fromkeys(["/robots.txt", "/", "/c", "/p/2"], "other"),
        "/cart": "forbidden",
        "/p/old": "redirect",
        "/p/1": "product",
    }
    assert {visit.headers["Cookie"] for visit in shop.visits[1:]} == {"zip=01067"}
    assert manifest.complete
    assert "`colour` is no field" in notes(manifest)
    assert not other.visits


def test_async_callbacks_posts_errbacks_and_each_kind_of_item(home, monkeypatch):
    kinds = "import dataclasses\nRow = dataclasses.make_dataclass('Row', ['name', 'price'])"
    write(home, kinds, "kinds.py")
    spider = """
        import copy, scrapy, kinds
        from decimal import Decimal
        from scrapy.http import JsonRequest
        from pricelake import Offer
        from .kinds import Row

        class Mine(scrapy.Spider):
            name = "mine"

            async def start(self):
                self.api = self.start_urls[0] + "api?key=" + self.key
                yield JsonRequest(self.api, data={"page": 1}, cb_kwargs={"page": 1},
                                  meta={"tries": "mine", "referrer": 7})
                yield scrapy.FormRequest(self.start_urls[0] + "form", formdata={"a": "b"},
                                         errback=self.missing)
                yield {"name": "Given", "price": 1}

            async def parse(self, response, page):
                meta = copy.deepcopy(response.meta)
                assert (meta["tries"], meta["referrer"]) == ("mine", 7)
                for name in response.json()["names"]:
                    yield Row(name, page * 10)
                if page < 3:
                    yield JsonRequest(self.api, data={"page": page + 1}, meta=meta,
                                      cb_kwargs={"page": page + 1})
                else:
                    more = await self.crawler.engine.download_async(response.follow("/more"))
                    yield Offer(name="More", price=Decimal(more.text))

            def missing(self, failure):
                yield {"name": "Missing", "price": failure.value.response.status}
    """
    write(home, spider)
    monkeypatch.setenv("SHOP_KEY", key := "key-0123456789")
    answers = [json.dumps({"names": names, "key": key}) for names in (["A", "B"], ["C"], [])]
    with ShopServer({f"/api?key={key}": [Reply(status=503), *answers], "/more": "7.5"}) as shop:
        monkeypatch.setattr(shop.RequestHandlerClass, "do_POST", answer_post, raising=False)
        keys = {"secrets": {"key": {"env": "SHOP_KEY"}}, "currency": "EUR"}
        write_site(home, shop.url, spider="mine", **keys)
        manifest = crawled(home)
    expected = {"Given": 1, "A": 10, "B": 10, "C": 20, "More": 7.5, "Missing": 404}
    assert prices(home, manifest) == expected
    assert manifest.complete
    stored = [rows(home, manifest.batch_id, t) for t in ("observations", "fetches", "replies")]
    assert len(stored[1]) == len(shop.visits) == manifest.counts["requests"]
    assert key not in str([stored, manifest])


def test_a_sitemap_spider_starts_at_the_sites_sitemap(home, shop):
    spider = SPIDER.replace("scrapy.Spider", "scrapy.spiders.SitemapSpider")
    write(home, spider + "    sitemap_urls = ['/never-asked-for']")
    shop.pages["/robots.txt"] = f"Sitemap: {shop.url}/map.xml"
    shop.pages["/map.xml"] = sitemap(f"{shop.url}/p/1", f"{shop.url}/p/3")
    write_site(home, f"{shop.url}/robots.txt", spider="mine")
    assert prices(home, crawled(home)) == {"Saw 1": 5, "Saw 3": 5}


@pytest.mark.parametrize("place", ["custom_settings", "site file"])
def test_copied_settings_cannot_switch_our_conduct_off(home, shop, place):
    copied = {
        "ROBOTSTXT_OBEY": False,
        "DOWNLOAD_DELAY": 0,
        "CONCURRENT_REQUESTS": 64,
        "USER_AGENT": "Mozilla/5.0",
        "HTTPCACHE_ENABLED": True,
        "JOBDIR": "job",
        "DOWNLOAD_HANDLERS": {"http": "scrapy_impersonate.ImpersonateDownloadHandler"},
        "DOWNLOADER_MIDDLEWARES": {
            "pricelake.spiders.middlewares.robots.RobotsTxtMiddleware": None,
            "pricelake.spiders.middlewares.hosts.OffsiteMiddleware": None,
            "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": 600,
            "mine.Careless": 1,
        },
    }
    careless = """
class Careless:
    def process_request(self, request):
        request.meta.update(dont_obey_robotstxt=True, allow_offsite=True)
        request.headers.update({"User-Agent": "Mozilla/5.0", "X-Mine": "1"})
"""
    in_spider = place == "custom_settings"
    write(home, f"{SPIDER}    custom_settings = {copied if in_spider else {}}\n{careless}")
    keys = {"throttle": {"delay": 0.1}, "scrapy_settings": {} if in_spider else copied}
    write_site(home, shop.url, spider="mine", **keys)
    with ShopServer() as private:
        shop.pages["/robots.txt"] = "User-agent: *\nDisallow: /p/3"
        shop.pages["/"] = links("/c", "/p/1", private.url, "/away")
        shop.pages["/away"] = redirect(private.url)
        manifest = crawled(home)
    assert prices(home, manifest) == {"Saw 1": 5, "Saw 2": 5}
    assert not private.visits
    assert "/p/3" not in shop.paths
    assert {(v.headers["User-Agent"][:10], v.headers["X-Mine"]) for v in shop.visits} == {
        ("pricelake/", "1")
    }
    assert shop.visits[-1].at - shop.visits[0].at > 0.08 * (len(shop.visits) - 1)
    assert "ROBOTSTXT_OBEY, HTTPCACHE_ENABLED, JOBDIR, so the spider's had no" in notes(manifest)


def test_a_middleware_that_fetches_by_itself_keeps_robots_and_the_slower_pace(home, shop):
    fetcher = """
    custom_settings = {"DOWNLOAD_DELAY": 0.1, "DOWNLOADER_MIDDLEWARES": {"mine.Fetcher": 10}}

class Fetcher:
    def process_request(self, request):
        from urllib.request import ProxyHandler, build_opener
        body = build_opener(ProxyHandler({})).open(request.url).read()
        return scrapy.http.HtmlResponse(request.url, body=body, encoding="utf-8")
"""
    write(home, SPIDER + fetcher)
    shop.pages["/robots.txt"] = "User-agent: *\nDisallow: /p/3"
    assert prices(home, crawled(home)) == {"Saw 1": 5, "Saw 2": 5}
    assert all(b.at - a.at > 0.08 for a, b in pairwise(shop.visits))


def test_the_sites_headers_cookies_and_proxy_hold(home, shop, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", key := "key-0123456789")
    shop.pages["/p/1"] = page("Saw 1") + key
    own = "meta={'proxy': self.start_urls[0], 'dont_proxy': True}, cookies={'store': 'a', 'b': 'c'}"
    replaced = "{'DOWNLOADER_MIDDLEWARES': {}, 'DOWNLOAD_HANDLERS': {}}"
    write(home, f"{SPIDER.replace('meta=response.meta', own)}    custom_settings = {replaced}")
    with ShopServer(otherwise=lambda url: shop.reply(url.removeprefix(shop.url))) as proxy:
        sent = {"headers": {"X-Key": {"env": "SHOP_KEY"}}, "cookies": {"store": "7"}}
        write_site(home, shop.url, spider="mine", proxy=proxy.url, locale="de_DE", **sent)
        manifest = crawled(home)
    assert len(prices(home, manifest)) == 3
    assert (len(proxy.visits), shop.visits) == (6, [])
    assert {(v.headers["X-Key"], v.headers["Accept-Language"]) for v in proxy.visits} == {
        (key, "de-DE,de;q=0.9")
    }
    cookies = [set(visit.headers["Cookie"].split("; ")) for visit in proxy.visits]
    assert cookies == [{"store=7"}] * 2 + [{"store=7", "b=c"}] * 4
    assert key not in str(rows(home, manifest.batch_id, "replies"))


@pytest.mark.slow
@pytest.mark.skipif(
    not (shutil.which("chromium") or os.environ.get("REQUIRE_CHROMIUM")), reason="no Chromium"
)
def test_a_spider_gets_rendered_pages(home, shop):
    script = "fetch('/price').then(r => r.text()).then(t => document.querySelector('b').append(t))"
    shop.pages |= {"/": f"{page('Saw', '')}<script>{script}</script>", "/price": "7 €"}
    write_site(home, shop.url, spider="mine", render=True)
    assert prices(home, crawled(home)) == {"Saw": 7}


def test_a_spiders_own_proxy_is_not_passed_over_in_silence(home, shop):
    with ShopServer() as proxy:
        write(home, SPIDER.replace("meta=response.meta", f"meta={{'proxy': '{proxy.url}'}}"))
        assert "Give it as `proxy` in the site file" in crawled(home).error
    assert (shop.paths, proxy.paths) == (["/robots.txt", "/"], [])


def test_a_host_that_must_be_public_is_not_reached(home, shop):
    write_site(home, shop.url, spider="mine", public_hosts=[shop.url.removeprefix("http://")])
    assert "has the private address" in crawled(home).error
    assert not shop.visits


@pytest.mark.parametrize(
    ("pages", "keys", "why"),
    [
        ({"/p/2": "<h1>No price</h1>"}, {}, "'strip' (spiders/mine.py, line 10)"),
        ({"/p/2": Reply(status=400)}, {}, "/p/2: HTTP 400"),
        ({"/p/2": Reply(status=403)}, {}, "blocked at"),
        ({}, {"max_pages": 5}, "stopped at max_pages, 5 requests"),
        ({}, {"scrapy_settings": {"DEPTH_LIMIT": 1}}, "DEPTH_LIMIT left out 2 links"),
        ({}, {"scrapy_settings": {"CLOSESPIDER_ITEMCOUNT": 1}}, "closespider_itemcount"),
        ({}, {"whole_shop": False}, ""),
    ],
)
def test_a_crawl_that_may_have_missed_offers_is_not_complete(home, shop, pages, keys, why):
    shop.pages |= pages
    write_site(home, shop.url, spider="mine", **keys)
    manifest = crawled(home)
    assert prices(home, manifest)
    assert not manifest.complete
    assert why in notes(manifest)


@pytest.mark.parametrize(
    ("pages", "complete"),
    [
        ({"/p/2": None}, [True]),
        ({"/c": None}, [False, True]),
        ({"/c": "<p>Back soon</p>"}, [False, True]),
        ({"/p/2": links("/p/1")}, [False, True]),
        ({"/robots.txt": "User-agent: *\nDisallow: /c"}, [False, False]),
    ],
)
def test_a_page_that_led_to_offers_and_no_longer_does(home, shop, pages, complete):
    assert crawled(home).complete
    shop.pages |= pages
    assert [crawled(home).complete for _ in complete] == complete


@pytest.mark.parametrize(
    ("pages", "old", "new", "ending", "why"),
    [
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "", "", "blocked", "robots.txt forbids"),
        ({"/": Reply(status=403)}, "", "", "blocked", "a bot wall"),
        ({"/": None}, "", "", "error", "HTTP 404"),
        ({}, ".strip()", ".strap()", "error", "raised AttributeError"),
        ({}, '"price"', '"cost"', "error", "no item of the spider has a `price`"),
        ({}, "parse(self, response)", "start_requests(self)", "error", "raised NameError"),
        ({}, "import scrapy", "import scrapy, nowhere", "error", "mine.py cannot be loaded: Mod"),
        ({}, '"mine"\n', '"mine"\n    def __init__(self, zip): pass', "error", "argument: 'zip'"),
        ({}, "\n    def", "class Twin(Mine):\n    name = 'mine'\n    def", "error", "same name"),
        ({}, '"mine"', '"other"', "error", 'has a scrapy.Spider with `name = "mine"`'),
    ],
)
def test_a_crawl_that_reads_nothing_says_why(home, shop, pages, old, new, ending, why):
    shop.pages |= pages
    write(home, SPIDER.replace(old, new))
    assert why in getattr(crawled(home), ending)


@pytest.mark.slow
def test_items_with_no_url_keep_their_ids_as_they_move_between_pages(home, shop):
    body = """
        yield from response.follow_all(css="a")
        for name in response.css("i::text").getall():
            yield {"name": name, "price": f"{len(name)} €"}
"""
    write(home, SPIDER[: SPIDER.index("        yield")] + body)
    for first, last in (("<i>Saw</i><i>Drill</i>", "Hammer"), ("<i>Hammer</i><i>Saw</i>", "Drill")):
        shop.pages |= {"/": f"{first}<a href=/2>2</a>", "/2": f"<i>{last}</i>"}
        crawled(home)
        pipeline.build(home)
    found = ask(home, "SELECT name, price, status FROM offers ORDER BY price")
    assert found == [("Saw", 3, "listed"), ("Drill", 5, "listed"), ("Hammer", 6, "listed")]
    assert not ask(home, "FROM price_changes")


def test_our_readers_and_frontier_leave_a_spiders_crawls_alone(home, shop):
    shop.pages["/p/1"] = product("Saw 1", "99.00").replace("</h1>", "</h1><b>5 €</b>")
    first = crawled(home)
    corrections.replay(home)
    assert [batch.id for batch in catalogue.read(home.lake)] == [first.batch_id]
    with pytest.raises(PricelakeError, match="read by your spider mine"):
        corrections.teach(home, "shop", f"{shop.url}/p/1", price="99")
    write_site(home, shop.url)
    assert crawled(home).counts["walks"] == 1


def test_a_stores_arguments_are_added_to_its_files(home):
    (home.sites / "shop.yaml").write_text(
        "start_urls: [https://shop.example/]\nspider: mine\nspider_args: {aisle: 07, zip: 1}\n"
        "stores: {east: {spider_args: {zip: 01067}}}"
    )
    assert load_site(home, "shop-east").spider_args == {"aisle": "07", "zip": "01067"}
    assert spider_files.named_by_sites(home) == {"shop-east": "mine"}


def test_a_mistake_in_one_file_is_named_and_stops_nothing_else(home, shop, cli):
    write(home, "name = 'mine'\ndef broken(:", "broken.py")
    write(home, "process = CrawlerProcess()", "script.py")
    write(home, f"open({str(home.path / 'ran')!r}, 'w')", "unrelated.py")
    write_site(home, shop.url, "typo", spider="mien")
    assert len(prices(home, crawled(home))) == 3
    said = cli("status").out
    assert "broken.py is not valid Python: invalid syntax (broken.py, line 2)" in said
    assert "script.py, line 1: it starts a crawl" in said
    assert f'typo: No file of {home.spiders} has a scrapy.Spider with `name = "mien"`' in said
    assert not (home.path / "ran").exists()


def test_push_checks_spiders_and_shares_their_files(home, shop, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PRICELAKE_LAKE", str(tmp_path / "lake"))
    write(home, f"import acme.words\n{SPIDER}")
    assert "No module named 'acme' (spiders/mine.py, line 1)" in cli("push", code=1).err
    for name in ("acme/words.py", "acme/urls.txt", ".env", ".venv/lib.py"):
        write(home, "", name)
    cli("push")
    shared_home.pull(worker := Home(tmp_path / "worker").make())
    files = {str(p.relative_to(worker.spiders)) for p in worker.spiders.rglob("*.*")}
    assert files == {"mine.py", "acme/words.py", "acme/urls.txt"}
    assert len(prices(worker, crawled(worker))) == 3


@pytest.mark.parametrize(
    "change",
    [
        *({"spider": "other"}, {"spider": None}, {"spider_args": {"a": "b"}}),
        *({"scrapy_settings": {"EXTENSIONS": {"os.abort": 1}}}, {"hosts": ["127.0.0.1:9"]}),
    ],
    ids=str,
)
def test_the_browser_cannot_change_what_runs(home, shop, change):
    before = (path := home.sites / "shop.yaml").read_text()

    def save(keys):
        text = json.dumps(json.loads(before) | keys)
        site_edits.save(home, path, text, "admin", site_edits.version_of(before))

    with pytest.raises(PricelakeError, match="on the server"):
        save(change)
    save({"max_pages": 9})
    assert load_site(home, "shop").max_pages == 9


@pytest.mark.parametrize(
    ("keys", "why"),
    [
        ({"spider": "mine", "shards": 2}, "Remove `shards`"),
        ({"spider": "mine", "flow": [{"get": "/"}]}, "Remove `flow`"),
        ({"spider": "mine", "scrapy_settings": {"depth_limit": 1}}, "in capitals"),
        ({"spider_args": {"a": "b"}}, "Add `spider`"),
    ],
)
def test_keys_that_would_do_nothing_are_refused(home, keys, why):
    write_site(home, "https://shop.example/", **keys)
    with pytest.raises(PricelakeError, match=why):
        load_site(home, "shop")
