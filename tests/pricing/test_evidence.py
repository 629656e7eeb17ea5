"""Evidence, its retention and the MAP alert, from real crawls of loopback shops."""

import hashlib
import io
import json
import zipfile
from datetime import UTC, datetime

import pyarrow.parquet as pq
import pytest

from pricelake import pipeline
from pricelake.core.errors import Damaged
from pricelake.lake import batches, catalogue, generations
from pricelake.lake.home import Home
from pricelake.maintenance import maintain
from pricelake.pricing import alerts
from pricelake.pricing.evidence import NoEvidence, find_evidence
from pricelake.spiders.replay import replay
from pricelake.transforms.build import build
from tests import clock
from tests.batches import ask, copy, days_ago, judge, land_clean, land_own
from tests.lake.test_compaction import later
from tests.pricing.test_alerts import hook  # noqa: F401
from tests.shop_server import Reply, ShopServer, links, listing, product, write_site
from tests.spiders.frontier.test_continuous import NEVER, ValidatingShop

pytestmark = pytest.mark.slow

GTIN = "04006381333931"
OWN = {"sku": "K1", "name": "Arno Kettle", "gtin": GTIN, "price": 120, "cost": 55.55, "map": 100}
KETTLE = {6: "105.00", 5: "90.00", 4: "90.00", 3: "90.00", 2: "110.00", 1: "110.00"}
"""Its price, by how many days ago."""


def kettle(price):
    return product("Arno Kettle", price).replace('"sku"', f'"gtin": "{GTIN}", "sku"')


def crawl(home, site, day, **options):
    with clock.set_to(days_ago(day, 12)):
        judge(home, batch_id := pipeline.crawl(home, site, **options))
    return batch_id


def offer(home, name):
    [(offer_id,)] = ask(home, "SELECT offer_id FROM offers WHERE name = ? AND site <> 'mine'", name)
    return offer_id


def on(home, day, name="Arno Kettle"):
    return find_evidence(home, offer(home, name), days_ago(day).date())


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """The mug always costs what the kettle does under MAP. Day 4's kettle is a 304."""
    home = Home(tmp_path_factory.mktemp("evidence")).make()
    land_own(home, [OWN], at=days_ago(9), currency="EUR")
    with ValidatingShop() as shop:
        write_site(home, shop.url, refresh=NEVER)
        for day, price in KETTLE.items():
            shop.pages = {
                "/": links("/p/kettle", "/p/mug"),
                "/p/kettle": kettle(price) + f"<!-- {5 if day == 4 else day} -->",
                "/p/mug": product("Plain Mug", "90.00") + f"<!-- {day} -->",
            }
            crawl(home, "shop", day, full=True)
            if day == 4:
                build(home)
    build(home)
    return home


@pytest.fixture
def shop(crawled, home):
    return copy(crawled, home.path)


def test_the_zip_holds_the_days_page_with_its_url_time_and_digest(shop, cli, tmp_path):
    path, day = tmp_path / "case.zip", f"{days_ago(3):%F}"
    ran = cli("evidence", "shop:Arno Kettle", "--on", day, "-o", path)
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    page = kettle("90.00") + "<!-- 3 -->"
    digest, record = hashlib.sha256(page.encode()).hexdigest(), json.loads(files["evidence.json"])
    assert (files["page.html"], files["SHA256SUMS"]) == (page, f"{digest}  page.html\n")
    assert (record["price"], record["sha256"], record["not_modified"]) == ("90.00", digest, False)
    assert record["violation"] == {"map": "100.00", "currency": "EUR", "price": "90.00"}
    assert record["url"].endswith("/p/kettle")
    assert record["fetched_at"].startswith(f"{day}T12:0")
    assert (ran.out, ran.err) == (files["README.txt"], "")
    assert "55.55" not in files["README.txt"]


