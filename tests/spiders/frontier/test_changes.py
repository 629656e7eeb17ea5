"""A shop of 60 products changes after one walk, and no wrong price is published."""

import json
from decimal import Decimal

import pytest

from pricelake.expectations.validate import validate
from pricelake.lake import catalogue, watchlist
from pricelake.spiders.crawl import crawl
from pricelake.transforms.build import build
from tests.batches import ask
from tests.shop_server import ShopServer, listing, redirect, rows, sitemap, write_site

pytestmark = pytest.mark.slow

ALL = range(60)
WALL = "<html><title>Shop</title><h1>Before you continue</h1><button>Accept all cookies</button>"


def slug(n):
    return f"/p/kettle-{chr(97 + n // 26)}{chr(97 + n % 26)}"


def scaled(factor, numbers=ALL):
    return {n: round((20 + n) * Decimal(factor), 2) for n in numbers}


class Changing(ShopServer):
    def __init__(self, home, **keys):
        super().__init__()
        self.home = home
        write_site(home, self.url, **{"refresh": {"details_days": 3650}} | keys)
        self.show()

    def show(self, pages=(), cards=(), names=(), currency="USD", remark="", terms=()):
        prices, names = scaled(1) | dict(pages), {n: f"Kettle {n}" for n in ALL} | dict(names)
        shown = [(slug(n), names[n], price) for n, price in (prices | dict(cards)).items()]
        self.pages = {
            "/": listing(also=[f"/c/{name}" for name in "abc"]),
            "/sitemap.xml": sitemap(*(self.url + slug(n) for n in ALL)),
        }
        for at, name in enumerate("abc"):
            own, second = shown[20 * at : 20 * at + 20], f"/c/{name}?page=2"
            self.pages[f"/c/{name}"] = listing(*own[:10], next_url=second).replace("€", "$")
            self.pages[second] = listing(*own[10:]).replace("€", "$")
        for n, price in prices.items():
            offer = {
                "@type": "Offer",
                "price": str(price),
                "priceCurrency": currency,
                **dict(terms),
            }
            data = {"@type": "Product", "name": names[n], "sku": names[n], "offers": offer}
            self.pages[slug(n)] = (
                f'<html lang="en"><title>{names[n]}</title><script type="application/ld+json">'
                f'{json.dumps(data)}</script><h1>{names[n]}</h1><p class="price">${price} {remark}'
                "</p><button>Add to cart</button>"
            )

    def run(self, **options):
        self.visits.clear()
        batch_id = crawl(self.home, "shop", **options)
        validate(self.home, batch_id)
        return catalogue.find(self.home.lake, batch_id)

    @property
    def opened(self):
        return [path for path in self.paths if path.startswith("/p/")]

    def published(self):
        build(self.home)
        query = (
            "SELECT name[8:]::INT, price FROM offers WHERE status = 'listed' AND currency = 'USD'"
        )
        return dict(ask(self.home, query))


@pytest.fixture
def shop(home):
    with Changing(home, tax_included=True) as shop:
        assert shop.run().status == "published"
        yield shop


@pytest.mark.parametrize(
    ("pages", "cards"),
    [
        ({}, scaled("0.4")),
        ({}, scaled("1.35", range(20, 40))),
        (scaled("0.7"), scaled("0.58", range(5, 60, 11))),
        (scaled("1.1"), scaled(1)),
    ],
    ids=["all cards", "one category", "a few within a sale", "stale cards"],
)
def test_pages_outrank_cards_that_mislead(shop, pages, cards):
    shop.show(pages, cards)
    assert shop.run().reason is None
    assert shop.published() == scaled(1) | pages


def test_cards_give_no_price_until_they_agree_again(shop):
    shop.show(cards=scaled("0.4"))
    for full in (False, False, True):
        batch = shop.run(full=full)
        assert batch.reason is None
        seen = rows(shop.home, batch.id, "observations")
        assert {row["kind"] for row in seen if row["price"]} == {"page"}
    shop.show()
    shop.run()
    shop.run()
    assert len(shop.opened) == 3


def test_a_real_sale_is_believed_after_a_few_pages(shop):
    shop.show(scaled("0.7"))
    shop.run()
    assert 3 <= len(shop.opened) <= 6
    assert shop.published() == scaled("0.7")
    assert ask(shop.home, "SELECT state FROM site_health") == [("ok",)]


