"""A made-up shop: what it truly sells, and the pages on which it shows that."""

import json
from dataclasses import dataclass, field
from decimal import Decimal
from random import Random
from typing import NamedTuple
from urllib.parse import parse_qsl

from stdnum import ean

from tests.shop_server import Reply, redirect, sitemap

PRODUCTS = 18
LARGE_PAGE, CAP = 24, 8
VAT = Decimal("1.2")
CENT = Decimal("0.01")
SIZES = ("Small", "Medium", "Large")
_GOODS = {"coffee": "Coffee Beans", "tea": "Leaf Tea", "cocoa": "Drinking Cocoa"}
_MAKERS = [
    first + last
    for first in ("Ash", "Birch", "Elm", "Fern", "Hazel", "Lark", "Moss", "Oak", "Reed", "Thorn")
    for last in ("bury", "combe", "dale", "field", "gate", "ley", "mere", "stead", "wick", "worth")
]
_WALL = (
    '<html lang="en"><title>Before you continue</title><body><h1>We value your privacy</h1>'
    "<p>We and our partners use cookies. Accept all cookies to continue to the shop.</p>"
    '<form method="post" action="/consent"><button>Accept all</button>'
    "<button>Manage preferences</button></form></body></html>"
)


class Terms(NamedTuple):
    """What is true of an item that is on sale."""

    price: Decimal
    currency: str
    in_stock: bool
    title: str
    grams: int
    sku: str | None
    gtin: str | None


class Card(NamedTuple):
    path: str
    title: str
    price: Decimal
    is_lowest: bool
    """The price is the lowest of several."""
    in_stock: bool | None


@dataclass
class Item:
    sku: str
    gtin: str
    price: Decimal
    in_stock: bool = True


@dataclass(eq=False)
class Product:
    maker: str
    """No other product of the shop has it, so it tells whose an offer is."""
    slug: str
    category: str
    items: dict[str | None, Item]
    """By size, or by None if it has no sizes."""
    grams: int
    edition: str = ""
    state: str = "on sale"
    """Or removed, dead (its card stays), discontinued, replaced or unreleased."""
    is_shelved: bool = True
    """If not, it has no card while the sitemap lists it."""
    successor: "Product | None" = None
    was: Decimal | None = None
    """The price before a sale."""
    cached_price: Decimal | None = None
    """What its card goes on showing."""
    cached_markup: dict | None = None
    lastmod: str = "2024-01-01"

    @property
    def title(self):
        return f"{self.maker} {self.edition}{_GOODS[self.category]} {self.grams} g"