def test_the_default_is_the_latest_price_and_points_to_an_earlier_violation(shop, cli):
    ran = cli("evidence", offer(shop, "Arno Kettle"))
    assert "110.00 EUR" in ran.out
    assert f"Fetched:     {days_ago(1):%F}" in ran.out
    assert "MAP" not in ran.out
    assert f"last was seen on {days_ago(3):%F}" in ran.err
    assert "not read on" in cli("evidence", "shop:Plain Mug", "--on", f"{days_ago(0):%F}").err


def test_each_day_has_the_price_that_was_read_on_it(crawled):
    for day, price in KETTLE.items():
        found = on(crawled, day)
        assert (f"{found.price:.2f}", found.fetched_at.date()) == (price, days_ago(day).date())
        assert found.body.startswith(kettle(price).encode())
        assert bool(found.violation) == (price == "90.00")


def test_a_304_gives_the_page_that_it_confirmed_and_both_times(crawled):
    sent, confirmed = on(crawled, 5), on(crawled, 4)
    assert (confirmed.not_modified, confirmed.body) == (True, sent.body)
    assert abs((confirmed.downloaded_at - sent.fetched_at).total_seconds()) < 1
    assert (sent.not_modified, sent.downloaded_at) == (False, sent.fetched_at)


@pytest.mark.parametrize(
    ("words", "error"),
    [
        (["mine:K1"], "it was imported from catalogue.csv:2"),
        (["shop:Plain Mug", "--on", "2020-01-01"], "had no price on 2020-01-01"),
        (["shop:Plain Mug", "--on", "9999-12-31"], "has not begun"),
        (["999"], "There is no offer 999"),
    ],
)
def test_without_a_page_it_says_why_and_writes_nothing(shop, cli, tmp_path, words, error):
    assert error in cli("evidence", *words, "-o", tmp_path / "case.zip", code=1).err
    assert not (tmp_path / "case.zip").exists()


def age(home):
    for days in (100, 101, 102):
        maintain(home, later(days)).check()


def test_a_violations_replies_outlast_retention_packs_a_replay_and_the_map(shop):
    before = [on(shop, day) for day in (5, 4, 3)]
    write_site(shop, "http://127.0.0.1:1/", fields={"brand": "h1"})
    for batch_id in replay(shop, "shop"):
        judge(shop, batch_id)
    assert maintain(shop, later(100)).done["Files of old replies deleted"] == 0  # Not yet built.
    build(shop)
    age(shop)
    assert not [key for key in shop.lake.keys("batches/site=shop") if "observations" in key]
    assert [on(shop, day) for day in (5, 4, 3)] == before
    for day, name in ((6, "Arno Kettle"), (1, "Arno Kettle"), (4, "Plain Mug")):
        with pytest.raises(NoEvidence, match="keep_replies_days"):
            on(shop, day, name)
    assert find_evidence(shop, offer(shop, "Plain Mug")).body.endswith(b"<!-- 6 -->")

    [own] = catalogue.read(shop.lake, "mine")
    catalogue.decide(shop.lake, own.id, "retract")
    build(shop)
    age(shop)
    assert [on(shop, day).body for day in (5, 4, 3)] == [found.body for found in before]


def test_a_reply_that_was_kept_for_its_price_stays_once_that_is_a_violation(shop):
    age(shop)
    land_own(shop, [OWN | {"map": 115}], at=days_ago(3), currency="EUR")
    dearer = {"name": "Arno Kettle", "sku": "Arno Kettle", "price": 130, "currency": "EUR"}
    land_clean(shop, "shop", [dearer])
    build(shop)
    age(shop)
    assert on(shop, 2).violation.map == 115


@pytest.mark.parametrize("fault", ["damage", "upgrade"])
def test_nothing_expires_by_a_build_that_cannot_be_trusted(shop, cli, monkeypatch, fault):
    if fault == "damage":
        files = generations.files(shop.lake, generations.current(shop.lake).build_id)
        shop.lake.delete(files["steps/under_map.parquet"].key)
    else:
        monkeypatch.setattr("pricelake.transforms.lineage.code_digest", lambda: "later")
    assert maintain(shop, later(100)).done["Files of old replies deleted"] == 0
    assert "pricelake build" in cli("evidence", "shop:Plain Mug", code=1).err


