"""Budgets, conditional requests, sitemap dates and counting, against loopback shops."""

import zlib
from datetime import UTC, datetime

import pytest

from pricelake.lake import catalogue, watchlist
from pricelake.spiders.crawl import crawl
from pricelake.spiders.frontier.card_checks import SAMPLE
from pricelake.spiders.replay import replay
from pricelake.transforms.build import build
from tests.batches import ask
from tests.shop_server import (
    Reply,
    ShopServer,
    links,
    listing,
    product,
    publish,
    rows,
    sitemap,
    write_site,
)

NEVER = {"details_days": 3650}
LONG_AGO = "Wed, 01 Jan 2020 00:00:00 GMT"


def run(home, shop, site, **options):
    shop.visits.clear()
    publish(home, batch_id := crawl(home, site, **options))
    manifest = catalogue.find(home.lake, batch_id).manifest
    assert manifest.error is None
    return manifest


def dated_sitemap(shop, dates):
    text = sitemap(*(shop.url + path for path in dates))
    for path, date in dates.items():
        text = text.replace(f"{path}</loc>", f"{path}</loc><lastmod>{date}</lastmod>")
    return text


@pytest.mark.slow
def test_a_budget_goes_to_listings_dated_and_watched_pages_and_what_is_new(home):
    shelved, loose = "abcdefgh", "klmnopqrstuv"
    with ShopServer() as shop:

        def stock(price, dates, *new):
            cards = [(f"/p/{name}", f"Kettle {name}", price) for name in shelved]
            shop.pages = {
                f"/p/{n}": product(f"Kettle {n}", price) for n in [*shelved, *loose, *new]
            }
            shop.pages |= {
                "/": links("/all", *(f"/p/{name}" for name in new)),
                "/all": listing(*cards[:4], next_url="/all?page=2"),
                "/all?page=2": listing(*cards[4:]),
                "/sitemap.xml": dated_sitemap(
                    shop, {f"/p/{n}": "2020-01-01" for n in loose} | dates
                ),
            }

        site = write_site(
            home, shop.url, throttle={"delay": 0, "concurrency": 1}, refresh=NEVER | {"budget": 9}
        )
        stock("10.00", {})
        walk = run(home, shop, site)
        watchlist.add(home.lake, watchlist.Watch(target="kettle s", kind="words", query="kettle s"))
        build(home)
        stock("11.00", {"/p/q": datetime.now(UTC).isoformat()}, "new")
        refresh = run(home, shop, site)

    first = ["/robots.txt", "/", "/sitemap.xml", "/p/s", "/p/q"]
    [check] = set(shop.paths[5:]) - {"/all", "/all?page=2", "/p/new"}
    assert (shop.paths[:5], check[3:] in shelved) == (first, True)
    assert (walk.complete, refresh.complete, refresh.whole, refresh.notes) == (
        True,
        False,
        False,
        [],
    )
    build(home)
    assert ask(
        home, "SELECT count(*), count(*) FILTER (price = 11) FROM offers WHERE status = 'listed'"
    ) == [(21, 11)]
    [(freshness, *spending)] = ask(
        home, "SELECT freshness, offers_per_request, requests_saved FROM site_health"
    )
    assert freshness == pytest.approx(1, abs=0.01)
    assert spending == [round(11 / 9, 2), walk.counts["requests"] - 9]


class ValidatingShop(ShopServer):
    """Products have an ETag, and listings a date."""

    def reply(self, path):
        reply = super().reply(path)
        asked = next(visit.headers for visit in reversed(self.visits) if visit.path == path)
        etag = f'"{zlib.crc32(reply.body.encode())}"'
        if asked.get("If-None-Match") == etag or asked.get("If-Modified-Since") == LONG_AGO:
            return Reply(status=304)
        validator = {"ETag": etag} if path.startswith("/p/") else {"Last-Modified": LONG_AGO}
        return Reply(reply.body, reply.status, validator)


def test_a_304_renews_every_offer_of_its_page_and_survives_a_replay(home):
    cards = [(f"/p/{name}", f"Kettle {name}", "10.00") for name in "abcdef"]
    pages = {href: product(name, "10.00") for href, name, _ in cards}
    pages |= {"/": listing(*cards[:3], next_url="/?page=2"), "/?page=2": listing(*cards[3:])}
    with ValidatingShop(pages) as shop:
        site = write_site(home, shop.url, refresh=NEVER)
        first = run(home, shop, site)
        shop.pages["/p/a"] = product("Kettle a", "12.00")
        second = run(home, shop, site, full=True)
        home.lake.delete(*first.files("replies"))

        write_site(home, shop.url, refresh=NEVER, fields={"brand": "h1"})
        [corrected] = replay(home, site)
        publish(home, corrected)
        build(home)
        replies = {row["reply_id"]: row["body"] for row in rows(home, second.batch_id, "replies")}
        home.lake.delete(*second.files("replies"))
        third = run(home, shop, site)

    def statuses(manifest):
        fetches = rows(home, manifest.batch_id, "fetches")
        return sorted(row["status"] for row in fetches if row["outcome"] in ("product", "listing"))

    assert (statuses(second), second.complete) == ([200] + [304] * 7, True)
    began = f"'{second.observed_from:%F %T.%f}'"
    renewed = f"status = 'listed' AND last_seen >= {began} AND price_seen >= {began}"
    prices = ask(home, f"SELECT price FROM offers WHERE {renewed} AND brand = name ORDER BY name")
    assert prices == [(12,), *[(10,)] * 5]
    for row in rows(home, corrected, "observations"):
        assert row["name"].encode() in replies[row["reply_id"]]
    assert set(statuses(third)) == {200}  # With no copy left, it asks again.


def test_numbered_urls_are_counted_through_and_dates_open_pages(home):
    def item(number):
        return f"/item?id={number}"

    cards = [(item(n), f"Kettle {n}", "10.00") for n in range(11, 21) if n != 15]
    pages = {item(n): product(f"Kettle {n}", "10.00") for n in [*range(10, 22), 23, 40]}
    with ShopServer(pages | {"/": listing(*cards), item(22): Reply(status=400)}) as shop:
        site = write_site(home, shop.url, refresh=NEVER)
        walk = run(home, shop, site)
        assert sorted(int(path[9:]) for path in shop.paths if "id=" in path) == list(range(7, 27))
        assert (walk.complete, walk.counts["product"]) == (True, 13)

        now = datetime.now(UTC).isoformat()
        shop.pages[item(25)] = product("Kettle 25")
        shop.pages[item(11)] = product("Kettle 11", "9.00")
        shop.pages["/"] = listing((item(11), "Kettle 11", "9.00"), *cards[1:])
        dates = {item(11): now, item(12): now, item(13): "2020-01-01", item(14): "soon"}
        shop.pages["/sitemap.xml"] = dated_sitemap(shop, dates)
        run(home, shop, site)

    unlisted, changed_unseen, counted = [10, 15, 21, 23], [12], [24, 25, 26, 27, 28]
    asked = sorted(int(path[9:]) for path in shop.paths if "id=" in path)
    checks = set(asked).difference(unlisted, changed_unseen, counted)
    assert asked == sorted([*unlisted, *changed_unseen, *counted, *checks])
    assert 11 in checks
    assert len(checks) <= 1 + SAMPLE
