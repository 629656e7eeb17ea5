"""Crawls of shops that are misread, and `teach`."""

from datetime import UTC, datetime, timedelta

import pytest

from pricelake import corrections, maintenance
from pricelake.core.errors import PricelakeError
from pricelake.lake import catalogue, journal, lessons
from pricelake.lake.home import Home
from pricelake.spiders.crawl import crawl
from tests.batches import ask
from tests.shop_server import ShopServer, links, listing, publish, rows, write_site
from tests.spiders.extraction.pages import json_ld, stated_offer
from tests.spiders.extraction.shops import amounts, markup, page, price_of
from tests.spiders.frontier.test_bulk import THEME, products

NUMBERS = range(6)
PRICES = "SELECT price FROM offers ORDER BY name"


def shop_pages(design, on_card=None):
    pages = {f"/p/teapot-{n}": design(n) for n in NUMBERS}
    if not on_card:
        return pages | {"/": links(*pages)}
    cards = [(f"/p/teapot-{n}", f"Teapot {n}", on_card(n)) for n in NUMBERS]
    return pages | {"/": listing(*cards).replace("€", "$")}


def ambiguous(n, decoy=None):
    return page(n, amounts(qa=decoy or price_of(n) + 6, qb=price_of(n)))


def misread(n, rise=0):
    net = price_of(n) // 3 + rise
    return page(n, amounts(price=net, qb=price_of(n) + rise), head=markup(n, net))


def right(rise=0):
    return [(price_of(n) + rise,) for n in NUMBERS]


def crawled_prices(home, **options):
    observed = rows(home, crawl(home, "shop", **options), "observations")
    return sorted((row["price"],) for row in observed if row["kind"] == "page")


def test_an_ambiguous_shop_publishes_nothing_until_it_is_taught(home, cli):
    with ShopServer(shop_pages(ambiguous)) as shop:
        write_site(home, shop.url)
        assert "needs a look" in cli("run", code=1).err
        assert ask(home, PRICES) == []

        shop.visits.clear()
        taught = cli("teach", "shop", f"{shop.url}/p/teapot-1", "--price", "$27,90").out
        assert not shop.visits
        assert "6 of 6 stored product pages changed. Still doubtful: 0." in taught
        assert ask(home, PRICES) == right()
        assert ask(home, "FROM quarantine") == []
        assert "needs a look" not in cli("status").out
        assert "34.90" in cli("extract", f"{shop.url}/p/teapot-2", "--site", "shop").out

        shop.pages = shop_pages(lambda n: ambiguous(n, decoy=40))
        assert crawled_prices(home) == right()
    assert "otherwise: 0; the same: 2" in cli("replay", "--no-build").err

    assert "27.90" in cli("teach", "shop").out
    cli("teach", "shop", "--forget", "--no-build")
    assert "no lessons" in cli("teach", "shop").out