@pytest.mark.parametrize("file", ["replies", "evidence"])
def test_a_damaged_reply_is_no_evidence(shop, file):
    folder = batches.folder(on(shop, 3).reply_id.partition("/")[0])
    if file == "evidence":
        age(shop)
    [key] = [key for key in shop.lake.keys(folder) if f"/{file}-" in key]
    data = bytearray(shop.lake.read(key))
    bodies = pq.read_metadata(io.BytesIO(data)).row_group(0).column(4)
    data[(bodies.dictionary_page_offset or bodies.data_page_offset) + 100] ^= 1
    shop.lake.put(key, bytes(data))
    with pytest.raises(Damaged, match=file):
        on(shop, 3)


def test_a_cards_price_gives_its_listing_and_a_bulk_price_its_reply(home, cli):
    names = [f"Kettle {letter}" for letter in "abcdefghijkl"]
    with ShopServer() as shop, ShopServer() as bulk:
        write_site(home, shop.url, refresh=NEVER)
        cards = [(f"/p/{name[-1]}", name, "10.00") for name in names]
        shop.pages = {href: product(name, price) for href, name, price in cards}
        shop.pages["/"] = listing(*cards)
        crawl(home, "shop", 2)
        shop.visits.clear()
        crawl(home, "shop", 1)
        unvisited = next(name for href, name, _ in cards if href not in shop.paths)

        mug = {"handle": "mug", "title": "Mug", "variants": [{"id": 1, "price": "19.99"}]}
        feed = json.dumps({"products": [mug]})
        bulk.pages["/products/mug"] = product("Mug")
        bulk.otherwise = lambda path: Reply(
            '{"products": []}' if "page=" in path and "page=1" not in path else feed,
            headers={"Content-Type": "application/json"},
        )
        write_site(home, bulk.url, "bulk", bulk_url=f"{bulk.url}/products.json", currency="EUR")
        crawl(home, "bulk", 1)
    build(home)
    page, card, record = on(home, 2, unvisited), on(home, 1, unvisited), on(home, 1, "Mug")
    assert (page.kind, page.url) == ("page", card.offer_url)
    assert (card.kind, card.url, card.body) == ("card", f"{shop.url}/", listing(*cards).encode())
    assert (record.body, "/products.json" in record.url) == (feed.encode(), True)
    assert "page.json" in cli("evidence", record.offer_id).out


def test_a_day_of_two_prices_gives_the_violation_and_not_a_reply_without_the_price(home):
    land_own(home, [OWN], at=days_ago(9), currency="EUR")
    with ShopServer() as shop:
        write_site(home, f"{shop.url}/p/kettle")
        for day, price in ((2.25, "90.00"), (2, "105.00")):
            shop.pages["/p/kettle"] = kettle(price)
            crawl(home, "shop", day, full=True)
    only_stock = {"availability": "out_of_stock", "unread": frozenset({"price"})}
    land_clean(home, "shop", [{"name": "Arno Kettle", "sku": "Arno Kettle"} | only_stock])
    build(home)
    assert on(home, 2).body == kettle("90.00").encode()
    assert find_evidence(home, offer(home, "Arno Kettle")).body == kettle("105.00").encode()


def test_each_violation_is_sent_once(home, hook):  # noqa: F811
    def after(*prices, **more):
        for price in prices:
            row = {"name": "Arno Kettle", "sku": "7", "gtin": GTIN, "seller": "Ann", "price": price}
            land_clean(home, "rival", [row | more], at=datetime.now(UTC))
        build(home)
        alerts.notify(home)
        return hook.lines.pop("/a", [])

    land_own(home, [OWN], at=days_ago(1))
    [line] = after(100, 90, availability="out_of_stock")
    assert line.startswith(
        "Under MAP: Arno Kettle is 90.00 USD at rival from Ann, against a MAP of 100.00 USD "
        f"(offer {offer(home, 'Arno Kettle')}, "
    )
    assert "55" not in line
    assert after(85) == after(None) == after(85) == []
    [line] = after(100, 95)
    assert "95.00 USD" in line
