"""A real shop changes between a walk and a refresh. Each product changes in a way of its own."""

import json
from dataclasses import dataclass, field, replace

import pytest

from pricelake.lake.home import Home
from pricelake.spiders.crawl import crawl
from pricelake.transforms.build import build
from tests.batches import ask
from tests.shop_server import ShopServer, listing, publish, redirect, sitemap, write_site
from tests.transforms.test_incremental import check_against_a_full_build

pytestmark = pytest.mark.slow

BUY = "<p class='stock'>In stock</p><button>Add to cart</button>"


def barcode(number):
    digits = f"400638133{number:03}"
    return digits + str(-sum(int(d) * (3 if n % 2 else 1) for n, d in enumerate(digits)) % 10)


@dataclass
class Item:
    path: str
    name: str
    sku: str | None = None
    gtin: str | None = None
    price: int = 50
    sizes: dict = field(default_factory=dict)
    labelled: bool = True
    says: str = BUY
    stock: str | None = "InStock"

    @property
    def page(self):
        def offer(price, **more):
            stock = {"availability": f"https://schema.org/{self.stock}"}
            return {"@type": "Offer", "price": price, "priceCurrency": "EUR", **stock, **more}

        sizes = [
            offer(price, sku=f"{self.sku}-{size}", name=size if self.labelled else None)
            for size, price in self.sizes.items()
        ]
        data = {"@context": "https://schema.org", "@type": "Product", "name": self.name}
        data |= {"sku": self.sku, "gtin13": self.gtin, "offers": sizes or offer(self.price)}
        script = f'<script type="application/ld+json">{json.dumps(data)}</script>'
        price = f'<p class="price">€{self.price}.00</p>'
        return (
            f'<html lang="en"><title>{self.name}</title>{script if self.stock else ""}<body><main>'
            f"<h1>{self.name}</h1>{price if self.stock else ''}{self.says}</main></body></html>"
        )


SIZES = {"S": 50, "M": 60, "L": 70}
ENDED = "<p>This product has been discontinued.</p>"
NO_LONGER = "<div class='notice'>Sorry, this item is no longer available.</div>"
APOLOGY = (
    "<p>We are sorry, but this product is no longer available. "
    "Please have a look at our other kettles, or get in touch.</p>"
)
SAME, ENDS, NEW = "same", "delisted", "new"
OTHER = {"name": "Brisa Garden Hose", "price": 20}
# case: (the item, its change, what becomes of its offers, by price)
CASES = {
    "loses-a-size": (
        {"sizes": SIZES},
        {"sizes": {"M": 60, "L": 70}, "price": 60},
        [(50, ENDS), (60, SAME), (70, SAME)],
    ),
    "gains-sizes": (
        {},
        {"sizes": {"M": 50, "L": 70}},
        [(50, ENDS), (50, NEW), (70, NEW)],
    ),
    "reused": (
        {"gtin": barcode(1)},
        OTHER | {"sku": "H1", "gtin": barcode(2)},
        [(20, NEW), (50, ENDS)],
    ),
    "reused-no-sku": (
        {"sku": None, "gtin": barcode(3)},
        OTHER | {"gtin": barcode(4)},
        [(20, NEW), (50, ENDS)],
    ),
    "reused-no-codes": ({"sku": None}, OTHER, [(20, NEW), (50, ENDS)]),
    "reused-with-its-sku": (
        {"gtin": barcode(5)},
        OTHER | {"gtin": barcode(6)},
        [(20, NEW), (50, ENDS)],
    ),
    "renamed": ({}, {"sku": "R1", "price": 45}, [(45, SAME)]),
    "renamed-twice-over": (
        {"gtin": barcode(7)},
        {"sku": "R2", "name": "Jug", "price": 45},
        [(45, SAME)],
    ),
    "renamed-sizes": ({"sizes": SIZES}, {"sku": "R3"}, [(n, SAME) for n in SIZES.values()]),
    "renamed-bare-sizes": (
        {"sizes": SIZES, "labelled": False},
        {"sku": "R4"},
        [(n, SAME) for n in SIZES.values()],
    ),
    "shrinks": ({"name": "Mocca Beans 500 g"}, {"name": "Mocca Beans 400 g"}, [(50, SAME)]),
    "moves": ({"sku": None}, {"path": "/shop/item/moves", "price": 45}, [(45, SAME)]),
    "moves-far": ({"sku": None}, {"path": "/shop/item/far-away"}, [(50, SAME)]),
}
# case: what its page answers, while its card stays
STALE = {
    "missing": lambda item: None,
    "to-a-product": lambda item: redirect("/p/plain-a"),
    "to-a-category": lambda item: redirect("/all"),
    "to-the-home-page": lambda item: redirect("/"),
    "ended": lambda item: replace(item, says=ENDED, stock=None).page,
    "ended-stale-markup": lambda item: replace(item, says=ENDED).page,
    "no-longer": lambda item: replace(item, says=NO_LONGER, stock=None).page,
    "no-longer-stale-markup": lambda item: replace(item, says=NO_LONGER).page,
    "a-long-notice": lambda item: replace(item, says=APOLOGY).page,
    "no-longer-heading": lambda item: (
        replace(item, name="This product is no longer available", says="", stock=None).page
    ),
}
PLAIN = [f"plain-{a}{b}" for a in "abcdef" for b in ["", *"abcdef"]]
OFFERS = "SELECT offer_id, url, price, status, product_id FROM offers"