@pytest.mark.slow
def test_a_misread_shop_is_corrected_and_its_cards_do_not_undo_that(home, cli):
    def pages(rise):
        return shop_pages(lambda n: misread(n, rise), lambda n: price_of(n) // 3 + rise)

    with ShopServer(pages(0)) as shop:
        write_site(home, shop.url, refresh={"details_days": 3650})
        publish(home, crawl(home, "shop"))
        shop.pages = pages(1)
        cli("run")
        ids = ask(home, "SELECT offer_id FROM offers ORDER BY name")
        assert ask(home, PRICES)[1] == (10,)

        cli("teach", "shop", f"{shop.url}/p/teapot-1", "--price", "27.90")
        history = set(ask(home, "SELECT price FROM price_history"))
        # The refresh opened a few pages, to check their cards.
        assert set(right()) < history < {*right(), *right(1)}
        shop.pages = pages(2)
        cli("run")
    assert ask(home, PRICES) == right(2)
    assert ask(home, "SELECT offer_id FROM offers ORDER BY name") == ids


@pytest.mark.slow
def test_a_taught_sku_keeps_the_ids_and_a_correction_passes_where_history_has_expired(home, cli):
    def design(n):
        stated = json_ld(name=f"Teapot {n}", sku=f"db{n}", offers=stated_offer(str(n + 1)))
        box = amounts(price=n + 1, qb=price_of(n)) + f"<p class=ident>K-{n}7</p>"
        return page(n, box, head=stated)

    with ShopServer(shop_pages(design)) as shop:
        write_site(home, shop.url)
        publish(home, old := crawl(home, "shop"))
        cli("run")
        ids = ask(home, "SELECT offer_id FROM offers ORDER BY name")
        for key in catalogue.find(home.lake, old).manifest.files("replies"):
            home.lake.delete(key)
        cli("teach", "shop", f"{shop.url}/p/teapot-1", "--sku", "K-17", "--price", "27.9")
    found = ask(home, "SELECT offer_id, sku, price FROM offers ORDER BY name")
    assert found == [(*ids[n], f"K-{n}7", price_of(n)) for n in NUMBERS]


def test_add_shows_doubt_and_teach_works_before_any_crawl(home, cli):
    with ShopServer(shop_pages(ambiguous)) as shop:
        added = cli("add", shop.url, "--name", "shop", "--delay", "0").out
        assert "needs a look" in added
        assert "26.90 USD" in added
        assert "% confidence" in added
        cli("teach", "shop", f"{shop.url}/p/teapot-0", "--price", "26.90", "--no-build")
        taught = cli("teach", "shop", f"{shop.url}/p/teapot-1", "--price", "27.90", "--no-build")
        assert "That replaces the price 26.90" in taught.out
        assert "pricelake run shop" in taught.out
        assert crawled_prices(home) == right()


def test_a_shop_with_no_known_product_page_can_be_taught(home):
    def design(n):
        return page(n, f"<p>Yours for a mere <b>{price_of(n)}</b> today</p>", buy="")

    with ShopServer(shop_pages(design)) as shop:
        write_site(home, shop.url, currency="EUR")
        assert crawled_prices(home) == []
        taught = corrections.teach(home, "shop", f"{shop.url}/p/teapot-1", price="27,90 €")
        assert "pricelake run shop" in taught.notes[0]
        assert crawled_prices(home) == right()


def test_a_taught_shop_is_read_from_its_pages_and_not_its_bulk_interface(home):
    pages = shop_pages(ambiguous)
    pages |= {"/": pages["/"] + THEME, "/products.json": products(1, 2)}
    with ShopServer(pages) as shop:
        write_site(home, shop.url, currency="USD", bulk_url=f"{shop.url}/products.json")
        taught = corrections.teach(home, "shop", f"{shop.url}/p/teapot-1", price="27.90")
        assert "bulk_url" in taught.notes[0]
        assert crawled_prices(home) == right()


@pytest.mark.parametrize(
    ("path", "given", "keys", "said"),
    [
        ("/p/teapot-1", {"price": "5"}, {}, r"(?s)5.00 is not on .*33\.90.*27\.90"),
        ("/p/teapot-1", {"price": "27.90", "sku": "X9"}, {}, "'X9' is not on"),
        ("/p/teapot-1", {"price": "cheap"}, {}, "not an amount"),
        ("/p/teapot-1", {"price": "-27.90"}, {}, "not an amount"),
        ("/p/teapot-1", {"price": "33.90", "list_price": "27.90"}, {}, "above the price"),
        ("/p/teapot-1", {"price": "27.90"}, {"fields": {"price": ".qa"}}, "selector"),
        ("/p/none", {"price": "27.90"}, {}, "HTTP 404"),
        ("/p/teapot-1", {}, {}, "Give a price"),
    ],
)
def test_what_cannot_be_learned_changes_nothing(home, path, given, keys, said):
    with ShopServer(shop_pages(ambiguous)) as shop:
        write_site(home, shop.url, **keys)
        with pytest.raises(PricelakeError, match=said):
            corrections.teach(home, "shop", shop.url + path, **given)
    assert home.lake.keys(lessons.FOLDER) == []


def test_another_shops_page_is_refused_unfetched(home, cli):
    with ShopServer() as shop, ShopServer(shop_pages(ambiguous)) as other:
        write_site(home, shop.url)
        refused = cli("teach", "shop", f"{other.url}/p/teapot-1", "--price", "27.90", code=1)
    assert "product page of shop" in refused.err
    assert not other.visits


def test_lessons_and_templates_live_on_s3_and_outlast_maintenance(home, s3_url):
    (home.path / "settings.yaml").write_text(f"lake: {s3_url}")
    home = Home(home.path)
    with ShopServer(shop_pages(ambiguous)) as shop:
        write_site(home, shop.url)
        [taught] = corrections.teach(home, "shop", f"{shop.url}/p/teapot-1", price="27.90").lessons
        for _ in range(journal.MERGE_FROM):
            lessons.record(home.lake, "shop", [taught], [taught])
        for days in (1, 2):
            maintenance.maintain(home, datetime.now(UTC) + timedelta(days)).check()
        assert len(home.lake.keys(lessons.FOLDER)) == 1
        assert crawled_prices(home) == right()
    assert len(home.lake.keys("templates")) == 1