@dataclass
class Shop:
    random: Random
    has_codes: bool = True
    has_sitemap: bool = True
    has_markup: bool = True
    is_numbered: bool = False
    cards_show_stock: bool = False
    currency: str = "USD"
    folder: str = "/p/"
    page_size: int = 4
    order: str = "oldest"
    design: int = 0
    net_cards: bool = False
    net_pages: bool = False
    overlaps: bool = False
    dates: str | None = None
    """Its sitemap's are "true" or "frozen"."""
    large_page: str | None = None
    """The page size that it offers is honoured, ignored, capped, lossy, broken or forbidden."""
    products: list[Product] = field(default_factory=list)
    errors: dict[str, Reply] = field(default_factory=dict)
    """What some paths answer with, for a while."""
    walled: list[Product] = field(default_factory=list)
    url: str = ""
    opened: set[str] = field(default_factory=set)
    """The slugs of the product pages that were asked for, and that no error or wall covered."""
    published_cards: dict[str, Card | None] = field(default_factory=dict)
    """By maker, as of the last published crawl."""
    showed_wall: bool = False
    listings_read: list[str] = field(default_factory=list)

    def __post_init__(self):
        self._makers = self.random.sample(_MAKERS, len(_MAKERS))
        # Shops side by side sell other packs, or one's offers would hide another's best prices.
        self._grams = self.random.randrange(200, 1000)
        for _ in range(PRODUCTS):
            self.add()
        for product in self.products[:2]:
            product.items = self.sizes()
        self.products[-1].is_shelved = False
        self._dated = {}

    def date_changes(self, now):
        for product in self.products:
            page = product.state, self._product_page(product)
            if self._dated.get(product, page) != page and self.dates == "true":
                product.lastmod = now.isoformat()
            self._dated[product] = page

    def item(self, price=None):
        digits = str(self.random.randrange(4 * 10**11, 44 * 10**10))
        price = price or self.random.randrange(20, 60) - CENT
        return Item(f"K{digits[-7:]}", digits + ean.calc_check_digit(digits), price)

    def sizes(self):
        lowest = self.item().price
        return {size: self.item(lowest + 4 * n) for n, size in enumerate(SIZES)}

    def add(self, **facts):
        maker, number = self._makers.pop(), len(self.products)
        slug = str(101 + number) if self.is_numbered else maker.lower()
        usual = {"slug": slug, "category": list(_GOODS)[number % 3], "items": {None: self.item()}}
        self.products.append(Product(maker, grams=self._grams, **usual | facts))
        return self.products[-1]

    def on_sale(self):
        return [product for product in self.products if product.state == "on sale"]

    def truth(self):
        """The terms of all that is on sale, by maker and size."""
        return {
            (product.maker, size): Terms(
                *(item.price, self.currency, item.in_stock, product.title, product.grams),
                *((item.sku, item.gtin) if self.has_codes else (None, None)),
            )
            for product in self.on_sale()
            for size, item in product.items.items()
        }

    def card(self, product):
        if product.state not in ("on sale", "dead") or (
            self.has_sitemap and not product.is_shelved
        ):
            return None
        items = product.items.values()
        price = product.cached_price or min(item.price for item in items)
        return Card(
            self.folder + product.slug,
            product.title,
            _net(price) if self.net_cards or self.net_pages else price,
            len(items) > 1,
            any(item.in_stock for item in items) if self.cards_show_stock else None,
        )

    def reply(self, path):
        place, _, query = path.partition("?")
        if error := self.errors.get(place) or self.errors.get("*"):
            return error
        if place == "/":
            return self._page("Corner Shop", "<h1>Corner Shop</h1><p>Welcome.</p>")
        if place == "/sitemap.xml" and self.has_sitemap:
            return self._sitemap()
        if place == "/robots.txt" and self.large_page == "forbidden":
            return "User-agent: *\nDisallow: /*limit="
        folder, _, slug = place.rpartition("/")
        if folder == "/c" and slug in _GOODS:
            self.listings_read.append(path)
            asked = dict(parse_qsl(query))
            return self._listing(slug, int(asked.get("page", 1)), "limit" in asked)
        product = {one.slug: one for one in self.products}.get(slug)
        if not product or folder not in ("/p", "/shop/item"):
            return None
        if f"{folder}/" != self.folder:
            return Reply(status=301, headers={"Location": self.folder + slug})
        if product in self.walled:
            self.showed_wall = True
            return _WALL
        self.opened.add(slug)
        if product.state == "replaced":
            return redirect(self.folder + product.successor.slug)
        return None if product.state in ("removed", "dead") else self._product_page(product)

    def markup(self, product):
        def described(size, item):
            offer = {"@type": "Offer", "price": str(self._shown(item.price))}
            offer["priceCurrency"] = self.currency
            if product.state == "on sale":
                stock = "InStock" if item.in_stock else "OutOfStock"
                offer["availability"] = f"https://schema.org/{stock}"
            codes = {"sku": item.sku, "gtin13": item.gtin} if self.has_codes else {}
            named = {"@type": "Product", "name": product.title, "offers": offer}
            return named | codes | ({"size": size} if size else {})

        items = [described(*each) for each in product.items.items()]
        group = {"@type": "ProductGroup", "name": product.title, "hasVariant": items}
        return {"@context": "https://schema.org"} | (items[0] if None in product.items else group)

    def _shown(self, price):
        return _net(price) if self.net_pages else price

    def _product_page(self, product):
        first = next(iter(product.items.values()))
        price = f"${self._shown(first.price)} {self.currency}"
        was = f"<del>${self._shown(product.was)}</del> " if product.was else ""
        tax = "excl. VAT" if self.net_pages else "incl. VAT"
        options = "".join(f"<option>{size}</option>" for size in product.items if size)
        buy = options and f'<select name="size">{options}</select>'
        if product.state == "discontinued":
            buy = "<p>This product has been discontinued and is no longer available.</p>"
        elif product.state == "on sale":
            in_stock = any(item.in_stock for item in product.items.values())
            buy += "<p>In stock</p><button>Add to cart</button>" if in_stock else "<p>Sold out</p>"
        code = f"<p>SKU: {first.sku}</p>" if self.has_codes and not options else ""
        body = (
            f'<div class="product"><h1>{product.title}</h1><p>{was}<span class="price">{price}'
            f"</span> <small>{tax}</small></p>{buy}{code}</div>",
            f'<article><header><h1>{product.title}</h1>{code}</header><section class="buy-box">'
            f'<div>{was}<strong class="amount">{price}</strong><div>{tax}</div></div>{buy}'
            "</section><aside>Free delivery over $75.00</aside></article>",
        )[self.design]
        # Nothing else on the page prices each size.
        data = (self.has_markup or options) and (product.cached_markup or self.markup(product))
        script = f'<script type="application/ld+json">{json.dumps(data)}</script>' if data else ""
        return self._page(product.title, body, script)

    def _sitemap(self):
        dates = {self.url + self.folder + one.slug: one.lastmod for one in self.on_sale()}
        text = sitemap(*dates)
        for url, date in dates.items() if self.dates else ():
            text = text.replace(f"{url}</loc>", f"{url}</loc><lastmod>{date}</lastmod>")
        return text

    def _listing(self, category, number, is_large):
        if is_large and self.large_page == "broken":
            return Reply(status=400)
        sizes = {"honoured": LARGE_PAGE, "capped": CAP, "lossy": LARGE_PAGE}
        size = sizes.get(is_large and self.large_page, self.page_size)
        shelf = [one for one in self.products if one.category == category and self.card(one)]
        if self.order != "oldest":
            shelf.sort(key=lambda one: getattr(self.card(one), self.order))
        start = (number - 1) * size
        back = 2 * (self.overlaps and number > 1)
        shown = shelf[start - back :][: len(shelf[start : start + size])]
        if is_large and self.large_page == "lossy":  # It pages by the size, and shows fewer.
            shown = shown[:CAP]
        if not shown and number > 1:
            return None
        limit = f"&limit={LARGE_PAGE}" * is_large
        more = f'<a rel="next" href="/c/{category}?page={number + 1}{limit}">Next</a>'
        offer = f'<a href="/c/{category}?limit={LARGE_PAGE}">Show all</a>' * bool(self.large_page)
        body = (
            f"<h1>{_GOODS[category]}</h1><p>{len(shelf)} results</p>{offer}"
            + ('<ul class="products">{}</ul>', '<div class="grid">{}</div>')[self.design].format(
                "".join(self._tile(self.card(one)) for one in shown)
            )
            + more * (start + size < len(shelf))
        )
        return self._page(_GOODS[category], body)

    def _tile(self, card):
        price = f"{'From ' * card.is_lowest}${card.price}"
        stock = {None: "", True: "<p>In stock</p>", False: "<p>Sold out</p>"}[card.in_stock]
        image = f'<img src="/images{card.path}.jpg" alt="">'
        return (
            f'<li class="product"><a href="{card.path}">{image}</a><h3><a href="{card.path}">'
            f'{card.title}</a></h3><span class="price">{price}</span>{stock}</li>',
            f'<div class="tile"><a href="{card.path}">{image}<h2>{card.title}</h2></a>'
            f'<div><b class="amount">{price}</b></div>{stock}</div>',
        )[self.design]

    def _page(self, title, body, head=""):
        menu = "".join(f'<a href="/c/{slug}">{name}</a>' for slug, name in _GOODS.items())
        return (
            f'<html lang="en"><head><title>{title}</title>{head}</head>'
            f'<body><nav><a href="/">Home</a>{menu}</nav><main>{body}</main></body></html>'
        )


def _net(price):
    return (price / VAT).quantize(CENT)
