"""Crawls that learn a shop's templates and currency, and what they keep of them."""

import logging
from datetime import UTC, datetime, timedelta

import pytest

from pricelake.config.site_files import load_site
from pricelake.core.template import Learned
from pricelake.lake import catalogue, templates
from pricelake.spiders.add_site import add_site
from pricelake.spiders.crawl import crawl
from pricelake.spiders.replay import replay
from pricelake.spiders.urls.rules import clusters
from pricelake.transforms import reply_expiry
from tests.batches import days_ago, judge, land_clean
from tests.shop_server import ShopServer, links, listing, publish, rows, write_site
from tests.spiders.extraction.shops import amounts, markup, page, price_of, two_amounts


def served(pages, **more):
    paths = {f"/p/teapot-{n}": html for n, html in pages.items()} | more
    return paths | {"/": links(*paths)}


def prices(home, batch_id):
    found = (row for row in rows(home, batch_id, "observations") if row["kind"] == "page")
    return {int(row["source"].rpartition("-")[2]): row["price"] for row in found}


def ambiguous(n, head=""):
    return page(n, amounts(qa=price_of(n) + 6, qb=price_of(n)), head=head)


def test_the_first_crawl_settles_its_pages_and_only_a_published_one_is_recalled(home, caplog):
    caplog.set_level(logging.INFO, "pricelake")
    right = {n: price_of(n) for n in range(7)}
    with ShopServer(served({n: ambiguous(n, markup(n) * (n > 1)) for n in right})) as shop:
        write_site(home, shop.url, throttle={"delay": 0, "concurrency": 1})
        first = crawl(home, "shop")
        assert prices(home, first) == right
        assert "2 of 7 product pages were read by template" in caplog.text

        shop.pages = served({n: ambiguous(n) for n in right})
        judge(home, first, "held")
        assert set(prices(home, crawl(home, "shop")).values()) == {None}
        assert list(replay(home, "shop")) == []
        catalogue.decide(home.lake, first, "accept")
        publish(home, settled := crawl(home, "shop"))
        assert prices(home, settled) == right
        catalogue.decide(home.lake, first, "retract")
        assert set(prices(home, crawl(home, "shop")).values()) == {None}


def test_a_crawl_says_that_a_template_stopped_fitting(home):
    with ShopServer(served({n: two_amounts(n, marked=True) for n in range(8)})) as shop:
        write_site(home, shop.url)
        publish(home, crawl(home, "shop"))
        shop.pages = served({n: two_amounts(n, marked=n > 3, price_in="qa") for n in range(8)})
        second = crawl(home, "shop")
    assert prices(home, second) == {n: price_of(n) for n in range(8)}
    assert "p.qb stopped fitting" in catalogue.find(home.lake, second).manifest.notes[0]
    assert list(replay(home, "shop")) == []


def test_a_flow_reads_its_pages_together(home):
    cards = [(f"/p/teapot-{n}", f"Teapot {n}", None) for n in range(5)]
    pages = served({n: ambiguous(n, markup(n) * (n > 1)) for n in range(5)})
    with ShopServer(pages | {"/": listing(*cards)}) as shop:
        write_site(home, shop.url, flow=[{"get": "/"}, {"read": "products"}])
        assert prices(home, crawl(home, "shop")) == {n: price_of(n) for n in range(5)}


def test_a_page_that_only_its_shop_shows_to_be_a_products_is_logged_as_one(home):
    def design(n):
        return page(n, f"<p>${price_of(n) + 6}</p><p>${price_of(n)}</p>", buy="<p>In stock</p>")

    def marked(n):
        return design(n).replace("</head>", f"{markup(n)}</head>")

    (home.path / "readers").mkdir()
    (home.path / "readers/shy.py").write_text(
        "from dataclasses import replace\nfrom pricelake import Reader\n"
        "class Shy(Reader):\n    name = 'shy'\n"
        "    def claims(self, reply): return any(r.fault for r in reply.generic.readings)\n"
        "    def read(self, reply): return replace(reply.generic, kind='other', readings=[])\n"
    )
    with ShopServer(served({n: marked(n) if n else design(n) for n in range(4)})) as shop:
        write_site(home, shop.url, throttle={"delay": 0, "concurrency": 1})
        batch_id = crawl(home, "shop")
    assert prices(home, batch_id) == {n: price_of(n) for n in range(4)}
    outcomes = [row["outcome"] for row in rows(home, batch_id, "fetches")]
    counts = catalogue.find(home.lake, batch_id).manifest.counts
    assert outcomes.count("product") == counts["product"] == counts["observations"] == 4
    assert list(replay(home, "shop")) == []


def test_a_replay_knows_the_currency_that_an_unstored_page_gave(home):
    terms = "<html lang=en><h1>Terms</h1><p>All prices are in CAD.</p></html>"
    pages = served({n: page(n, amounts(price=price_of(n))) for n in range(3)}, **{"/terms": terms})
    with ShopServer(pages) as shop:
        write_site(home, shop.url)
        batch_id = crawl(home, "shop")
    assert {row["currency"] for row in rows(home, batch_id, "observations")} == {"CAD"}
    assert list(replay(home, "shop")) == []


def test_doubtful_pages_are_neither_duplicates_nor_different(home):
    with ShopServer(served({1: ambiguous(1), 2: ambiguous(1), 3: ambiguous(3)})) as shop:
        write_site(home, shop.url)
        manifest = catalogue.find(home.lake, crawl(home, "shop")).manifest
    judged = [one.url for one in clusters.pages(home.lake, manifest) if one.subject]
    assert judged == [f"{shop.url}/p/teapot-3"]


def test_what_crawls_learned_goes_with_their_replies_unless_it_is_recalled(home):
    for days in range(8, 0, -1):
        facts = {"at": days_ago(days), "kind": "crawl", "counts": {"walks": 1, "observations": 0}}
        templates.store(home.lake, land_clean(home, "shop", [], **facts), Learned())
    reply_expiry.expire(home, "shop")
    assert len(home.lake.keys("templates")) == 8
    reply_expiry.expire(home, "shop", datetime.now(UTC) + timedelta(days=9999))
    landed = catalogue.read(home.lake, "shop")
    kept = [batch for batch in landed if templates.load(home.lake, batch.manifest)]
    assert kept == landed[-templates.WALKS :]


@pytest.mark.parametrize(
    ("signs", "written", "said"),
    [
        (["$"] * 3, None, "USD, from a guess"),
        (["€"] * 3, "EUR", "EUR, from a code or sign beside the prices"),
        (["$", "$", "CA$"], "CAD", "CAD, from a code or sign beside the prices"),
        (["€", "€", "£"], None, "disagree"),
    ],
)
def test_add_says_where_the_currency_came_from_and_writes_only_a_fact(home, signs, written, said):
    pages = {n: page(n, f"<p class=price>{sign}{price_of(n)}</p>") for n, sign in enumerate(signs)}
    with ShopServer(served(pages)) as shop:
        added = add_site(home, shop.url, name="shop", delay=0)
    assert said in added.currency
    assert load_site(home, "shop").currency == written
    assert ("set `currency`" in added.currency) == (written is None)