def stock(shop, items):
    cards = [(item.path, item.name, f"{item.price}.00") for item in items.values()]
    shop.pages = {item.path: item.page for item in items.values()} | {
        "/": listing(also=["/all"]),
        "/all": listing(*cards),
        "/sitemap.xml": sitemap(*(shop.url + item.path for item in items.values())),
    }


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """The offers before the change, and a home's answers after the refresh and after the walk."""
    home = Home(tmp_path_factory.mktemp("changing")).make()
    items = {
        case: Item(f"/p/{case}", f"Arno Kettle {case}", f"K-{case}")
        for case in [*CASES, *STALE, *PLAIN][:60]
    }
    items |= {case: replace(items[case], **given) for case, (given, _, _) in CASES.items()}

    def after_a_crawl(**refresh):
        publish(home, crawl(home, write_site(home, shop.url, refresh=refresh)))
        build(home)
        best = "SELECT best_url FROM products WHERE best_price IS NOT NULL"
        packs = "SELECT name, quantity, unit_price FROM offers WHERE url LIKE '%shrinks'"
        return {"offers": ask(home, OFFERS), "best": ask(home, best), "packs": ask(home, packs)}

    with ShopServer() as shop:
        stock(shop, items)
        before = after_a_crawl()
        changed = {case: replace(items[case], **change) for case, (_, change, _) in CASES.items()}
        stock(shop, items | changed)
        for case in ("moves", "moves-far"):
            shop.pages[items[case].path] = redirect(changed[case].path)
        shop.pages |= {items[case].path: answer(items[case]) for case, answer in STALE.items()}
        refreshed = after_a_crawl()
        walked = after_a_crawl(walk_days=0)
        later = after_a_crawl(details_days=3650)
    check_against_a_full_build(home)
    return before, changed, {"refresh": refreshed, "walk": walked, "later": later}


@pytest.mark.parametrize("crawl", ["walk", "later"])
@pytest.mark.parametrize("case", CASES)
def test_what_becomes_of_the_offers(story, case, crawl):
    before, changed, after = story
    products = {offer_id: product_id for offer_id, *_, product_id in before["offers"]}
    found = [
        (price, ENDS if status == "delisted" else SAME if products.get(id_) == product else NEW)
        for id_, url, price, status, product in after[crawl]["offers"]
        if url.endswith((f"/p/{case}", changed[case].path))
    ]
    assert sorted(found) == CASES[case][2]


@pytest.mark.parametrize("crawl", ["walk", "later"])
def test_a_stale_card_keeps_nothing_on_sale(story, crawl):
    on_sale = {url.rpartition("/")[2] for (url,) in story[2][crawl]["best"]}
    assert on_sale & {*STALE, "plain-a"} == {"plain-a"}


@pytest.mark.parametrize("crawl", ["refresh", "walk", "later"])
def test_a_smaller_pack_has_a_higher_unit_price(story, crawl):
    [(name, _, unit_price)] = story[2][crawl]["packs"]
    assert (name, unit_price) == ("Mocca Beans 400 g", 125)


def test_a_guessed_page_counts_only_in_stock_or_once_it_is_linked(home):
    items = {n: Item(f"/item/{n}", f"Kettle K{n}", f"K{n}") for n in range(1, 13)}
    hidden = [Item("/item/13", "Kettle K13", "K13", says="", stock="PreOrder")]
    hidden += [Item("/item/14", "Kettle K14", "K14")]
    marked = """SELECT site, sku, best_price FROM offers JOIN products USING (product_id)
        WHERE unlinked ORDER BY sku"""
    with ShopServer() as shop:
        stock(shop, items)
        shop.pages |= {item.path: item.page for item in hidden}
        publish(home, crawl(home, write_site(home, shop.url, "wary", guess_urls=False)))
        assert "/item/13" not in shop.paths
        for _ in range(2):
            publish(home, crawl(home, site := write_site(home, shop.url)))
            build(home)
            assert ask(home, marked) == [("shop", "K13", None), ("shop", "K14", 50)]
        shop.pages["/sitemap.xml"] = sitemap(f"{shop.url}/item/13")
        publish(home, crawl(home, site))
    build(home)
    assert ask(home, marked) == [("shop", "K14", 50)]