@pytest.mark.parametrize("keys", [{"max_pages": 9}, {"refresh": {"budget": 12}}])
def test_a_mass_change_is_not_believed_for_want_of_requests(shop, keys):
    write_site(shop.home, shop.url, **keys)
    shop.show(cards=scaled("0.8"))
    shop.run()
    assert shop.published() == scaled(1)


@pytest.mark.parametrize("factor", ["1", "1.35"])
def test_a_shop_that_changes_currency_is_held(shop, factor):
    shop.show(scaled(factor), currency="CAD")
    for full in (False, True):
        assert "the currency changed from USD to CAD" in shop.run(full=full).reason


def test_a_card_with_a_new_title_opens_its_page_once(shop):
    shop.show(names={47: "Toaster"})
    shop.run()
    assert slug(47) in shop.opened
    shop.run()
    assert slug(47) not in shop.opened


def test_pages_that_went_behind_their_cards_are_found_and_opened_on_return(shop):
    # The sample depends on the order of the walk. A crawl that is not validated shows it, and
    # leaves it as it is.
    shop.visits.clear()
    crawl(shop.home, "shop")
    sampled = [*map(slug, ALL)].index(shop.opened[0])
    gone = {slug(n) for n in ALL if n // 20 == sampled // 20}
    for path in gone:
        del shop.pages[path]
    fetches = rows(shop.home, shop.run().id, "fetches")
    assert sum(row["outcome"] == "gone" and "/p/" in row["url"] for row in fetches) == 20
    shop.show()
    shop.run()
    assert set(shop.opened) >= gone


@pytest.mark.parametrize(
    "change",
    [
        {"pages": scaled("0.8"), "remark": "excl. VAT"},
        {"terms": {"valueAddedTaxIncluded": False}},
    ],
)
def test_prices_before_tax_are_held_until_the_site_file_says_so(shop, change):
    shop.show(**change)
    for full in (False, True):
        assert "write `tax_included: false`" in shop.run(full=full).reason
    write_site(shop.home, shop.url, tax_included=False)
    assert shop.run(full=True).status == "published"


def test_a_first_batch_on_the_other_tax_basis_is_held_only_once(home):
    with Changing(home, tax_included=False) as shop:
        shop.show(remark="inkl. MwSt.")
        first = shop.run()
        assert "60 of 60 pages say that the price is with tax" in first.reason
        catalogue.decide(home.lake, first.id, "accept")
        assert shop.run().status == "published"


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (WALL, "a consent wall"),
        (redirect("/welcome"), "a consent wall"),
        ("<html><title>Shop</title><h1>Back shortly</h1>", "a page with no offer"),
    ],
    ids=["wall", "redirect", "blank"],
)
def test_pages_behind_a_wall_are_unread_and_not_absent(shop, cli, reply, told):
    shop.pages |= {slug(n): reply for n in range(20)} | {"/welcome": WALL}
    shop.pages["/"] = listing(also=["/c/b", "/c/c"])
    for _ in range(2):
        assert not shop.run(full=True).manifest.complete
    assert shop.published() == scaled(1)
    assert f"{told} stood in place of 20 of its pages" in cli("status").out


def test_a_walk_of_overlapping_result_pages_is_not_complete(home):
    cards = [(slug(n), f"Kettle {n}", 20 + n) for n in ALL]
    with Changing(home) as shop:
        del shop.pages["/sitemap.xml"]
        for number, (start, end) in enumerate([(0, 20), (15, 35), (30, 45)], start=1):
            page = listing(*cards[start:end], next_url=number < 3 and f"/all?page={number + 1}")
            shop.pages[f"/all?page={number}"] = page.replace("</h1>", "</h1><p>55 products</p>")
        shop.pages["/"] = listing(also=["/all?page=1"])
        shop.pages["/all"] = shop.pages["/all?page=1"]
        manifest = shop.run().manifest
    assert not manifest.complete
    assert "it counts 55 results, and 45 are distinct" in " ".join(manifest.notes)


def test_a_watched_page_is_read_at_each_crawl(shop):
    shop.published()
    [(product,)] = ask(shop.home, "SELECT product_id FROM offers WHERE name = 'Kettle 47'")
    watchlist.add(shop.home.lake, watchlist.Watch(target=str(product), kind="id", query="kettle"))
    shop.published()
    for _ in range(2):
        shop.run()
        assert slug(47) in shop.opened
