import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pricelake.lake import catalogue
from pricelake.spiders.crawl import crawl
from pricelake.spiders.frontier.card_checks import SAMPLE
from pricelake.spiders.frontier.cards import is_due
from pricelake.spiders.frontier.change_rates import DAY_SECONDS
from pricelake.spiders.frontier.history.edges import Edges
from pricelake.spiders.frontier.listing_selection import select_listings
from pricelake.transforms.build import build
from tests.batches import ask
from tests.shop_server import ShopServer, listing, product, publish, redirect, sitemap, write_site


def stock(shop, prices, shown, menu=()):
    """Pages state `prices`. Cards, four to a page, do too, unless `shown` has another or False."""
    hrefs = {"moved": "/old-link", "tidied": "/p/tidied?sort=name"}
    cards = [
        (hrefs.get(name, f"/p/{name}"), f"Kettle {name}", shown.get(name, price))
        for name, price in prices.items()
        if shown.get(name) is not False
    ]
    shop.pages = {f"/p/{name}": product(f"Kettle {name}", price) for name, price in prices.items()}
    shop.pages |= {
        "/": listing(also=["/all", "/few", "/about", *menu]),
        "/about": listing(),
        "/few": listing(*cards[:4]),
        "/all": listing(*cards[:4], next_url="/all?page=2"),
        "/all?page=2": listing(*cards[4:8], next_url="/all?page=3"),
        "/all?page=3": listing(*cards[8:]),
        "/old-link": redirect("/p/moved"),
        "/sitemap.xml": sitemap(*(f"{shop.url}/p/{name}" for name in prices)),
    }
    shop.visits.clear()


def test_a_refresh_opens_only_the_pages_that_it_must_and_misses_no_price(home):
    names = ["a", "b", "c", "d", "moved", "tidied", "barred", "liar", "e", "f", "mute", "sold"]
    prices = dict.fromkeys([*names, "hidden", "retired"], "10.00")
    shown = {"liar": "8.00", "mute": None, "hidden": False}
    with ShopServer() as shop:
        site = write_site(home, shop.url, exclude=["barred"], refresh={"details_days": 3650})
        stock(shop, prices, shown)
        publish(home, walk := crawl(home, site))

        del prices["sold"], prices["retired"]
        prices = dict.fromkeys(["new", *prices, "mapped", "shelved"], "12.00")
        stock(shop, prices, shown | {"mapped": False, "shelved": False}, menu=["/shelf"])
        shop.pages["/p/retired"] = redirect("/all")
        shop.pages["/shelf"] = listing(also=["/p/shelved"])
        shop.pages["/sitemap.xml"] = sitemap(f"{shop.url}/p/a", f"{shop.url}/p/mapped")
        publish(home, refresh := crawl(home, site))

    wanted = ["new", "mapped", "shelved", "liar", "mute", "hidden", "sold", "retired"]
    opened = [f"/p/{name}" for name in wanted]
    listings = ["/", "/all", "/all?page=2", "/all?page=3", "/shelf"]
    needed = ["/robots.txt", "/sitemap.xml", *listings, *opened]
    checks = set(shop.paths).difference(needed)
    assert sorted(shop.paths) == sorted([*needed, *checks])
    assert len(checks) <= SAMPLE + 1
    first, second = (catalogue.find(home.lake, each).manifest for each in (walk, refresh))
    assert (first.complete, second.complete, second.whole) == (True, False, True)
    build(home)
    offers = ask(home, "SELECT name[8:], price::INTEGER, status FROM offers")
    expected = [(name, 12, "listed") for name in prices]
    expected += [("sold", 10, "delisted"), ("retired", 10, "delisted")]
    assert sorted(offers) == sorted(expected)


def test_each_page_falls_due_once_a_period_and_not_all_on_one_day():
    def due(day):
        start = day * DAY_SECONDS
        return [n for n in range(700) if is_due(f"shop/p/{n}", start, start + DAY_SECONDS, 7)]

    week = [due(day) for day in range(7)]
    assert sorted(n for day in week for n in day) == list(range(700))
    assert max(map(len, week)) < 140


def edges(targets):
    pairs = [(source, target) for source, each in enumerate(targets) for target in each]
    return Edges(*np.array(pairs, np.int64).reshape(-1, 2).T)


def test_one_long_listing_displaces_the_short_ones_that_it_holds():
    shown, onward = edges([[3, 4, 5, 6], [3, 4, 5], [6, 7, 8]]), edges([[], [2], []])
    assert select_listings(shown, onward, []) == [1]


@given(st.lists(st.sets(st.integers(0, 7))))
def test_a_cover_shows_every_item_and_no_listing_is_needless(shelves):
    rows = select_listings(edges(shelves), Edges(), [])
    assert set().union(*(shelves[row] for row in rows)) == set().union(*shelves)
    for row in rows:
        assert shelves[row].difference(*(shelves[other] for other in rows if other != row))
